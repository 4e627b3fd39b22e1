/** @import {Markup} from "./markup.js" */
/** @import {Label, Range} from "./types.js" */
import { isDoubtful } from "./advice.js";
import { element } from "./dom.js";
import { inOrder, sameRange } from "./spans.js";

/** @type {(labels: Label[], name: string) => string} */
export const titleOf = (labels, name) => labels.find((l) => l.name === name)?.title || name;

/**
 * Colour an element for a label. Black or white ink gives any colour a contrast of 4.5 or more.
 * @template {HTMLElement} Target
 * @param {Target} target @param {Label[]} labels @param {string} name
 */
export function colour(target, labels, name) {
  const hex = labels.find((label) => label.name === name)?.colour ?? "#666666";
  const rgb = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
  const [red, green, blue] = rgb.map((part) => ((part / 255 + 0.055) / 1.055) ** 2.4);
  const light = 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179;
  target.style.setProperty("--label", rgb.join(" "));
  target.style.setProperty("--label-ink", light ? "#000" : "#fff");
  return target;
}

/**
 * Draw a sentence. Tags and handles lie between the lines, so no edit moves the text.
 * @param {HTMLElement} root @param {Markup} markup @param {Label[]} labels
 * @returns {HTMLElement[]} An element for each code point.
 */
export function drawSentence(root, markup, labels) {
  const { advice, state, suggestions, offer, span: focused } = markup;
  // A grapheme is drawn whole in its first cell.
  const { onward } = advice;
  const cells = advice.chars.map((_, start) =>
    element("span", "char", onward[start] > start ? "" : advice.text({ start, end: onward[start + 1] })),
  );
  const marked = [...state.spans, ...suggestions].sort(inOrder);
  const boxes = marked.map((span) => {
    const { start, end, label } = span;
    const real = state.spans.includes(span);
    const doubtful = real && isDoubtful(span);
    const box = element(real ? "mark" : "span", real ? "entity" : "suggestion");
    box.classList.toggle("doubtful", doubtful);
    box.classList.toggle("focused", real ? span === focused : sameRange(span, state.focus));
    box.classList.toggle("offered", sameRange(span, offer ?? null));
    Object.assign(box.dataset, { start, end, label });
    const tag = element("span", "tag", titleOf(labels, label) + (doubtful ? " ?" : ""));
    // Read aloud, the tag would cut the name in two.
    tag.setAttribute("aria-hidden", "true");
    cells[start].append(tag);
    if (real) {
      cells[start].append(element("span", "handle start"));
      cells[end - 1].append(element("span", "handle end"));
    }
    return colour(box, labels, label);
  });
  root.replaceChildren(enclose(marked, boxes, cells.length, (from, to) => cells.slice(from, to)));
  return cells;
}

/**
 * Fill the box of each of the ordered spans with its text and its inner boxes.
 * @param {Range[]} spans @param {HTMLElement[]} boxes @param {number} length
 * @param {(from: number, to: number) => (Node | string)[]} text
 */
export function enclose(spans, boxes, length, text) {
  const line = document.createDocumentFragment();
  let [at, next] = [0, 0];
  /** @param {ParentNode} parent @param {number} end */
  function fill(parent, end) {
    while (spans[next]?.start < end) {
      const [span, box] = [spans[next], boxes[next++]];
      parent.append(...text(at, span.start), box);
      at = span.start;
      fill(box, span.end);
    }
    parent.append(...text(at, end));
    at = Math.max(at, end);
  }
  fill(line, length);
  return line;
}

/** @type {(cells: HTMLElement[], className: string, range?: Range | null) => void} */
export function shade(cells, className, range) {
  cells.forEach((cell, i) =>
    cell.classList.toggle(className, !!range && range.start <= i && i < range.end),
  );
}
