/** @import {Editor} from "../editor.js" */
import { element } from "../dom.js";
import { inOrder } from "../spans.js";
import { colour } from "../view.js";
import { DEPTH_SHOWN, heights } from "./layers.js";

/** @type {(root: HTMLElement, selector: string) => HTMLElement[]} */
const all = (root, selector) => /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);

/** In a drawn sentence, make a span that holds others a taller box, with its tag above theirs.
 * @param {Editor} editor */
export function stack({ root, cells, markup, labels }) {
  const { state, suggestions, span: focused } = markup;
  const marked = [...state.spans, ...suggestions].sort(inOrder);
  const layers = heights(marked);
  const [boxes, tags] = [all(root, "[data-start]"), all(root, ".tag")];
  marked.forEach((span, index) => {
    const [box, tag, layer] = [boxes[index], tags[index], layers[index]];
    // A tag's cell may lie in an inner box, so the tag can take nothing from what is around it.
    Object.assign(colour(tag, labels, span.label).dataset, box.dataset);
    tag.classList.toggle("of-focus", span === focused);
    tag.classList.toggle("of-entity", state.spans.includes(span));
    for (const part of [box, tag]) part.style.setProperty("--layer", String(layer));
  });
  for (const handle of all(root, ".handle")) handle.remove();
  if (focused) {
    cells[focused.start].append(element("span", "handle start"));
    cells[focused.end - 1].append(element("span", "handle end"));
  }
  root.style.setProperty("--layers", String(Math.max(DEPTH_SHOWN - 1, ...layers) + 1));
  carryTagsOver(root, cells);
}

/** Repeat a span's tag on each further line that it runs into.
 * @param {HTMLElement} root @param {HTMLElement[]} cells */
export function carryTagsOver(root, cells) {
  for (const old of all(root, ".tag.carried")) old.remove();
  const places = cells.map(({ offsetTop, offsetHeight }) => ({ offsetTop, offsetHeight }));
  for (const tag of all(root, ".tag.of-entity")) {
    const [start, end] = [Number(tag.dataset.start), Number(tag.dataset.end)];
    for (let at = start + 1; at < end; at++) {
      if (places[at].offsetTop - places[at - 1].offsetTop <= places[at].offsetHeight) continue;
      const copy = /** @type {HTMLElement} */ (tag.cloneNode(true));
      copy.classList.add("carried");
      cells[at].append(copy);
    }
  }
}
