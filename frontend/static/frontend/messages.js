/** Where a page tells its reader what happened. */
import { ApiError } from "./api.js";
import { isControl, titleOf } from "./controls.js";
import { listed } from "./form-values.js";

/** @import {Control} from "./controls.js" */

let alertTimer = 0;

/** In a form, it stays until the next one. Elsewhere it is shown for a while.
 * @param {HTMLElement} source @param {string} text @param {"good" | "error" | "muted"} [tone] */
export function tell(source, text, tone = "good") {
  const message = document.createElement("p");
  message.className = `form-message ${tone}`;
  message.textContent = text;
  message.dataset.kept = "";
  if (source instanceof HTMLFormElement && source.isConnected) {
    message.setAttribute("role", tone === "muted" ? "status" : "alert");
    source.querySelector(".form-message")?.remove();
    if (text) source.append(message);
    return;
  }
  const alerts = document.getElementById("alerts");
  alerts?.replaceChildren(...(text ? [message] : []));
  clearTimeout(alertTimer);
  const reading = tone === "error" ? 15000 : 2000 + 150 * text.length;
  alertTimer = setTimeout(() => alerts?.replaceChildren(), reading);
}

/** Says what is wrong with the whole page, until it is called without a text.
 * @param {string} text @param {string} [remedy] @param {() => unknown} [run] */
export function announce(text, remedy, run) {
  const shown = document.getElementById("page-trouble");
  if (shown?.firstChild?.textContent === text) return;
  shown?.remove();
  if (!text) return;
  const notice = Object.assign(document.createElement("p"), { id: "page-trouble" });
  notice.setAttribute("role", "alert");
  notice.dataset.kept = "";
  notice.append(text);
  if (remedy) {
    notice.append(Object.assign(document.createElement("button"), { textContent: remedy, onclick: run }));
  }
  document.querySelector("main")?.prepend(notice);
}

/** @param {unknown} error */
export const reasonOf = (error) =>
  error instanceof ApiError ? error.message : gettext("The server does not answer. Try again.");

/** @param {Control} control @param {string} problem @param {string} [entry] Of a list. */
export function blame(control, problem, entry) {
  control.setAttribute("aria-invalid", "true");
  const title = titleOf(control);
  if (!title) return problem;
  const text = entry ? gettext("%(title)s, “%(entry)s”: %(problem)s") : gettext("%(title)s: %(problem)s");
  return interpolate(text, { title, entry: entry ?? "", problem }, true);
}

/** Why the server refused these controls' values, by the controls' own titles.
 * @param {unknown} error @param {Element[]} elements @param {Record<string, any>} values */
export function explain(error, elements, values) {
  const fields = error instanceof ApiError ? Object.entries(error.fields) : [];
  const lines = fields.slice(0, 5).map(([path, problems]) => {
    const [name, part] = path.split(".");
    const named = elements.filter(isControl).filter((each) => each.name === name && each.type !== "hidden");
    const control = named.find(({ dataset }) => dataset.key === part) ?? named[0];
    const list = typeof values[name] === "string" ? listed(values[name]) : values[name];
    const entry = Array.isArray(list) && control?.type !== "checkbox" ? list[Number(part)] : undefined;
    return control ? blame(control, problems.join(" "), entry) : problems.join(" ");
  });
  return [...new Set(lines)].join("\n") || reasonOf(error);
}
