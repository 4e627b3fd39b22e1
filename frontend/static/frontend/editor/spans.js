// Pure functions on lists of spans.
/** @import {Range, Repeat, Span} from "./types.js" */
import { boundaries } from "./graphemes.js";

/** @type {(a: Range, b: Range) => boolean} */
export const overlaps = (a, b) => a.start < b.end && b.start < a.end;

/** @type {(outer: Range, inner: Range) => boolean} */
export const contains = (outer, inner) => outer.start <= inner.start && inner.end <= outer.end;

/** @type {(inner: Range, outer: Range) => boolean} */
export const inside = (inner, outer) => contains(outer, inner) && !sameRange(inner, outer);

/** @type {(a: Range, b: Range) => boolean} */
export const crosses = (a, b) => overlaps(a, b) && !contains(a, b) && !contains(b, a);

/** Even where spans may nest, these two cannot both stand. @type {(a: Span, b: Span) => boolean} */
export const clashes = (a, b) => crosses(a, b) || sameSpan(a, b);

/** @type {(a: Range, b: Range | null) => boolean} */
export const sameRange = (a, b) => a.start === b?.start && a.end === b.end;

/** @type {(a: Span, b: Span) => boolean} */
export const sameSpan = (a, b) => sameRange(a, b) && a.label === b.label;

/** @type {(a: Span[], b: Span[]) => boolean} */
export const sameSpans = (a, b) => a.length === b.length && a.every((s, i) => sameSpan(s, b[i]));

/** By start, the longer first, then by label, as on the server. @type {(a: Range, b: Range) => number} */
export function inOrder(a, b) {
  const [first, second] = [a.label ?? "", b.label ?? ""];
  return a.start - b.start || b.end - a.end || Number(first > second) - Number(first < second);
}

/** @type {(span: Span) => Span} */
export const bare = ({ start, end, label }) => ({ start, end, label });

/** A model counts code points, and may cut a grapheme. @param {string} text @param {Span[]} spans */
export function wholeGraphemes(text, spans) {
  const onward = boundaries(text);
  return spans
    .map((span) => ({ ...span, start: onward[span.start], end: onward[span.end] }))
    .filter((span, i, all) => span.start < span.end && all.findIndex((s) => sameSpan(s, span)) === i);
}

/** Add a span in place of those it overlaps. @type {(spans: Span[], span: Span) => Span[]} */
export const place = (spans, span) =>
  [...spans.filter((other) => !overlaps(other, span)), span].sort(inOrder);

/**
 * Add a span inside or around others, in place of those it crosses.
 * @type {(spans: Span[], span: Span) => Span[]}
 */
export const nest = (spans, span) =>
  [...spans.filter((other) => !clashes(other, span)), span].sort(inOrder);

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

/** @type {(chars: string[], spans: Span[], span: Span) => Repeat} */
export const repeatOf = (chars, spans, span) => ({
  text: chars.slice(span.start, span.end).join(""),
  label: span.label,
  beside: spans.filter((s) => sameRange(s, span) && s.label !== span.label).map((s) => s.label),
});

/**
 * Tag what `recurrences` found. The repeated label takes the place of another on the same characters.
 * @type {(spans: Span[], found: Span[], repeat: Repeat, nested?: boolean) => Span[]}
 */
export function tagRecurrences(spans, found, { beside = [] }, nested) {
  if (!nested) return found.reduce(place, spans);
  const kept = spans.filter((s) => beside.includes(s.label) || !found.some((f) => sameRange(f, s)));
  return found.reduce(nest, kept);
}

/**
 * Where a string recurs without its tag. A single character or a Latin word inside another word
 * (中 in 其中) is left alone, and so, unless spans nest, is part of a longer name (南京 in 南京大学).
 * @type {(chars: string[], wordEnds: number[], spans: Span[], repeat: Repeat,
 *   nested?: boolean) => Span[]}
 */
export function recurrences(chars, wordEnds, spans, { text, label }, nested) {
  const [wanted, onward] = [[...text], boundaries(chars.join(""))];
  const isSingle = boundaries(text)[1] === wanted.length;
  /** @type {(at: number) => boolean} */
  const isEdge = (at) =>
    at === 0 ||
    (onward[at] === at && (isSingle ? wordEnds.includes(at) : !/^\w\w$/.test(chars[at - 1] + chars[at])));
  const found = [];
  for (let start = 0; start < chars.length; start++) {
    if (!wanted.every((char, i) => chars[start + i] === char)) continue;
    const span = { start, end: start + wanted.length, label };
    const blocked = spans.some((s) => clashes(s, span) || (!nested && inside(span, s)));
    if (blocked || !isEdge(start) || !isEdge(span.end)) continue;
    found.push(span);
    start = span.end - 1;
  }
  return found;
}
