/** @import {Desk} from "../desk/desk.js" */
import { byId, element, fill } from "../editor/dom.js";

/** @typedef {{id: number, text: string, sentence: string, answer_html: string}} Answer */
/** @typedef {{version: number, changes: {added: boolean, html: string}[], answers: Answer[]}} News */

const CHECK_MS = 60000;

/** The guideline beside the editor. The panel opens by itself, between two sentences, with
 * answers and changes; closing it marks them as seen. @param {Desk} desk */
export function offerGuideline(desk) {
  const [panel, box] = [byId("guideline"), byId("news")];
  const search = /** @type {HTMLInputElement} */ (byId("guideline-search"));
  const path = `projects/${desk.setup.project}/guideline/`;
  /** @type {{text: string, node: HTMLElement}[]} */ let sections = [];
  /** @type {News | undefined} */ let unread;
  /** @type {News | undefined} */ let shown;
  let version = 0;
  let failed = false;

  /** @param {"div" | "ins" | "del"} tag @param {string} html The server has made it safe. */
  function rendered(tag, html) {
    const node = element(tag, "");
    node.innerHTML = html;
    for (const link of node.querySelectorAll("a")) link.target = "_blank";
    for (const mark of node.querySelectorAll("mark")) {
      const label = desk.setup.labels.find(({ name }) => name === mark.dataset.label);
      mark.style.setProperty("--colour", label?.colour ?? null);
    }
    return node;
  }

  function filter() {
    const words = search.value.toLowerCase().split(/\s+/);
    for (const { text, node } of sections) node.hidden = !words.every((word) => text.includes(word));
    byId("guideline-empty").hidden = !sections.length || sections.some(({ node }) => !node.hidden);
  }

  async function check() {
    try {
      /** @type {News} */
      const news = await desk.session.call("GET", `${path}news/`);
      if (news.version !== version) {
        /** @type {{text: string, html: string}[]} */
        const parts = (await desk.session.call("GET", path)).sections;
        sections = parts.map(({ text, html }) => ({ text: text.toLowerCase(), node: rendered("div", html) }));
        byId("guideline-text").replaceChildren(...sections.map(({ node }) => node));
        filter();
      }
      const isFirst = !version;
      [version, failed] = [news.version, false];
      unread = news.changes.length || news.answers.length ? news : undefined;
      if (!unread) desk.setup.guideline = version;
      if (isFirst || !desk.item) announce();
    } catch {
      failed = true;
    }
  }

  function announce() {
    if (!unread || desk.practice) return;
    [shown, unread] = [unread, undefined];
    desk.setup.guideline = shown.version;
    box.replaceChildren();
    for (const { text, sentence, answer_html } of shown.answers) {
      const title = element("h3", "", fill(gettext("Your question about “%(text)s”"), { text }));
      box.append(title, element("p", "muted", sentence), rendered("div", answer_html));
    }
    if (shown.changes.length) box.append(element("h3", "", gettext("The guideline has changed")));
    for (const { added, html } of shown.changes) box.append(rendered(added ? "ins" : "del", html));
    box.hidden = false;
    desk.openPanel(panel);
  }

  new MutationObserver(() => {
    if (!panel.hidden || !shown) return;
    const seen = { version: shown.version, questions: shown.answers.map(({ id }) => id) };
    shown = unread = undefined;
    box.hidden = true;
    desk.session.call("PUT", `${path}news/`, seen).catch(() => (failed = true));
  }).observe(panel, { attributeFilter: ["hidden"] });

  desk.addPanel("G", gettext("Show or hide the guideline"), panel);
  desk.addKey("Shift+G", gettext("Search the guideline for the focus"), () => {
    const { state, advice } = desk.editor.markup;
    desk.openPanel(panel);
    search.value = state.focus ? advice.text(state.focus) : "";
    search.focus();
    search.select();
    filter();
  });
  search.oninput = filter;
  search.onkeydown = (event) => {
    if (event.key === "Escape" && !event.isComposing) desk.editor.root.focus();
  };
  desk.addEventListener("change", announce);
  desk.session.addEventListener("retry", () => failed && check());
  setInterval(() => document.hidden || check(), CHECK_MS);
  check();
}
