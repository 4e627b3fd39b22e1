// How ordered spans lie in one another.
/** @import {Span} from "../types.js" */
import { contains, inOrder } from "../spans.js";

/** Lines have room for spans this deep. Deeper ones push the lines apart. */
export const DEPTH_SHOWN = 3;

/** The span directly around another. @type {(spans: Span[], span: Span) => Span | undefined} */
export const parentOf = (spans, span) =>
  spans.findLast((other) => inOrder(other, span) < 0 && contains(other, span));

/** For each span, how many layers it holds: 0 if none lies inside it. @param {Span[]} spans */
export function heights(spans) {
  const found = spans.map(() => 0);
  for (let outer = spans.length - 1; outer >= 0; outer--) {
    for (let inner = outer + 1; spans[inner]?.start < spans[outer].end; inner++) {
      found[outer] = Math.max(found[outer], found[inner] + 1);
    }
  }
  return found;
}
