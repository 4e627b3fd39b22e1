/** A pause counts as reading for this long, and as idleness from then on. */
const READING_MS = 30000;

/** Measures active time: none passes while the student is in another window. */
export class Clock {
  #active = 0;
  /** @type {number | null} */
  #since = performance.now();

  constructor() {
    for (const sign of ["keydown", "pointerdown", "wheel"]) {
      addEventListener(sign, () => this.#tick(true), { capture: true, passive: true });
    }
    addEventListener("pointermove", () => this.#tick(this.#since !== null));
    addEventListener("focus", () => this.#tick(true));
    addEventListener("blur", () => this.#tick(false));
    document.addEventListener("visibilitychange", () => this.#tick(!document.hidden));
  }

  /** @param {boolean} present */
  #tick(present) {
    const now = performance.now();
    if (this.#since !== null) this.#active += Math.min(now - this.#since, READING_MS);
    this.#since = present ? now : null;
  }

  /** The active milliseconds since the last call. */
  take() {
    this.#tick(this.#since !== null);
    const active = Math.round(this.#active);
    this.#active = 0;
    return active;
  }
}
