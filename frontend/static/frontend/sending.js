/** Carries out one act of a form, button or control; forms.js lists the attributes that say how. */
import { ApiError, request, upload } from "./api.js";
import { isControl, markSaved, shownIn } from "./controls.js";
import { endOf, pollJobs } from "./jobs.js";
import { refresh } from "./live.js";
import { loggedIn } from "./login.js";
import { explain, reasonOf, tell } from "./messages.js";
import { valuesOf } from "./form-values.js";

const LEAVING_MS = 3000;
const numbers = new Intl.NumberFormat(document.documentElement.lang);

/** @param {any} value */
const readable = (value) => (typeof value === "number" ? numbers.format(value) : String(value));

/** @param {string} pattern @param {any} answer @param {(value: any) => string} [write] */
const filled = (pattern, answer, write = readable) =>
  pattern.replace(/\{([\w.]+)\}/g, (place, /** @type {string} */ path) => {
    const value = path.split(".").reduce((inner, key) => inner?.[key], answer);
    return value === undefined ? place : write(value);
  });

/** A row takes the place of an earlier one with its `id`, or with none. No answer clears the place.
 * @param {string} id @param {any} answer */
function show(id, answer) {
  const place = document.getElementById(id);
  const template = place?.querySelector("template");
  if (!place || !template) return;
  place.hidden = answer === null;
  for (const row of [answer ?? []].flat()) {
    const copy = document.importNode(template.content, true);
    const key = String(row.id ?? "");
    const earlier = place.querySelector(`[data-shown="${key}"]`);
    // A list that is pasted again must not wipe out a password that was shown only once.
    if (earlier && Object.values(row).includes(null)) continue;
    earlier?.remove();
    copy.firstElementChild?.setAttribute("data-shown", key);
    for (const cell of copy.querySelectorAll("[data-field]")) {
      cell.textContent = row[cell.getAttribute("data-field") ?? ""] ?? "";
    }
    template.before(copy);
  }
  place.scrollIntoView({ block: "nearest" });
}

/** @param {HTMLElement} source @param {string} route @param {Record<string, any>} values */
function call(source, route, values) {
  const [method, url] = route.split(" ");
  if (!Object.values(values).some((value) => value instanceof File)) {
    // A field is saved as its reader leaves it, perhaps for another page.
    return loggedIn(() => request(method, url, values, { keepalive: "onChange" in source.dataset }));
  }
  /** @param {number} share */
  const report = (share) =>
    tell(source, interpolate(gettext("Sent: %s"), [`${Math.floor(100 * share)}%`]), "muted");
  return loggedIn(async () => {
    // Without a login, the whole file would be sent only to be called too large.
    await request("GET", "/api/v1/me/");
    return upload(url, values, report);
  });
}

/** Says what a job did, once it has. @param {HTMLElement} source @param {any} job @param {(job: any) => string} done */
async function reportEnd(source, job, done) {
  tell(source, `${job.title}…`, "muted");
  try {
    const ended = await endOf(job);
    await refresh();
    if (ended.state === "succeeded") tell(source, done(ended));
    else tell(source, ended.error ?? gettext("It was cancelled."), "error");
  } catch (error) {
    tell(source, reasonOf(error), "error");
  }
}

/** @typedef {{controls?: Element[], more?: object, button?: HTMLElement | null}} Act
 * `more` is sent with the controls' values. The `button`'s attributes go before the source's. */

/** Gives the reason if it failed, "" if it was done, and null if the reader thought better of it.
 * @param {HTMLElement} source @param {Act} act @returns {Promise<string | null>} */
export async function send(source, { controls = [], more, button }) {
  const how = { ...source.dataset, ...button?.dataset };
  const values = { ...valuesOf(controls), ...more };
  const shown = controls.filter(isControl).map((control) => ({ control, value: shownIn(control) }));
  for (const control of controls) control.removeAttribute("aria-invalid");
  source.setAttribute("aria-busy", "true");
  try {
    const counts = how.count ? await call(source, how.count, values) : {};
    if (how.confirm && !confirm(filled(how.confirm, { ...values, ...counts }))) return null;
    const answer = await call(source, how.api ?? "", values);
    for (const { control, value } of shown) markSaved(control, value);
    source.dispatchEvent(new CustomEvent("sent", { bubbles: true, detail: answer }));
    if (how.go) {
      location.assign(filled(how.go, answer, encodeURIComponent));
      // It stays busy until the page has gone, or a second press would send it again.
      await new Promise((resolve) => setTimeout(resolve, LEAVING_MS));
      return "";
    }
    if (how.show) show(how.show, answer);
    if ("reset" in how && source instanceof HTMLFormElement) source.reset();
    const done = how.done ?? ("onChange" in how ? gettext("Saved.") : "");
    const told = (/** @type {object} */ outcome) => filled(done, { ...values, ...outcome });
    if (done.includes("{result.")) reportEnd(source, answer, told);
    else tell(source, told(answer));
    await Promise.all([refresh(), pollJobs()]);
    return "";
  } catch (error) {
    // The page may be behind, and that may be the reason.
    if (error instanceof ApiError && error.code !== "invalid") await refresh();
    return explain(error, controls, values);
  } finally {
    source.removeAttribute("aria-busy");
  }
}
