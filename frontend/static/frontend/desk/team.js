/** @import {Desk} from "./desk.js" */
import { byId, fill } from "../editor/dom.js";
import { titleOf } from "../editor/view.js";

const SETTLE_MS = 200;

/** Show how the team has tagged the focused string, where the server allows that.
 * @param {Desk} desk */
export function showTeamTags(desk) {
  const line = byId("team");
  let timer = 0;

  function draw() {
    const { item, editor } = desk;
    const { advice, state } = editor.markup;
    const known = item?.team_tags;
    clearTimeout(timer);
    line.textContent = "";
    if (!known || !state.focus) return;
    const text = advice.text(state.focus);
    if (!Object.hasOwn(known, text)) {
      const path = `assignments/${item.id}/team-tags/?text=${encodeURIComponent(text)}`;
      const ask = async () => {
        item.team_tags = { ...item.team_tags, [text]: await desk.session.call("GET", path) };
        draw();
      };
      timer = setTimeout(() => ask().catch(() => {}), SETTLE_MS);
      return;
    }
    const counts = Object.entries(known[text] ?? {})
      .sort((a, b) => b[1] - a[1])
      .map(([label, count]) => `${titleOf(editor.labels, label)} ×${count}`)
      .join(" · ");
    if (counts) line.textContent = fill(gettext("Team on “%(text)s”: %(counts)s"), { text, counts });
  }

  for (const source of [desk, desk.editor]) source.addEventListener("change", draw);
}
