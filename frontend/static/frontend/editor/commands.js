/** @import {Editor} from "./editor.js" */
/** @import {Markup} from "./markup.js" */
/** @import {Command} from "./types.js" */
import { jump } from "./jump.js";

/** Give an editor its keys. @param {Editor} editor */
export function bindKeys(editor) {
  /** @type {(keys: string, title: string, edit: (markup: Markup, index: number) => void,
   *   repeats?: boolean) => Command} */
  const command = (names, title, edit, repeats) => {
    const keys = names.split(" ");
    return { keys, title, repeats, run: (key) => editor.edit((m) => edit(m, keys.indexOf(key))) };
  };
  /** Of each pair of keys, the first goes back and the second forward. @param {number} index */
  const way = (index) => (index % 2 ? 1 : -1);

  editor.keymap.add(
    gettext("Move"),
    command("ArrowUp ArrowDown", gettext("Previous or next highlight"),
      (m, i) => m.step(way(i), false), true),
    command("ArrowLeft ArrowRight", gettext("Previous or next word"),
      (m, i) => m.step(way(i), true), true),
    { keys: ["W"], title: gettext("Pick any word by its letter"), run: () => jump(editor) },
  );
  editor.keymap.add(
    gettext("Edit"),
    {
      ...command("1 2 3 4 5 6 7 8 9", gettext("Set the type"), (m, i) => {
        const label = editor.labels.find(({ key }) => key === String(i + 1));
        if (label) m.setLabel(label.name);
      }),
      shown: "1–9",
    },
    command("L", gettext("Next type"), (m) => m.nextLabel()),
    command("A S", gettext("Move the start"), (m, i) => m.nudge("start", way(i)), true),
    command("D F Shift+ArrowLeft Shift+ArrowRight", gettext("Move the end"),
      (m, i) => m.nudge("end", way(i)), true),
    {
      ...command("Shift+A Shift+S Shift+D Shift+F", gettext("Move a boundary by a word"),
        (m, i) => m.nudge(i < 2 ? "start" : "end", way(i), true), true),
      shown: "Shift+A S D F",
    },
    command("R Shift+R", gettext("The model's next or previous reading"),
      (m, i) => m.nextReading(-way(i))),
    command("Space", gettext("Tag the underlined suggestion or the selected word"), (m) => m.take()),
    command("X Delete Backspace", gettext("Delete"), (m) => m.remove()),
    command("C", gettext("Split; press again to move the cut"), (m) => m.split()),
    command("M", gettext("Merge with the next highlight"), (m) => m.merge()),
    command("T", gettext("Tag the same string wherever it recurs"), (m) => m.repeat()),
    command("Z Ctrl+Z", gettext("Undo"), (m) => m.undo(), true),
    command("Y Ctrl+Y Ctrl+Shift+Z", gettext("Redo"), (m) => m.redo(), true),
  );
}
