/** @import {Label, Range, Span} from "./types.js" */
import { isDoubtful } from "./advice.js";
import { element } from "./dom.js";
import { byStart, sameRange } from "./spans.js";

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
 * Draw a sentence; without `editing`, for reading only. Tags and handles lie between the lines,
 * so no edit moves the text.
 * @param {HTMLElement} root @param {string[]} chars @param {Span[]} spans @param {Label[]} labels
 * @param {{focus: Range | null, suggestions: Span[], offer?: Span}} [editing]
 * @returns {HTMLElement[]} An element for each character.
 */
export function drawSentence(root, chars, spans, labels, editing) {
  const cells = chars.map((char) => element("span", "char", char));
  const marked = [...spans, ...(editing?.suggestions ?? [])].sort(byStart);
  const line = document.createDocumentFragment();
  let at = 0;
  marked.forEach((span, index) => {
    const { start, end, label } = span;
    const real = spans.includes(span);
    const doubtful = real && isDoubtful(span);
    const box = element(real ? "mark" : "span", real ? "entity" : "suggestion");
    box.classList.toggle("doubtful", doubtful);
    box.classList.toggle("focused", sameRange(span, editing?.focus ?? null));
    box.classList.toggle("offered", sameRange(span, editing?.offer ?? null));
    Object.assign(box.dataset, { start, end, label });
    const tag = element("span", "tag", titleOf(labels, label) + (doubtful ? " ?" : ""));
    tag.style.setProperty("--room", String((marked[index + 1]?.start ?? end + 9) - start));
    // Read aloud, the tag would cut the name in two.
    tag.setAttribute("aria-hidden", "true");
    cells[start].append(tag);
    if (real && editing) {
      cells[start].append(element("span", "handle start"));
      cells[end - 1].append(element("span", "handle end"));
    }
    box.append(...cells.slice(start, end));
    line.append(...cells.slice(at, start), colour(box, labels, label));
    at = end;
  });
  line.append(...cells.slice(at));
  root.replaceChildren(line);
  return cells;
}

/** @type {(cells: HTMLElement[], className: string, range?: Range | null) => void} */
export function shade(cells, className, range) {
  cells.forEach((cell, i) =>
    cell.classList.toggle(className, !!range && range.start <= i && i < range.end),
  );
}
