/** @import {Editor} from "./editor.js" */
/** @import {Command} from "./types.js" */
import { byId, element } from "./dom.js";

/**
 * With an input method on, `event.key` is "Process" or a full-width character; the physical key
 * decides then.
 * @param {KeyboardEvent} event
 */
export function keyName({ key, code, shiftKey, ctrlKey, metaKey, altKey }) {
  let name = key.length === 1 ? key.toUpperCase() : key;
  if (/^([^A-Z\d?]|Process|Unidentified)$/.test(name)) name = code.replace(/Key|Digit|Numpad/, "");
  if (name === "Slash" && shiftKey) name = "?";
  const shift = shiftKey && !/^[\d?]$/.test(name);
  return (ctrlKey || metaKey ? "Ctrl+" : "") + (altKey ? "Alt+" : "") + (shift ? "Shift+" : "") + name;
}

/** @type {Record<string, string>} */
const ARROWS = { Left: "←", Right: "→", Up: "↑", Down: "↓" };

/** @type {(key: string) => HTMLElement} */
export const keyCap = (key) =>
  element("kbd", "", key.replace(/Arrow(\w+)/, (_, direction) => ARROWS[direction]));

/** A page's shortcuts. What is added here also appears in the list of keys. */
export class Keymap {
  /** @type {Map<string, Command[]>} */
  groups = new Map();
  /** Takes the next key in place of the commands. @type {((key: string) => void) | null} */
  capture = null;
  enabled = true;

  constructor() {
    document.addEventListener("keydown", (event) => this.#press(event));
  }

  /** @param {string} group @param {Command[]} commands */
  add(group, ...commands) {
    this.groups.set(group, [...(this.groups.get(group) ?? []), ...commands]);
  }

  /** Add a shortcut. Buttons with this key in `data-key` run it too.
   * @param {string} group @param {string} key @param {string} title
   * @param {(press: Event) => unknown} run */
  offer(group, key, title, run) {
    this.add(group, { keys: [key], title, run: (_, press) => run(press) });
    for (const tool of document.querySelectorAll(`[data-key="${key}"]`)) {
      tool.addEventListener("click", (click) => this.enabled && run(click));
      tool.addEventListener("mousedown", (event) => event.preventDefault());
    }
  }

  /** @returns {[group: string, commands: Command[]][]} */
  get #inUse() {
    return [...this.groups].map(([group, all]) => [group, all.filter((c) => c.applies?.() ?? true)]);
  }

  /** @param {string} key */
  find(key) {
    return this.#inUse.flatMap(([, commands]) => commands).find((command) => command.keys.includes(key));
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const target = /** @type {Element} */ (event.target);
    if (!this.enabled || event.isComposing || event.defaultPrevented) return;
    if (target.closest("input, textarea, select") || document.querySelector("dialog[open]")) return;
    const key = keyName(event);
    if (/^(Enter|Space)$/.test(key) && target.closest("a, button, summary")) return;
    const { capture } = this;
    const command = this.find(key);
    if (!capture && !command) return;
    event.preventDefault();
    // A held Enter must not accept sentences that nobody has read.
    if (event.repeat && (capture || !command?.repeats)) return;
    this.capture = null;
    (capture ?? command?.run)?.(key, event);
  }

  /** A table of the keys for each group that has a name. */
  tables() {
    return this.#inUse.filter(([group, { length }]) => group && length).map(([group, commands]) => {
      const rows = commands.map(({ keys, shown, title }) => {
        const caps = (shown ? [shown] : keys).map(keyCap);
        return element("tr", "", element("th", "", ...caps), element("td", "", title));
      });
      return element("table", "key-table", element("caption", "", group), ...rows);
    });
  }
}

/** Keep the page's panel of keys in step with what the editor allows.
 * @param {Editor} editor @param {EventTarget} page Fires "change" when it shows another sentence. */
export function listKeys(editor, page) {
  /** @type {boolean | undefined} */
  let listed;
  function draw() {
    const { nested } = editor.markup;
    if (nested === listed) return;
    listed = nested;
    byId("key-tables").replaceChildren(...editor.keymap.tables());
    byId("nesting-by-mouse").hidden = !nested;
  }
  page.addEventListener("change", draw);
  draw();
}
