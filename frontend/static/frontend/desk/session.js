/** @import {Trouble} from "./types.js" */
import { csrfToken, request } from "../api.js";

const TIMEOUT_MS = 15000;
const RETRY_MS = [500, 1000, 2000, 5000];

/** @type {(method: string, path: string, body?: object) => Promise<any>} */
const send = (method, path, body) =>
  request(method, `/api/v1/${path}`, body, { signal: AbortSignal.timeout(TIMEOUT_MS) });

/** The server understood and said no, so asking again will not help.
 * @type {(error: any) => boolean} */
export const isRefusal = ({ status, code }) =>
  code !== "csrf" && [400, 403, 404, 409, 410, 413].includes(status);

/**
 * Calls the API as one student and never as another who has since logged in on this browser.
 * Fires "change" when `trouble` changes, and "retry" when a failed call is worth repeating.
 */
export class Session extends EventTarget {
  /** @type {Trouble} */ trouble = "";
  /** @type {string | null} */ #checkedToken = null;
  #failures = 0;
  #timer = 0;

  /** @param {number} user */
  constructor(user) {
    super();
    this.user = user;
    for (const sign of ["online", "focus"]) {
      addEventListener(sign, () => {
        if (this.trouble || this.#checkedToken !== csrfToken()) this.#retry();
      });
    }
  }

  /** @param {string} method @param {string} path Under /api/v1/. @param {object} [body] */
  async call(method, path, body) {
    try {
      // Django changes the token at every login.
      while (this.#checkedToken !== csrfToken()) {
        const token = csrfToken();
        const me = await send("GET", "me/");
        if (me.id !== this.user) throw { code: "stranger" };
        this.#checkedToken = token;
      }
      const result = await send(method, path, body);
      this.#report("");
      return result;
    } catch (/** @type {any} */ error) {
      // Loading the page again sets a missing cookie.
      if (error.code === "csrf") await fetch(location.href).catch(() => {});
      if (isRefusal(error)) this.#report("");
      else if (error.code === "stranger") this.#report("stranger");
      else this.#report(error.status === 401 ? "logged-out" : "offline");
      throw error;
    }
  }

  /** @param {Trouble} trouble */
  #report(trouble) {
    if (trouble) this.#timer ||= setTimeout(() => this.#retry(), RETRY_MS[this.#failures++] ?? 5000);
    else if (!this.#timer) this.#failures = 0;
    if (trouble === this.trouble) return;
    this.trouble = trouble;
    this.dispatchEvent(new Event("change"));
  }

  #retry() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.dispatchEvent(new Event("retry"));
  }
}
