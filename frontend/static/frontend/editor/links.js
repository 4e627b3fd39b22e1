/** @import {Session} from "../desk/session.js" */
/** @import {Editor} from "./editor.js" */
/** @import {Span} from "./types.js" */
import { button, byId, element } from "./dom.js";
import { sameSpan } from "./spans.js";

/** @typedef {{id: number, name: string, ref: string, note: string, homonym: number}} Entity */
/** @typedef {Span & {text: string, entity: Entity | null, by: string, ambiguous: boolean,
 *   candidates: Entity[]}} Linked */

const SETTLE_MS = 200;

/**
 * Show whom the focused name means, and let the user settle that. A choice is stored at once.
 * Projects without entities never load this.
 * @param {Editor} editor @param {Session} session
 * @param {EventTarget} page Fires "change" when it shows another sentence, and gets "linked".
 * @param {() => string | undefined} path The API's path of the sentence in the editor.
 */
export function offerLinks(editor, session, page, path) {
  const [row, choices, problem] = ["links", "link-choices", "link-problem"].map(byId);
  const words = row.dataset;
  /** @type {Linked[]} */ let known = [];
  let [asked, timer] = ["", 0];
  /** Choices reach the server in the order in which they were made. */
  let sending = Promise.resolve();

  const question = () => JSON.stringify([path(), editor.spans]);
  const focused = () => known.find((each) => editor.markup.span && sameSpan(each, editor.markup.span));

  async function lookUp() {
    const [now, sentence, { spans }] = [question(), path(), editor];
    if (!sentence || !spans.length) return;
    const found = await session.call("POST", `${sentence}links/look-up/`, { spans }).catch(() => null);
    if (now !== question() || !found) return;
    known = found;
    draw();
  }

  /** @param {Linked} linked @param {Entity | null} entity @param {object} [terms] */
  function settle(linked, entity, terms) {
    const { start, end, label, text } = linked;
    const url = `${path()}link/`;
    Object.assign(linked, { entity, by: "mention", ambiguous: false });
    problem.textContent = "";
    draw();
    const turn = (sending = sending.then(async () => {
      try {
        await session.call("PUT", url, { start, end, label, entity: entity?.id ?? null, ...terms });
        page.dispatchEvent(new Event("linked"));
      } catch (/** @type {any} */ error) {
        problem.textContent = `${text}: ${words.unsaved} ${error.status ? error.message : ""}`;
        known = [];
        draw();
      }
      if (turn === sending) await lookUp();
    }));
  }

  function next() {
    const linked = focused();
    if (!linked?.candidates.length) {
      const open = known.find(({ ambiguous }) => ambiguous);
      return open && editor.edit((markup) => markup.focus(open));
    }
    const { candidates, entity } = linked;
    settle(linked, candidates[candidates.findIndex(({ id }) => id === entity?.id) + 1] ?? null);
  }

  function everywhere() {
    const linked = focused();
    if (linked?.by) settle(linked, linked.entity, { scope: "document" });
  }

  /** @type {(entity: Entity) => string} */
  const describe = ({ name, note, ref, homonym }) =>
    [name, [...(note || ref)].slice(0, 16).join("") || (homonym > 1 && homonym)].filter(Boolean).join(" · ");

  /** @param {Linked} linked */
  function choicesFor(linked) {
    const { text, entity, by, candidates } = linked;
    const isListed = !entity || candidates.some(({ id }) => id === entity.id);
    const tools = [...(isListed ? [] : [entity]), ...candidates, null].map((each) => {
      const tool = button(() => settle(linked, each), each ? describe(each) : (words.none ?? ""));
      tool.setAttribute("aria-pressed", String(!!by && each?.id === entity?.id));
      tool.title = each ? `${each.note} ${each.ref}`.trim() : "";
      return tool;
    });
    if (by && by !== "document") tools.push(button(everywhere, words.everywhere ?? ""));
    if (by === "mention" || by === "document") {
      tools.push(button(() => settle(linked, null, { clear: true, scope: by }), words.clear ?? ""));
    }
    return [element("span", "", `${text} →`), ...tools];
  }

  function draw() {
    const linked = focused();
    const open = known
      .filter((each) => each.ambiguous && each !== linked)
      .map((each) => button(() => editor.edit((markup) => markup.focus(each)), `${each.text} ?`));
    const isNamed = linked && (linked.entity || linked.candidates.length);
    const hadFocus = choices.contains(document.activeElement);
    choices.replaceChildren(...(isNamed ? choicesFor(linked) : []), ...open);
    if (hadFocus) editor.focus();
  }

  function follow() {
    if (asked !== question()) {
      asked = question();
      known = [];
      clearTimeout(timer);
      timer = setTimeout(lookUp, SETTLE_MS);
    }
    draw();
  }

  editor.keymap.add(
    row.getAttribute("aria-label") ?? "",
    { keys: ["P"], title: words.next ?? "", run: next },
    { keys: ["Shift+P"], title: words.everywhereKey ?? "", run: everywhere },
  );
  for (const source of [page, editor]) source.addEventListener("change", follow);
}
