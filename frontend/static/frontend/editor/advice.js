/** @import {Range, Sentence, Span} from "./types.js" */
import { boundaries } from "./graphemes.js";
import { bare, overlaps, recurrences, sameRange, sameSpan, wholeGraphemes } from "./spans.js";

const DOUBTFUL_BELOW = 0.9;
const NEAR_MISS_FROM = 0.02;

/** @type {(span: Span) => number} */
export const certainty = (span) => span.confidence ?? 1;

/** @type {(span: Span) => boolean} */
export const isDoubtful = (span) => certainty(span) < DOUBTFUL_BELOW;

/** What a sentence's text and the model's analysis of it say about possible edits. */
export class Advice {
  nested = false;

  /** @param {Sentence} sentence @param {string[]} labels */
  constructor(sentence, labels) {
    this.chars = [...sentence.text];
    this.onward = boundaries(sentence.text);
    this.labels = labels;
    this.scores = sentence.label_scores ?? {};
    const usable = (/** @type {Span[]} */ spans) =>
      wholeGraphemes(sentence.text, spans).filter(({ label }) => labels.includes(label));
    this.candidates = usable(sentence.candidates ?? []);
    this.options = [...usable(sentence.spans), ...this.candidates];
    const ends = sentence.word_ends?.length ? sentence.word_ends : this.chars.map((_, i) => i + 1);
    this.wordEnds = [...new Set(ends.map((end) => this.onward[end]))];
  }

  /** @param {number} at */
  #joins(at) {
    return this.onward[at] > at;
  }

  /** @param {Range} range */
  text({ start, end }) {
    return this.chars.slice(start, end).join("");
  }

  /** Whole characters, without white space at the edges; null if none is left.
   * @param {Range} range */
  tidy({ start, end }) {
    while (start < end && !this.chars[start]?.trim()) start++;
    while (start < end && !this.chars[end - 1]?.trim()) end--;
    if (start >= end) return null;
    while (this.#joins(start)) start--;
    return { start, end: this.onward[end] };
  }

  /** The words, cut where spans begin and end, without those spans and without punctuation.
   * @param {Range[]} spans */
  words(spans) {
    const words = this.wordsCutAt(spans.flatMap((s) => [s.start, s.end]));
    return words.filter((word) => !spans.some((s) => overlaps(s, word)));
  }

  /** @param {number[]} cuts */
  wordsCutAt(cuts) {
    return [...new Set([0, ...this.wordEnds, ...cuts.map((at) => this.onward[at])])]
      .sort((a, b) => a - b)
      .flatMap((start, i, all) => this.tidy({ start, end: all[i + 1] ?? this.chars.length }) ?? [])
      .filter((word) => /\P{P}/u.test(this.text(word)));
  }

  /** @param {Range} range @param {Span[]} spans @param {string} fallback */
  likeliestLabel(range, spans, fallback) {
    return (
      this.knownLabel(range, spans, this.labels) ??
      this.bestScored(range, this.labels) ??
      spans.find((s) => overlaps(s, range))?.label ??
      fallback
    );
  }

  /** What this string is called elsewhere in the sentence, or here by the model.
   * @param {Range} range @param {Span[]} spans @param {string[]} labels */
  knownLabel(range, spans, labels) {
    const text = this.text(range);
    return [
      ...spans.filter((s) => !s.guessed && this.text(s) === text),
      ...this.options.filter((option) => sameRange(option, range)),
    ].find(({ label }) => labels.includes(label))?.label;
  }

  /** @param {Range} range @param {string[]} labels */
  bestScored(range, labels) {
    const sums = labels.map((label) =>
      (this.scores[label] ?? []).slice(range.start, range.end).reduce((a, b) => a + b, 0),
    );
    const best = Math.max(...sums);
    return best > 0 ? labels[sums.indexOf(best)] : undefined;
  }

  /** @param {Span} span @param {Span[]} spans */
  recurrences(span, spans) {
    const repeat = { text: this.text(span), label: span.label };
    return recurrences(this.chars, this.wordEnds, spans, repeat, this.nested);
  }

  /** @param {Span} option @param {Span[]} spans */
  hasRoomFor(option, spans) {
    return !spans.some((span) => overlaps(span, option));
  }

  /** Entities that may have been missed, likeliest first.
   * @param {Span[]} spans @param {Range[]} dismissed */
  suggestions(spans, dismissed) {
    const repeated = spans
      .filter((span) => span.end - span.start > 1)
      .flatMap((span) => this.recurrences(span, spans));
    const nearMisses = this.candidates.filter((c) => certainty(c) >= NEAR_MISS_FROM);
    /** @type {Span[]} */
    const chosen = [];
    for (const option of [...repeated, ...nearMisses]) {
      const isFree = ![...dismissed, ...chosen].some((s) => overlaps(s, option));
      if (isFree && this.hasRoomFor(option, spans)) chosen.push(option);
    }
    return chosen;
  }

  /** The model's other readings of a span, likeliest first.
   * @param {Span} span @param {Span[]} _spans The sentence's. */
  readings(span, _spans) {
    return this.options
      .filter((option) => overlaps(option, span) && !sameSpan(option, span))
      .filter((option, i, all) => all.findIndex((other) => sameSpan(option, other)) === i)
      .map(bare);
  }

  /** Where a span could be split, likeliest first.
   * @param {Span} span @param {Span[]} _spans The sentence's. */
  cuts({ start, end }, _spans) {
    /** @type {(at: number) => number} */
    const rank = (at) =>
      8 * Number(/[\s、，,/]/.test(this.chars[at])) +
      4 * Number(this.candidates.some((c) => c.start === at || c.end === at)) +
      2 * Number(this.wordEnds.includes(at)) -
      Math.abs(at - (start + end) / 2) / (end - start);
    return Array.from({ length: end - start - 1 }, (_, i) => start + i + 1)
      .filter((at) => !this.#joins(at))
      .sort((a, b) => rank(b) - rank(a));
  }
}
