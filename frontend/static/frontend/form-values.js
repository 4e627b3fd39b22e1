/** Reads a form's controls as the JSON that the API takes.
 *
 * A checkbox with a `value` adds it to a list; one without is a boolean. An empty number or date
 * is null, as is an empty choice with `data-optional`. `data-percent` divides by 100, `data-list`
 * splits at commas (or at line ends, as `data-list="lines"`), and `data-key` makes the value an entry of an object.
 */

/** @import {Control} from "./controls.js" */

/** The entries of a list as people type it. @param {string} text */
export const listed = (text) =>
  text.trim().split(/[,，;；、]/.test(text) ? /\s*[,，;；、\n]\s*/ : /\s+/).filter(Boolean);

/** @param {Control} control @returns {unknown} */
function valueOf(control) {
  const { type, value, dataset } = control;
  if (control instanceof HTMLInputElement) {
    if (type === "checkbox") return control.checked;
    if (type === "file") return control.files?.[0];
  }
  if (type === "number" || type === "date") {
    if (value === "") return null;
    if (type === "number") return Number(value) / ("percent" in dataset ? 100 : 1);
  }
  if ("optional" in dataset && value === "") return null;
  if (dataset.list === "lines") return value.split("\n").filter((line) => line.trim());
  return "list" in dataset ? listed(value) : value;
}

/** @param {Iterable<Element>} elements @returns {Record<string, any>} */
export function valuesOf(elements) {
  /** @type {Record<string, any>} */
  const values = {};
  for (const element of elements) {
    if (!element.matches(":is(input, select, textarea)[name]:enabled:not([type=radio]:not(:checked))")) {
      continue;
    }
    const control = /** @type {Control} */ (element);
    const { name, dataset } = control;
    if (control.matches("[type=checkbox][value]")) {
      values[name] = [...(values[name] ?? []), ...(valueOf(control) ? [control.value] : [])];
    } else if (dataset.key !== undefined) {
      values[name] = { ...values[name], [dataset.key]: valueOf(control) };
    } else {
      values[name] = valueOf(control);
    }
  }
  return values;
}
