/** @import {Desk} from "../desk/desk.js" */
import { byId, element, fill } from "../editor/dom.js";

/** @typedef {{id: number, text: string, sentence: string, answer_html: string}} Answer */
/** @typedef {{version: number, changes: {added: boolean, html: string}[], answers: Answer[]}} News */

/** @param {"div" | "ins" | "del"} tag @param {string} html The server has made it safe. */
const rendered = (tag, html) => Object.assign(element(tag, ""), { innerHTML: html });

/** Opens the guideline's panel, between two sentences, with answers and changes. Closing it marks
 * them as seen. Loaded when there first are any. */
export class Newsreader {
  /** @type {News | undefined} */ #unread;
  /** @type {News | undefined} */ #shown;
  #panel = byId("guideline");
  #box = byId("news");

  /** @param {Desk} desk @param {() => void} drawn Called after text is put into the panel. */
  constructor(desk, drawn) {
    this.desk = desk;
    this.drawn = drawn;
    this.path = `projects/${desk.setup.project}/guideline/`;
    this.versionOfText = desk.setup.guideline;
    desk.addEventListener("change", () => this.#announce());
    new MutationObserver(() => this.#markSeen()).observe(this.#panel, { attributeFilter: ["hidden"] });
  }

  /** @param {News} news @param {boolean} isFirst The desk has only just opened. */
  async take(news, isFirst) {
    const { desk } = this;
    if (news.version !== this.versionOfText) await this.#renewText();
    this.#unread = news.changes.length || news.answers.length ? news : undefined;
    if (!this.#unread) desk.setup.guideline = news.version;
    if (isFirst || !desk.item) this.#announce();
  }

  async #renewText() {
    /** @type {{number: number, sections: {text: string, html: string}[]}} */
    const { number, sections } = await this.desk.session.call("GET", this.path);
    const nodes = sections.map(({ text, html }) => {
      const node = rendered("div", html);
      node.dataset.text = text;
      return node;
    });
    byId("guideline-text").replaceChildren(...nodes);
    this.versionOfText = number;
    this.drawn();
  }

  #announce() {
    const [{ desk }, news, box] = [this, this.#unread, this.#box];
    if (!news || desk.practice) return;
    [this.#shown, this.#unread] = [news, undefined];
    desk.setup.guideline = news.version;
    box.replaceChildren();
    for (const { text, sentence, answer_html } of news.answers) {
      const title = element("h3", "", fill(gettext("Your question about “%(text)s”"), { text }));
      box.append(title, element("p", "muted", sentence), rendered("div", answer_html));
    }
    if (news.changes.length) box.append(element("h3", "", gettext("The guideline has changed")));
    for (const { added, html } of news.changes) box.append(rendered(added ? "ins" : "del", html));
    box.hidden = false;
    this.drawn();
    if (this.#panel.hidden) desk.togglePanel(this.#panel);
  }

  #markSeen() {
    if (!this.#panel.hidden || !this.#shown) return;
    const seen = { version: this.#shown.version, questions: this.#shown.answers.map(({ id }) => id) };
    this.#shown = this.#unread = undefined;
    this.#box.hidden = true;
    // If this is lost, the news is shown again.
    this.desk.session.call("PUT", `${this.path}news/`, seen).catch(() => {});
  }
}
