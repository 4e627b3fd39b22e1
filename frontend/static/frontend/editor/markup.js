/** @import {Edge, Range, Sentence, Span, State} from "./types.js" */
import { Advice, certainty } from "./advice.js";
import { bare, inOrder, overlaps, place, push, repeatOf } from "./spans.js";
import { sameRange, sameSpans, tagRecurrences } from "./spans.js";

/** @type {(spans: Span[]) => Span | null} */
const mostDoubtful = (spans) => [...spans].sort((a, b) => certainty(a) - certainty(b))[0] ?? null;

/** One sentence's spans, the focus, and every edit with its undo. Knows nothing of the page.
 * These are the rules for spans that never overlap; `NestedMarkup` has the others. */
export class Markup {
  nested = false;
  /** @type {State[]} */ past = [];
  /** @type {State[]} */ future = [];
  /** The outcomes that pressing the same key again steps through.
   * @type {{kind: string, states: State[]} | null} */
  cycle = null;

  /** @param {Sentence} sentence @param {string[]} labels */
  constructor(sentence, labels, advice = new Advice(sentence, labels)) {
    this.advice = advice;
    /** The label for new spans where the model has no opinion. */
    this.lastLabel = labels[0];
    const spans = [...sentence.spans].sort(inOrder);
    /** @type {State} */
    this.state = { spans, focus: mostDoubtful(spans), dismissed: [], repeats: [] };
  }

  /** The focused span. */
  get span() {
    return this.state.spans.find((span) => sameRange(span, this.state.focus));
  }

  get suggestions() {
    return this.advice.suggestions(this.state.spans, this.state.dismissed);
  }

  /** What `take` would tag: the focused untagged text, or else the likeliest suggestion.
   * @returns {Span | undefined} */
  get offer() {
    const { focus } = this.state;
    if (!focus || this.span) return this.suggestions[0];
    return this.suggestions.find((s) => sameRange(s, focus)) ?? this.guess(focus);
  }

  /** Spans, suggestions and the words between them, in order. @returns {Range[]} */
  get stops() {
    const marked = [...this.state.spans, ...this.suggestions];
    return [...marked, ...this.advice.words(marked)].sort(inOrder);
  }

  /** The focused string's untagged recurrences in this sentence. */
  get recurrences() {
    const { span } = this;
    return span ? this.advice.recurrences(span, this.state.spans) : [];
  }

  /** The model's other readings of the focused span. */
  get readings() {
    const { span } = this;
    return span ? this.advice.readings(span, this.state.spans) : [];
  }

  /** What `remove` would delete. */
  get doomed() {
    const { spans, focus } = this.state;
    return spans.filter((span) => focus && overlaps(span, focus));
  }

  /** @param {Range} range @returns {Span} */
  guess({ start, end }, spans = this.state.spans) {
    const label = this.advice.likeliestLabel({ start, end }, spans, this.lastLabel);
    return { start, end, label, guessed: true };
  }

  /** @param {Span[]} spans @param {Span} span */
  place(spans, span) {
    return place(spans, span);
  }

  /** Above 0 if the stop comes after the focus. @param {Range} stop @param {Range} focus */
  compare(stop, focus) {
    return stop.start - focus.start;
  }

  /** Whether the focus may have this extent. @param {Range} _range */
  allows(_range) {
    return true;
  }

  /** The extent that `resize` would give. @param {Range} range */
  snap(range) {
    return range;
  }

  /** @param {Partial<State>} change */
  commit(change) {
    const next = { ...this.state, ...change };
    if (!sameSpans(next.spans, this.state.spans) || change.dismissed || change.repeats) {
      this.past.push(this.state);
      this.future = [];
    }
    this.state = next;
  }

  /** @param {Span[]} spans */
  restore(spans) {
    this.commit({ spans: [...spans].sort(inOrder), focus: mostDoubtful(spans) });
  }

  undo() {
    this.#travel(this.past, this.future);
  }

  redo() {
    this.#travel(this.future, this.past);
  }

  /** @param {State[]} from @param {State[]} to */
  #travel(from, to) {
    const state = from.pop();
    if (!state) return;
    to.push(this.state);
    this.state = state;
  }

  /** @param {Range | null} focus */
  focus(focus) {
    this.state = { ...this.state, focus };
  }

  /** Focus the next or previous highlight or word. @param {number} by @param {boolean} words */
  step(by, words) {
    const stops = words ? this.stops : [...this.state.spans, ...this.suggestions].sort(inOrder);
    if (by < 0) stops.reverse();
    const { focus } = this.state;
    this.focus(stops.find((s) => focus && this.compare(s, focus) * by > 0) ?? stops[0] ?? focus);
  }

  /** Tag a range in place of what it overlaps. @param {Range} range @param {string} [label] */
  add(range, label) {
    const tidy = this.advice.tidy(range);
    if (!tidy) return;
    const span = label ? { ...tidy, label } : this.guess(tidy);
    this.commit({ spans: this.place(this.state.spans, span), focus: span });
  }

  /** Put another reading in place of the focused span. @param {Span} successor */
  replace(successor) {
    this.add(successor, successor.label);
  }

  /** Focus a span, or tag a suggestion or a word. @param {Range} stop */
  pick(stop) {
    if (this.state.spans.some((span) => sameRange(span, stop))) this.focus(stop);
    else this.add(stop, stop.label);
  }

  take() {
    const { offer } = this;
    if (offer) this.add(offer, offer.guessed ? undefined : offer.label);
  }

  /** @param {string} label */
  setLabel(label) {
    this.lastLabel = label;
    const target = this.state.focus ?? this.offer;
    if (target) this.add(target, label);
  }

  nextLabel() {
    const { labels } = this.advice;
    this.setLabel(labels[(labels.indexOf(this.span?.label ?? "") + 1) % labels.length]);
  }

  /** Give the focus a new extent. @param {Range} range */
  resize(range) {
    const { span } = this;
    const tidy = this.advice.tidy(range);
    if (!tidy) return;
    if (!span) return this.focus(tidy);
    const resized = span.guessed ? this.guess(tidy) : { ...tidy, label: span.label };
    const others = this.state.spans.filter((other) => other !== span);
    this.commit({ spans: push(others, resized), focus: resized });
  }

  /** Move a boundary by a character or a word. @param {Edge} edge @param {number} by */
  nudge(edge, by, byWord = false) {
    const { focus } = this.state;
    if (!focus) return;
    for (let at = focus[edge] + by; at >= 0 && at <= this.advice.chars.length; at += by) {
      const range = { ...focus, [edge]: at };
      const tidy = this.advice.tidy(range);
      if (!tidy) return;
      const isStop = !byWord || at === 0 || this.advice.wordEnds.includes(at);
      if (tidy[edge] === at && isStop && this.allows(tidy)) return this.resize(range);
    }
  }

  /** Delete the focused span, or dismiss the focused suggestion. */
  remove() {
    const { focus, dismissed } = this.state;
    if (!focus) return;
    const { doomed } = this;
    const spans = this.state.spans.filter((span) => !doomed.includes(span));
    const repeats = this.state.repeats.filter(({ text }) => text !== this.advice.text(focus));
    this.commit({ spans, focus: mostDoubtful(spans), dismissed: [...dismissed, focus], repeats });
  }

  /** Each outcome starts from the same spans, so a neighbour that one swallows comes back.
   * @param {string} kind @param {number} by @param {(span: Span) => Span[][]} outcomes */
  stepThrough(kind, by, outcomes) {
    const { span, state } = this;
    if (!span) return;
    if (this.cycle?.kind !== kind || !this.cycle.states.includes(state)) {
      const others = state.spans.filter((other) => other !== span);
      const states = outcomes(span)
        .filter((parts) => parts.length)
        .map((parts) => ({ ...state, spans: parts.reduce(this.place, others), focus: parts[0] }));
      this.cycle = { kind, states: [state, ...states] };
    }
    const { states } = this.cycle;
    const next = states[(states.indexOf(state) + by + states.length) % states.length];
    this.commit({ spans: next.spans });
    this.state = next;
  }

  /** @param {number} by */
  nextReading(by) {
    this.stepThrough("reading", by, () => this.readings.map((s) => [s]));
  }

  /** Split at `at`; without it, at the likeliest place, and at the next if repeated.
   * @param {number} [at] */
  split(at) {
    if (at) this.cycle = null;
    this.stepThrough("split", 1, (span) =>
      (at ? [this.advice.onward[at]] : this.advice.cuts(span, this.state.spans)).map((cut) => {
        const gap = Number(/[、，,/]/.test(this.advice.chars[cut]));
        return [{ ...span, end: cut }, { ...span, start: this.advice.onward[cut + gap] }]
          .flatMap((part) => this.advice.tidy(part) ?? [])
          .map((part) => ({ ...part, label: span.label }));
      }),
    );
  }

  /** Join the focused span to the next, or to the previous one if it is the last. */
  merge() {
    const { span, state } = this;
    if (!span || state.spans.length < 2) return;
    const index = Math.min(state.spans.indexOf(span), state.spans.length - 2);
    const [first, second] = state.spans.slice(index);
    // A Chinese name ends with its head: 北京 (place) + 大学 (organisation).
    this.add({ start: first.start, end: second.end }, second.label);
  }

  /** Tag the focused string wherever it recurs, and note that for other sentences. */
  repeat() {
    const { span, state } = this;
    if (!span) return;
    const repeat = repeatOf(this.advice.chars, state.spans, span);
    const others = state.repeats.filter((r) => r.text !== repeat.text || repeat.beside?.includes(r.label));
    this.commit({
      spans: tagRecurrences(state.spans, [bare(span), ...this.recurrences], repeat, this.nested),
      repeats: [...others, repeat],
    });
  }
}
