/** @import {Label} from "../editor/types.js" */
/** @import {Correction, Line, Tag} from "./types.js" */
import { element } from "../editor/dom.js";
import { heights, parentOf } from "../editor/nesting/layers.js";
import { inOrder } from "../editor/spans.js";
import { enclose, titleOf } from "../editor/view.js";

const LAYERS_STYLED = 4;

/** @type {(line: Line) => boolean} */
export const isDisputed = ({ status }) => status === "disputed" || status === "contested";

/** @type {(line: Line, correction?: Correction) => string} */
export function stateOf(line, correction) {
  if (correction) return correction.marked ? "sending" : "draft";
  if (isDisputed(line)) return "disputed";
  if (line.is_complete) return "read";
  return line.blind ? "blind" : "unread";
}

/**
 * Text with its marks, in the markup that the server's pages have.
 * @param {string} text @param {Tag[]} tags @param {Label[]} labels
 */
export function drawMarks(text, tags, labels) {
  const chars = [...text];
  const spans = [...tags].sort(inOrder);
  const layers = heights(spans);
  const marks = spans.map((span, index) => {
    const mark = element("mark", span.by_people === false ? "guess" : "");
    if (layers[index] || parentOf(spans, span)) {
      mark.classList.add(`layer-${Math.min(layers[index], LAYERS_STYLED - 1)}`);
    }
    const { start, end, label } = span;
    Object.assign(mark.dataset, { start, end, label });
    mark.style.setProperty("--colour", labels.find(({ name }) => name === label)?.colour ?? null);
    if (span.entity) mark.title = span.entity;
    return mark;
  });
  const drawn = enclose(spans, marks, chars.length, (from, to) =>
    from < to ? [chars.slice(from, to).join("")] : [],
  );
  spans.forEach(({ label, ambiguous }, index) =>
    marks[index].append(element("small", ambiguous ? "ambiguous" : "", titleOf(labels, label))),
  );
  return drawn;
}
