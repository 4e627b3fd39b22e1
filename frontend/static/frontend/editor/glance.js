/** Nobody takes in a sentence and presses a key in less time. */
const GLANCE_MS = 300;
/** Presses this close together come from one key that bounces or is stuck. */
const BOUNCE_MS = 100;

/** Whether the sentence in the editor can have been seen. Until then, the page's `data-accepts`
 * buttons are `aria-disabled`. */
export class Glance {
  #from = Infinity;
  #frame = 0;
  #timer = 0;

  /** Time counts from the next frame, which a hidden tab does not draw. */
  begin() {
    this.#waitUntil(Infinity);
    this.#frame = requestAnimationFrame(() => this.#waitUntil(performance.now() + GLANCE_MS));
  }

  end() {
    this.#waitUntil(0);
  }

  /** A press is timed from when it was made, not from when a busy page got to it.
   * @param {Event} press */
  allows(press) {
    if (press instanceof MouseEvent && press.detail > 1) return false;
    if (press.timeStamp >= this.#from) return true;
    if (press.timeStamp + BOUNCE_MS > this.#from) this.#waitUntil(press.timeStamp + BOUNCE_MS);
    return false;
  }

  /** @param {number} from */
  #waitUntil(from) {
    cancelAnimationFrame(this.#frame);
    clearTimeout(this.#timer);
    this.#from = from;
    const left = from - performance.now();
    for (const tool of document.querySelectorAll("[data-accepts]")) {
      tool.setAttribute("aria-disabled", String(left > 0));
    }
    if (left > 0 && left < Infinity) this.#timer = setTimeout(() => this.#waitUntil(from), left + 1);
  }
}
