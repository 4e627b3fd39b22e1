// A simulated student who knows the right spans and picks a short way to them, one entity at a time.
import { bindKeys } from "/editor/commands.js";
import { jumpCodes } from "/editor/jump.js";
import { Markup } from "/editor/markup.js";
import { overlaps, sameRange, sameSpan } from "/editor/spans.js";

const OPENINGS = [[], ["R"], ["R", "R"], ["R", "R", "R"], ["C"], ["M"], ["Space"]];
const MOST_ARROWS = 3;
const EDGE_KEYS = { start: ["A", "S"], end: ["D", "F"] };

/** Tries gestures on a sentence without drawing it. */
class Rehearsal {
  commands = [];

  constructor(sentence, labels) {
    this.labels = labels;
    this.markup = new Markup(sentence, labels.map(({ name }) => name));
    this.keymap = { add: (_, ...commands) => this.commands.push(...commands) };
    bindKeys(this);
  }

  edit(change) {
    change(this.markup);
  }

  /** A move is a key, or {keys | click | drag | rightClick}. */
  play(move) {
    const { markup } = this;
    if (typeof move === "string") this.commands.find((c) => c.keys.includes(move)).run(move);
    else if (move.drag) markup.add(move.drag);
    else if (move.rightClick) {
      markup.focus(move.rightClick);
      markup.remove();
    } else markup.pick(move.click ?? move.stop);
  }

  /** The result of `attempt`, with the sentence put back as it was. */
  tryOut(attempt) {
    const { state, cycle, lastLabel } = this.markup;
    const result = attempt();
    Object.assign(this.markup, { state, cycle, lastLabel });
    return result;
  }
}

const cost = (moves) => moves.reduce((sum, move) => sum + (move.keys?.length ?? 1), 0);

/** Ways to bring the focus to a range, not all of which arrive. */
function approaches({ markup }, range, mouse) {
  const ways = [[]];
  for (const key of ["ArrowDown", "ArrowUp", "ArrowLeft", "ArrowRight"]) {
    for (let count = 1; count <= MOST_ARROWS; count++) ways.push(Array(count).fill(key));
  }
  const { stops } = markup;
  const codes = jumpCodes(stops.length);
  stops.forEach((stop, index) => {
    // A neighbour leads to an entity that is nothing but punctuation.
    if (!overlaps(stop, { start: range.start - 1, end: range.end + 1 })) return;
    ways.push([{ stop, keys: ["W", ...codes[index]] }]);
    if (mouse) ways.push([{ click: stop }]);
  });
  return mouse ? [...ways, [{ drag: range }]] : ways;
}

/** Move the focus's boundaries to the target's and set its type. Null if that fails. */
function finish(rehearsal, target) {
  const { markup, labels } = rehearsal;
  const moves = [];
  const play = (key) => (moves.push(key), rehearsal.play(key));
  const endFirst = markup.state.focus.end < target.end;
  for (const edge of endFirst ? ["end", "start"] : ["start", "end"]) {
    for (let gap; (gap = target[edge] - markup.state.focus[edge]); ) {
      const key = EDGE_KEYS[edge][Number(gap > 0)];
      const gapAfter = (tried) =>
        rehearsal.tryOut(() => (rehearsal.play(tried), target[edge] - markup.state.focus[edge]));
      const helps = (tried) => gapAfter(tried) / gap >= 0 && gapAfter(tried) !== gap;
      const chosen = [`Shift+${key}`, key].find(helps);
      if (!chosen) return null;
      play(chosen);
    }
  }
  if (markup.span?.label !== target.label) play(labels.find((l) => l.name === target.label).key);
  return moves;
}

function waysToMake(rehearsal, target, gold, mouse) {
  const { markup } = rehearsal;
  const has = (span) => markup.state.spans.some((other) => sameSpan(other, span));
  const toKeep = [target, ...gold.filter(has)];
  return approaches(rehearsal, target, mouse).flatMap((approach) =>
    OPENINGS.flatMap((opening) =>
      rehearsal.tryOut(() => {
        const start = [...approach, ...opening];
        start.forEach((move) => rehearsal.play(move));
        const rest = markup.state.focus && finish(rehearsal, target);
        if (!rest || !toKeep.every(has)) return [];
        return [{ moves: [...start, ...rest], left: wrongSpans(markup.state.spans, gold) }];
      }),
    ),
  );
}

function waysToDelete(rehearsal, span, gold, mouse) {
  const { markup } = rehearsal;
  const left = wrongSpans(markup.state.spans, gold) - 1;
  const arrives = (approach) =>
    rehearsal.tryOut(() => {
      const before = markup.state.spans;
      approach.forEach((move) => rehearsal.play(move));
      return before === markup.state.spans && sameRange(span, markup.state.focus);
    });
  const ways = approaches(rehearsal, span, false).filter(arrives).map((way) => [...way, "X"]);
  return [...ways, ...(mouse ? [[{ rightClick: span }]] : [])].map((moves) => ({ moves, left }));
}

const lacking = (wanted, spans) => wanted.filter((a) => !spans.some((b) => sameSpan(a, b)));
const wrongSpans = (spans, gold) => lacking(gold, spans).length + lacking(spans, gold).length;

/** The gestures that turn a sentence's highlights into `gold`: keys, clicks and drags. */
export function plan(sentence, labels, gold, mouse) {
  const rehearsal = new Rehearsal(sentence, labels);
  const { markup } = rehearsal;
  const moves = [];
  while (wrongSpans(markup.state.spans, gold)) {
    const { spans, focus } = markup.state;
    const spurious = spans.filter((span) => !gold.some((other) => overlaps(span, other)));
    const faults = [...lacking(gold, spans), ...spurious].sort((a, b) => a.start - b.start);
    const fault = faults.find((range) => focus && overlaps(range, focus)) ?? faults[0];
    const ways = (spurious.includes(fault) ? waysToDelete : waysToMake)(rehearsal, fault, gold, mouse);
    const [best] = ways.sort((a, b) => cost(a.moves) + a.left - cost(b.moves) - b.left);
    if (!best) throw new Error(`No way to correct ${sentence.text}`);
    best.moves.forEach((move) => rehearsal.play(move));
    moves.push(...best.moves);
  }
  return moves.flatMap((move) => move.keys ?? [move]);
}
