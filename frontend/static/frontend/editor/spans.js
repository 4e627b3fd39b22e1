// Pure functions on flat lists of spans.
/** @import {Range, Repeat, Span} from "./types.js" */

/** @type {(a: Range, b: Range) => boolean} */
export const overlaps = (a, b) => a.start < b.end && b.start < a.end;

/** @type {(a: Range, b: Range | null) => boolean} */
export const sameRange = (a, b) => a.start === b?.start && a.end === b.end;

/** @type {(a: Span, b: Span) => boolean} */
export const sameSpan = (a, b) => sameRange(a, b) && a.label === b.label;

/** @type {(a: Span[], b: Span[]) => boolean} */
export const sameSpans = (a, b) => a.length === b.length && a.every((s, i) => sameSpan(s, b[i]));

/** @type {(a: Range, b: Range) => number} */
export const byStart = (a, b) => a.start - b.start;

/** @type {(span: Span) => Span} */
export const bare = ({ start, end, label }) => ({ start, end, label });

/**
 * Add a span in place of those it overlaps.
 * @type {(spans: Span[], span: Span) => Span[]}
 */
export const place = (spans, span) =>
  [...spans.filter((other) => !overlaps(other, span)), span].sort(byStart);

/**
 * Add a span, shortening the neighbours that it runs into.
 * @type {(spans: Span[], span: Span) => Span[]}
 */
export function push(spans, span) {
  const shortened = spans.map((other) => {
    if (!overlaps(other, span)) return other;
    if (other.start < span.start) return { ...bare(other), end: span.start };
    return other.end > span.end ? { ...bare(other), start: span.end } : other;
  });
  return place(shortened, span);
}

/**
 * Where a string recurs without its tag. Part of a longer name (南京 in 南京大学) is left alone,
 * and so is a single character or a Latin word inside another word (中 in 其中).
 * @type {(chars: string[], wordEnds: number[], spans: Span[], repeat: Repeat) => Span[]}
 */
export function recurrences(chars, wordEnds, spans, { text, label }) {
  const wanted = [...text];
  /** @type {(at: number) => boolean} */
  const isEdge = (at) =>
    at === 0 ||
    (wanted.length === 1 ? wordEnds.includes(at) : !/^\w\w$/.test(chars[at - 1] + chars[at]));
  const found = [];
  for (let start = 0; start < chars.length; start++) {
    if (!wanted.every((char, i) => chars[start + i] === char)) continue;
    const span = { start, end: start + wanted.length, label };
    const blocked = spans.some(
      (s) => overlaps(s, span) && (s.start < start || s.end > span.end || sameSpan(s, span)),
    );
    if (blocked || !isEdge(start) || !isEdge(span.end)) continue;
    found.push(span);
    start = span.end - 1;
  }
  return found;
}
