/** What a control shows, against what the server has. */

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Control */

/** What was saved since the server last gave the control. @type {WeakMap<Control, string>} */
const savedSince = new WeakMap();

/** @param {unknown} node @returns {node is Control} */
export const isControl = (node) => node instanceof Element && node.matches("input, select, textarea");

/** @param {Control} control @returns {control is HTMLInputElement & {type: "checkbox" | "radio"}} */
const isTick = (control) => control.type === "checkbox" || control.type === "radio";

/** @param {Control} control */
export const shownIn = (control) => (isTick(control) ? String(control.checked) : control.value);

/** @param {Control} control */
function savedIn(control) {
  const saved = savedSince.get(control);
  if (saved !== undefined) return saved;
  if (isTick(control)) return String(control.defaultChecked);
  if (!(control instanceof HTMLSelectElement)) return control.defaultValue;
  const options = [...control.options];
  return (options.findLast((option) => option.defaultSelected) ?? options[0])?.value ?? "";
}

/** @param {Control} control */
export const isEdited = (control) => control.validity.badInput || shownIn(control) !== savedIn(control);

/** @param {Control} control @param {string} shown What it showed when it was sent. */
export const markSaved = (control, shown) => savedSince.set(control, shown);

/** The markup says again what is saved. @param {Control} control */
export const forgetSaved = (control) => savedSince.delete(control);

/** @param {Control} control */
export function showSaved(control) {
  if (!isEdited(control)) return;
  if (isTick(control)) control.checked = savedIn(control) === "true";
  else control.value = savedIn(control);
}

/** The words that a person knows the control by. @param {Control} control */
export function titleOf(control) {
  const legend = isTick(control) && control.closest("fieldset")?.querySelector("legend");
  const label = [...((legend || control.labels?.[0])?.childNodes ?? [])];
  const words = label.filter((node) => !(node instanceof Element && node.matches("small, select, textarea")));
  return control.getAttribute("aria-label") ?? words.map((node) => node.textContent).join("").trim();
}

/** Why its value cannot be sent. The browser would say so in its own language, not the page's.
 * @param {Control} control */
export function problemIn(control) {
  const { validity, value } = control;
  /** @type {(text: string, attribute: string) => string} */
  const naming = (text, attribute) => interpolate(text, [control.getAttribute(attribute) ?? "1"]);
  // Two typed digits make a year of the first century.
  if (control.type === "date" && (validity.badInput || !/^([12]\d{3}-|$)/.test(value))) {
    return gettext("Give the whole date, with a year of four digits.");
  }
  if (validity.valueMissing && !validity.badInput) {
    return control.matches("select, [type=radio], [type=checkbox], [type=file]")
      ? gettext("Make a choice here.")
      : gettext("Fill this in.");
  }
  if (validity.rangeUnderflow) return naming(gettext("The least is %s."), "min");
  if (validity.rangeOverflow) return naming(gettext("The most is %s."), "max");
  if (validity.stepMismatch) return naming(gettext("It goes in steps of %s."), "step");
  if (validity.customError) return control.validationMessage;
  if (!validity.valid) return control.title || gettext("This value does not fit here.");
  // The server's refusal would be read only after the whole file has been sent.
  const largest = Number(control.dataset.largest ?? Infinity);
  if (control instanceof HTMLInputElement && (control.files?.[0]?.size ?? 0) > largest) {
    return interpolate(gettext("A file may have %s MB. Split it."), [Math.floor(largest / 2 ** 20)]);
  }
  return "";
}
