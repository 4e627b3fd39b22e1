/** Sends forms and buttons to the REST API, so that pages can do nothing that scripts cannot.
 *
 * `data-api="METHOD url"` goes on a form, on a button (with JSON in `data-body`), or with
 * `data-on-change` on anything whose controls are saved one by one. Beside it:
 * - `data-confirm` asks first. `data-count="METHOD url"` is called before that, with the same values.
 * - `data-done` is a message of success. With `{result.…}` it waits for the job that was started.
 * - `data-go` opens a page.
 * - `data-show` fills the `<template>` in the element of that id with the answer.
 * - `data-reset` empties the form.
 * In the first three, `{path.to.value}` stands for a part of the answer or of what is sent.
 * Afterwards the source fires "sent", and the live regions refresh.
 * Such forms have `method="dialog"`, so that the browser itself never sends them anywhere.
 */
import { forgetSaved, isControl, isEdited, problemIn, showSaved } from "./controls.js";
import { blame, tell } from "./messages.js";
import { send } from "./sending.js";

/** @import {Control} from "./controls.js" */

/** Forms whose controls stand for what is stored, and not for an order. */
const STORING = 'form:is([data-api^="PATCH "], [data-api^="PUT "]):not([data-reset])';

/** @param {string} reason */
const notSaved = (reason) => `${gettext("Not saved.")} ${reason}`;

/** @param {HTMLFormElement} form */
const controlsOf = (form) => [...form.elements].filter(isControl).filter((c) => !c.matches(":disabled"));

/** @param {HTMLFormElement} form @param {string} reason */
function refuse(form, reason) {
  tell(form, form.matches(STORING) ? notSaved(reason) : reason, "error");
  const first = controlsOf(form).find((control) => control.hasAttribute("aria-invalid"));
  first?.focus();
}

/** Says what is wrong, if anything is. @param {HTMLFormElement} form */
export function isFitToSend(form) {
  const faulty = controlsOf(form).filter((control) => control.willValidate && problemIn(control));
  const lines = new Set(faulty.map((control) => blame(control, problemIn(control))));
  if (lines.size) refuse(form, [...lines].join("\n"));
  return !lines.size;
}

/** @param {SubmitEvent} event */
async function submit(event) {
  const { target: form, submitter: button } = event;
  if (!(form instanceof HTMLFormElement && form.dataset.api)) return;
  event.preventDefault();
  if (form.hasAttribute("aria-busy") || !isFitToSend(form)) return;
  const more = button instanceof HTMLButtonElement && button.name ? { [button.name]: button.value } : {};
  const reason = await send(form, { controls: [...form.elements], more, button });
  if (reason) refuse(form, reason);
}

/** @param {MouseEvent} event */
async function press({ target, detail }) {
  // After the first half of a double click, another row's button may lie under the pointer.
  if (detail > 1) return;
  const button = target instanceof Element && target.closest("button[data-api]");
  if (!(button instanceof HTMLButtonElement) || button.form || button.hasAttribute("aria-busy")) return;
  const reason = await send(button, { more: JSON.parse(button.dataset.body ?? "{}") });
  if (reason) tell(button, reason, "error");
}

/** One after another, or an earlier value could arrive last. */
let saving = Promise.resolve();
/** A date or a list reports a change at every key, long before the reader means it. */
let isKeying = false;
/** Its request outlives the page. @type {Control | null} */
let underWay = null;

/** @param {EventTarget | null} control */
function saveAlone(control) {
  const row = isControl(control) && control.closest("[data-on-change]");
  if (!(row instanceof HTMLElement && isControl(control))) return;
  saving = saving.then(async () => {
    if (!isEdited(control)) return;
    underWay = control;
    const problem = problemIn(control);
    const reason = problem ? blame(control, problem) : await send(row, { controls: [control] });
    underWay = null;
    if (reason === "") return;
    const group = control.type === "radio" ? [...row.querySelectorAll("input")] : [control];
    group.forEach(showSaved);
    control.removeAttribute("aria-invalid");
    if (reason) tell(row, notSaved(reason), "error");
  });
}

/** @param {KeyboardEvent} event */
function followKey({ target, key, altKey, isComposing }) {
  // These choose a value, or open the list or calendar that does.
  isKeying = !altKey && !["Enter", " ", "F4"].includes(key);
  if (isComposing || !(isControl(target) && target.closest("[data-on-change]"))) return;
  if (key === "Escape") showSaved(target);
  if (key === "Enter" && !(target instanceof HTMLTextAreaElement)) saveAlone(target);
}

/** The controls that stand for something stored, and show something else. */
const unsavedControls = () =>
  [...document.querySelectorAll(`:is(${STORING}, [data-on-change]) [name]`)].filter(isControl).filter(isEdited);

function markUnsaved() {
  const unsaved = unsavedControls();
  for (const control of document.querySelectorAll(".unsaved")) control.classList.remove("unsaved");
  for (const control of unsaved) control.classList.add("unsaved");
  for (const form of document.querySelectorAll(STORING)) {
    const said = form.querySelector(".form-message");
    if (!unsaved.some((control) => control.form === form)) said?.matches(".muted") && said.remove();
    else if (form instanceof HTMLFormElement && !said?.matches(".error, .muted")) {
      tell(form, gettext("Not saved yet."), "muted");
    }
  }
}

export function watchForms() {
  document.addEventListener("submit", submit);
  document.addEventListener("click", press);
  /** @param {Event} event */
  const explainInvalid = (event) => {
    const form = isControl(event.target) && event.target.form;
    if (!form) return;
    event.preventDefault();
    isFitToSend(form);
  };
  document.addEventListener("invalid", explainInvalid, true);
  document.addEventListener("reset", ({ target }) => {
    if (target instanceof HTMLFormElement) controlsOf(target).forEach(forgetSaved);
  });

  document.addEventListener("keydown", followKey);
  document.addEventListener("pointerdown", () => (isKeying = false));
  document.addEventListener("focusin", () => (isKeying = false));
  document.addEventListener("change", ({ target }) => isKeying || saveAlone(target));
  // The focus stays where it is when the whole window is left.
  document.addEventListener("focusout", ({ target }) => document.activeElement === target || saveAlone(target));

  document.addEventListener("input", ({ target }) => isControl(target) && target.removeAttribute("aria-invalid"));
  for (const type of ["input", "keyup", "sent", "refreshed"]) document.addEventListener(type, markUnsaved);
  for (const type of ["change", "focusout", "keyup"]) {
    document.addEventListener(type, () => saving.then(markUnsaved));
  }
  // A browser puts back what was typed before a reload.
  addEventListener("pageshow", markUnsaved);
  addEventListener("beforeunload", (event) => {
    if (unsavedControls().some((control) => control !== underWay)) event.preventDefault();
  });
}
