/** @import {Edge, Range, Sentence, Span} from "../types.js" */
import { Markup } from "../markup.js";
import { clashes, inOrder, nest, sameRange, sameSpan } from "../spans.js";
import { NestedAdvice } from "./advice.js";
import { parentOf } from "./layers.js";

/** The edits where spans may nest. A new span keeps those inside and around it, and moving a
 * boundary changes no other span. */
export class NestedMarkup extends Markup {
  nested = true;

  /** @param {Sentence} sentence @param {string[]} labels */
  constructor(sentence, labels) {
    const advice = new NestedAdvice(sentence, labels);
    super(sentence, labels, advice);
    this.advice = advice;
  }

  get span() {
    const { spans, focus } = this.state;
    const here = spans.filter((span) => sameRange(span, focus));
    return here.find(({ label }) => label === focus?.label) ?? here.at(-1);
  }

  get #others() {
    const { span } = this;
    return this.state.spans.filter((other) => other !== span);
  }

  /** @param {Span[]} spans @param {Span} span */
  place(spans, span) {
    return nest(spans, span);
  }

  /** @param {Range} stop @param {Range} focus */
  compare(stop, focus) {
    return inOrder(stop, this.span ?? focus);
  }

  /** @param {Range} range @param {string} [label] */
  add(range, label) {
    const tidy = this.advice.tidy(range);
    const known = this.state.spans.findLast((s) => sameRange(s, tidy) && (label ?? s.label) === s.label);
    if (known) this.focus(known);
    else super.add(range, label);
  }

  /** @param {Span} successor */
  replace(successor) {
    if (this.#others.some((other) => sameSpan(other, successor))) return this.focus(successor);
    this.commit({ spans: nest(this.#others, successor), focus: successor });
  }

  /** @param {string} label */
  setLabel(label) {
    const { span } = this;
    if (!span) return super.setLabel(label);
    this.lastLabel = label;
    this.replace({ start: span.start, end: span.end, label });
  }

  nextLabel() {
    const { span, advice } = this;
    if (!span) return super.nextLabel();
    const free = advice.freeLabels(span, this.#others);
    if (free.length) this.setLabel(free[(free.indexOf(span.label) + 1) % free.length]);
  }

  /** @param {Range} range */
  allows(range) {
    const { span } = this;
    return !span || !this.#others.some((other) => clashes(other, { ...range, label: span.label }));
  }

  /** The nearest extent that the focus may have. @param {Range} range */
  snap(range) {
    const { span, advice } = this;
    if (!span) return range;
    /** @type {Edge} */
    const edge = range.start === span.start ? "end" : "start";
    const onward = Math.sign(range[edge] - span[edge]);
    for (let off = 0; off <= Math.abs(range[edge] - span[edge]); off++) {
      for (const at of [range[edge] + off * onward, range[edge] - off * onward]) {
        const tidy = advice.tidy({ ...range, [edge]: at });
        if (tidy && this.allows(tidy)) return tidy;
      }
    }
    return span;
  }

  /** @param {Range} range */
  resize(range) {
    const { span } = this;
    if (!span) return super.resize(range);
    const { start, end } = this.snap(range);
    if (sameRange({ start, end }, span)) return;
    const kept = { start, end, label: span.label };
    this.replace(span.guessed ? this.guess(kept, this.#others) : kept);
  }

  get doomed() {
    return this.span ? [this.span] : [];
  }

  /** Join the focused span to its neighbour in the same outer span. What they hold stays. */
  merge() {
    const { span } = this;
    const { spans } = this.state;
    if (!span) return;
    const row = spans.filter((other) => parentOf(spans, other) === parentOf(spans, span));
    if (row.length < 2) return;
    const [first, second] = row.slice(Math.min(row.indexOf(span), row.length - 2));
    const whole = { start: first.start, end: second.end, label: second.label };
    this.commit({ spans: nest(spans.filter((s) => s !== first && s !== second), whole), focus: whole });
  }

  /** Add the likeliest name inside the focused span; if repeated, the next likeliest instead. */
  addInside() {
    this.#addOneOf("inside", (span) => this.advice.parts(span, this.state.spans));
  }

  addAround() {
    this.#addOneOf("around", (span) => this.advice.wholes(span, this.state.spans));
  }

  /** Give the focused characters one more label. */
  addLabel() {
    const { span, state } = this;
    if (!span || !this.advice.freeLabels(span, state.spans).length) return;
    const { start, end, label } = this.guess(span);
    this.add({ start, end }, label);
  }

  /** @param {string} kind @param {(span: Span) => Range[]} ranges */
  #addOneOf(kind, ranges) {
    const { spans } = this.state;
    this.stepThrough(kind, 1, (span) => ranges(span).map((range) => [this.guess(range, spans), span]));
  }
}
