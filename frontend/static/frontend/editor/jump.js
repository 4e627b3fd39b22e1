/** @import {Editor} from "./editor.js" */
import { element } from "./dom.js";

const LETTERS = [..."ASDFGHJKLQWERTYUIOPZXCVBNM"];

/** Short codes of which none begins another. @param {number} count */
export function jumpCodes(count) {
  const codes = [...LETTERS];
  while (codes.length < count) {
    const index = codes.findLastIndex((code) => code.length === codes[0].length);
    const [prefix] = codes.splice(index, 1);
    codes.push(...LETTERS.map((letter) => prefix + letter));
  }
  return codes.slice(0, count);
}

/** Write a code under every word; typing it does what a click on the word does.
 * @param {Editor} editor */
export function jump(editor, typed = "") {
  const { stops } = editor.markup;
  const codes = jumpCodes(stops.length);
  const chosen = stops[codes.indexOf(typed)];
  editor.edit((markup) => chosen && markup.pick(chosen));
  if (chosen) return;
  codes.forEach((code, index) => {
    if (!code.startsWith(typed)) return;
    const hint = element("span", "jump", code.slice(typed.length));
    // Nested spans may begin on the same character, so their codes stand on their tags.
    const tag = editor.nesting?.tagOf(stops[index]);
    const cell = editor.cells[stops[index].start];
    cell.classList.add("hinted");
    if (tag) tag.prepend(hint);
    else cell.append(hint);
    editor.keymap.capture = (key) => jump(editor, typed + key);
  });
}
