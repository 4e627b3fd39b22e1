/** @import {Editor} from "./editor.js" */
/** @import {Edge, Range} from "./types.js" */
import { sameSpan } from "./spans.js";
import { shade } from "./view.js";

const CLICK_PIXELS = 5;
/** A drag takes a character once it covers this share of it. */
const COVER = 0.3;

/**
 * The offset under the pointer: 2.5 is the middle of the third character. Measured on our own
 * cells, because the browser's selection counts UTF-16 units.
 * @type {(cells: HTMLElement[], event: MouseEvent) => number}
 */
function offsetAt(cells, { clientX, clientY }) {
  let [best, offset] = [Infinity, 0];
  cells.forEach((cell, index) => {
    const { left, top, width, height } = cell.getBoundingClientRect();
    const across = Math.max(left - clientX, clientX - left - width, 0);
    const lines = Math.round(Math.abs(top + height / 2 - clientY) / height / 2);
    if (!width || lines * 1e4 + across >= best) return;
    best = lines * 1e4 + across;
    offset = index + Math.min(Math.max((clientX - left) / width, 0), 0.99);
  });
  return offset;
}

/** Clicks and drags on an editor's sentence. @param {Editor} editor */
export function listenToPointer(editor) {
  const { root } = editor;
  /** @type {{event: MouseEvent, offset: number, span?: Range, edge?: Edge, moved?: boolean,
   *   markup: object} | null} */
  let press = null;
  /** @type {object | undefined} */
  let lastClicked;

  /** @param {MouseEvent} event */
  const boxAt = ({ target }) => /** @type {Element} */ (target).closest("[data-start]");
  /** @param {MouseEvent} event */
  const stopAt = (event) => {
    const { markup, cells } = editor;
    const target = /** @type {HTMLElement} */ (event.target);
    if (markup.nested && target.matches(".handle")) return markup.span;
    const box = /** @type {HTMLElement | null} */ (boxAt(event));
    if (box) {
      const { start, end, label = "" } = box.dataset;
      const drawn = { start: Number(start), end: Number(end), label };
      return [...markup.state.spans, ...markup.suggestions].find((span) => sameSpan(span, drawn));
    }
    const at = cells.indexOf(target);
    return markup.stops.find((stop) => stop.start <= at && at < stop.end);
  };

  /** @type {(from: NonNullable<typeof press>, event: MouseEvent) => Range} */
  function dragged({ offset, span, edge }, event) {
    const now = offsetAt(editor.cells, event);
    const { onward } = editor.markup.advice;
    if (span && edge) {
      const at = onward[Math.round(now)];
      return editor.markup.snap(
        edge === "start"
          ? { start: Math.min(at, span.end - 1), end: span.end }
          : { start: span.start, end: Math.max(at, span.start + 1) },
      );
    }
    const [low, high] = [Math.min(offset, now), Math.max(offset, now)];
    const [start, end] = [onward[Math.floor(low + COVER)], onward[Math.ceil(high - COVER)]];
    return start < end ? { start, end } : { start: Math.floor(offset), end: Math.floor(offset) + 1 };
  }

  /** @param {NonNullable<typeof press>} click */
  function clicked({ event, offset, span: stop }) {
    const { markup } = editor;
    const { focus } = markup.state;
    const char = { start: Math.floor(offset), end: Math.floor(offset) + 1 };
    const exact = event.altKey || event.ctrlKey || event.metaKey;
    if (event.target === root) return;
    if (event.shiftKey && focus) {
      const { start, end } = focus;
      markup.resize(char.start < start ? { start: char.start, end } : { start, end: char.end });
    } else if (exact && stop && boxAt(event)?.matches(".entity")) {
      markup.focus(stop);
      markup.split(Math.min(Math.max(Math.round(offset), stop.start + 1), stop.end - 1));
    } else if (exact) markup.add(char);
    else if (stop) markup.pick(stop);
  }

  root.onpointerdown = (event) => {
    if (event.button) return;
    const handle = /** @type {Element} */ (event.target).closest(".handle");
    const edge = handle ? (handle.matches(".start") ? "start" : "end") : undefined;
    const { cells, markup } = editor;
    press = { event, markup, edge, offset: offsetAt(cells, event), span: stopAt(event) };
    root.setPointerCapture(event.pointerId);
  };
  root.onmousedown = ({ detail }) => {
    // The first half of this double click has brought the sentence.
    if (detail > 1 && lastClicked !== editor.markup) press = null;
    else lastClicked = editor.markup;
  };
  root.onpointermove = (event) => {
    if (!press) return shade(editor.cells, "pointed", boxAt(event) ? null : stopAt(event));
    const { clientX, clientY } = press.event;
    press.moved ||= Math.hypot(event.clientX - clientX, event.clientY - clientY) > CLICK_PIXELS;
    if (press.moved) shade(editor.cells, "pointed", dragged(press, event));
  };
  root.onpointerup = (event) => {
    const ended = press;
    press = null;
    // Enter in mid-drag has brought another sentence.
    if (ended?.markup !== editor.markup) return;
    editor.edit((markup) => {
      if (!ended.moved) return clicked(ended);
      if (!ended.edge || !ended.span) return markup.add(dragged(ended, event));
      markup.focus(ended.span);
      markup.resize(dragged(ended, event));
    });
  };
  root.onpointercancel = root.onpointerleave = () => {
    press = null;
    shade(editor.cells, "pointed");
  };
  root.oncontextmenu = (event) => {
    press = null;
    const stop = boxAt(event) && stopAt(event);
    if (!stop) return;
    event.preventDefault();
    editor.edit((markup) => {
      markup.focus(stop);
      markup.remove();
    });
  };
}
