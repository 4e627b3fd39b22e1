/** @import {Range, Span} from "../types.js" */
import { Advice } from "../advice.js";
import { contains, crosses, inside, overlaps, sameRange, sameSpan } from "../spans.js";
import { DEPTH_SHOWN, parentOf } from "./layers.js";

const WORDS_AROUND = 3;

/** Advice where spans may nest. */
export class NestedAdvice extends Advice {
  nested = true;

  /** A model takes a name for one word, so the browser's dictionary says where it has parts.
   * @param {Range} name */
  #joints(name) {
    const { start, end } = name;
    const segments = Intl.Segmenter
      ? [...new Intl.Segmenter("zh", { granularity: "word" }).segment(this.text(name))]
      : [];
    let at = start;
    const found = segments.map(({ segment }) => (at += [...segment].length));
    return [...found, ...this.wordEnds].filter((each) => start < each && each < end);
  }

  /** Also those inside spans. @param {Range[]} spans */
  words(spans) {
    const innermost = spans.filter((span) => !spans.some((other) => inside(other, span)));
    const outer = spans.filter((span) => !innermost.includes(span));
    const joints = [
      ...innermost.flatMap((span) => this.#joints(span)),
      ...outer.flatMap((span) =>
        this.#joints(span).filter((at) => !innermost.some((s) => s.start < at && at < s.end)),
      ),
    ];
    const cuts = [...joints, ...spans.flatMap(({ start, end }) => [start, end])];
    return this.wordsCutAt(cuts).filter((word) => !spans.some((span) => sameRange(span, word)));
  }

  /** @param {Range} range @param {Span[]} spans */
  freeLabels(range, spans) {
    return this.labels.filter((label) => !spans.some((s) => sameSpan(s, { ...range, label })));
  }

  /** The model's scores speak of the span that is there already, whose label the new one
   * seldom shares. @param {Range} range @param {Span[]} spans @param {string} fallback */
  likeliestLabel(range, spans, fallback) {
    const related = spans.filter((span) => contains(span, range) || contains(range, span));
    if (!related.length) return super.likeliestLabel(range, spans, fallback);
    const free = this.freeLabels(range, spans);
    const fresh = free.filter((label) => !related.some((span) => span.label === label));
    const choices = fresh.length ? fresh : free;
    return (
      this.knownLabel(range, spans, free) ??
      this.bestScored(range, choices) ??
      (choices.includes(fallback) ? fallback : (choices[0] ?? fallback))
    );
  }

  /** A suggestion may lie inside a name. Under the same label it is only another reading.
   * @param {Span} option @param {Span[]} spans */
  hasRoomFor(option, spans) {
    const met = spans.filter((span) => overlaps(span, option));
    return (
      met.length < DEPTH_SHOWN &&
      met.every((span) => inside(option, span)) &&
      met.at(-1)?.label !== option.label
    );
  }

  /** Those that stay between the span's outer and inner spans.
   * @param {Span} span @param {Span[]} spans */
  readings(span, spans) {
    const parent = parentOf(spans, span);
    const held = spans.filter((other) => inside(other, span));
    return super.readings(span, spans).filter(
      (option) =>
        (!parent || inside(option, parent)) &&
        !held.some((inner) => contains(inner, option)) &&
        !spans.some((other) => sameSpan(other, option)),
    );
  }

  /** @param {Span} span @param {Span[]} spans */
  cuts(span, spans) {
    const held = spans.filter((other) => inside(other, span));
    return super.cuts(span, spans).filter((at) => !held.some((s) => s.start < at && at < s.end));
  }

  /** What could be a name inside a span, likeliest first. @param {Span} span @param {Span[]} spans */
  parts(span, spans) {
    const words = this.wordsCutAt([span.start, ...this.#joints(span), span.end]).filter((word) =>
      inside(word, span),
    );
    const beginnings = words.map(({ end }) => ({ start: span.start, end }));
    const letters = this.wordsCutAt(this.chars.map((_, at) => at));
    const ranges = [...this.suggestions(spans, []), ...this.options, ...words, ...beginnings, ...letters];
    return this.#new(ranges.filter((range) => inside(range, span)), spans);
  }

  /** What could be a name around a span. A Chinese name ends with its head, so what follows
   * comes first. @param {Span} span @param {Span[]} spans */
  wholes(span, spans) {
    const words = this.wordsCutAt(spans.flatMap(({ start, end }) => [start, end]));
    const after = words.filter(({ start }) => start >= span.end).map(({ end }) => ({ ...span, end }));
    const before = words.filter(({ end }) => end <= span.start).map(({ start }) => ({ ...span, start }));
    return this.#new(
      [this.options, after, before.reverse()].flatMap((ranges) =>
        this.#new(ranges.filter((range) => inside(span, range)), spans).slice(0, WORDS_AROUND),
      ),
      spans,
    );
  }

  /** Each range once, unless it is tagged or crosses a span. @param {Range[]} ranges @param {Span[]} spans */
  #new(ranges, spans) {
    return ranges
      .filter((range, index) => ranges.findIndex((other) => sameRange(other, range)) === index)
      .filter((range) => !spans.some((span) => sameRange(span, range) || crosses(span, range)))
      .map(({ start, end }) => ({ start, end }));
  }
}
