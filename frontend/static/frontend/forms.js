/** Sends forms and buttons to the REST API, so that pages can do nothing that scripts cannot.
 *
 * `data-api="METHOD url"` goes on a form, on a button (with JSON in `data-body`), or with
 * `data-on-change` on anything whose controls are saved one by one. Beside it:
 * `data-confirm` asks first; `data-go` opens a page, with `{path.to.value}` from the answer;
 * `data-show` fills the `<template>` in the element of that id with the answer; `data-done` is
 * a message of success; `data-reset` empties the form. Afterwards the live regions refresh.
 * Such forms have `method="dialog"`, so that the browser itself never sends them anywhere.
 */
import { ApiError, csrfToken, parseAnswer, request } from "./api.js";
import { valuesOf } from "./form-values.js";
import { pollJobs } from "./jobs.js";
import { refresh } from "./live.js";

let alertTimer = 0;

/** @param {HTMLElement} source @param {string} text */
export function tell(source, text, isError = false) {
  const message = document.createElement("p");
  message.className = `form-message ${isError ? "error" : "good"}`;
  message.textContent = text;
  if (source instanceof HTMLFormElement) {
    message.role = "alert";
    source.querySelector(".form-message")?.remove();
    if (text) source.append(message);
    return;
  }
  const alerts = document.getElementById("alerts");
  alerts?.replaceChildren(...(text ? [message] : []));
  clearTimeout(alertTimer);
  alertTimer = setTimeout(() => alerts?.replaceChildren(), isError ? 10000 : 2000);
}

/** @param {unknown} error */
export const reasonOf = (error) =>
  error instanceof ApiError ? error.message : gettext("The server does not answer. Try again.");

/** The server's refusal would be read only after the whole file has been sent.
 * @param {HTMLElement} form */
function sizeProblem(form) {
  const input = form.querySelector("input[data-largest]");
  if (!(input instanceof HTMLInputElement)) return "";
  const largest = Number(input.dataset.largest);
  if ((input.files?.[0]?.size ?? 0) <= largest) return "";
  return interpolate(gettext("A file may have %s MB. Split it."), [Math.floor(largest / 2 ** 20)]);
}

/** `fetch` cannot report how much of a file has been sent.
 * @param {HTMLElement} form @param {string} url @param {Record<string, any>} values */
async function upload(form, url, values) {
  const body = new FormData();
  for (const [name, value] of Object.entries(values)) body.append(name, value);
  const sending = new XMLHttpRequest();
  sending.open("POST", url);
  sending.setRequestHeader("X-CSRFToken", csrfToken());
  sending.upload.onprogress = ({ loaded, total }) =>
    tell(form, interpolate(gettext("Sent: %s"), [`${Math.floor((100 * loaded) / total)}%`]));
  await new Promise((resolve, reject) => {
    sending.onload = resolve;
    sending.onerror = reject;
    sending.send(body);
  });
  return parseAnswer(sending.status, sending.responseText);
}

/** @param {string} id @param {any} answer */
function show(id, answer) {
  const place = document.getElementById(id);
  const template = place?.querySelector("template");
  if (!place || !template) return;
  for (const row of [answer].flat()) {
    const copy = document.importNode(template.content, true);
    for (const cell of copy.querySelectorAll("[data-field]")) {
      cell.textContent = row[cell.getAttribute("data-field") ?? ""] ?? "";
    }
    template.before(copy);
  }
  place.hidden = false;
  place.scrollIntoView({ block: "nearest" });
}

/** @param {string} pattern @param {any} answer */
const filled = (pattern, answer) =>
  pattern.replace(/\{([\w.]+)\}/g, (_, /** @type {string} */ path) =>
    encodeURIComponent(path.split(".").reduce((value, key) => value[key], answer)),
  );

/** @param {HTMLElement} source @param {Record<string, any>} values
 * @param {HTMLElement | null} [button] Its attributes go before the form's. */
async function send(source, values, button) {
  const how = { ...source.dataset, ...button?.dataset };
  if (source.ariaBusy || (how.confirm && !confirm(how.confirm))) return;
  const [method, url] = (how.api ?? "").split(" ");
  if (!("onChange" in how)) source.ariaBusy = "true";
  try {
    const hasFile = Object.values(values).some((value) => value instanceof File);
    const answer = await (hasFile ? upload(source, url, values) : request(method, url, values));
    if (how.go) return location.assign(filled(how.go, answer));
    tell(source, how.done ?? ("onChange" in how ? gettext("Saved.") : ""));
    if (how.show) show(how.show, answer);
    if ("reset" in how && source instanceof HTMLFormElement) source.reset();
    await Promise.all([refresh(), pollJobs()]);
  } catch (error) {
    tell(source, reasonOf(error), true);
    return false;
  } finally {
    source.ariaBusy = null;
  }
}

export function watchForms() {
  document.addEventListener("submit", (event) => {
    const { target: form, submitter } = event;
    if (!(form instanceof HTMLFormElement && form.dataset.api)) return;
    event.preventDefault();
    const problem = sizeProblem(form);
    if (problem) return tell(form, problem, true);
    const values = valuesOf(form.elements);
    if (submitter instanceof HTMLButtonElement && submitter.name) {
      values[submitter.name] = submitter.value;
    }
    send(form, values, submitter);
  });
  document.addEventListener("click", ({ target }) => {
    const button = target instanceof Element && target.closest("button[data-api]");
    if (button instanceof HTMLButtonElement && !button.form) {
      send(button, JSON.parse(button.dataset.body ?? "{}"));
    }
  });
  document.addEventListener("change", async ({ target }) => {
    if (!(target instanceof Element)) return;
    const row = target.closest("[data-on-change]");
    if (!(row instanceof HTMLElement)) return;
    const isRefused = (await send(row, valuesOf([target]))) === false;
    if (isRefused && target instanceof HTMLInputElement) target.checked = target.defaultChecked;
  });
}
