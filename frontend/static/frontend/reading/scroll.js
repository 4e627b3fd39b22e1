/** @import {Line, Stretch} from "./types.js" */
import { element } from "../editor/dom.js";

/** More text is fetched when less than this many screens of it lie ahead or behind. */
const AHEAD = 2;
/** Text further away than this many screens leaves the page. */
const KEPT = 6;

/** @typedef {Stretch & {node: HTMLElement, query: string}} Shown */

/**
 * A document of any length, of which only the stretches near the screen are on the page.
 * Fires "moved" when the reader or the text has moved.
 */
export class Scroll extends EventTarget {
  /** @type {Shown[]} */ stretches = [];
  /** @type {Map<number, {line: Line, node: HTMLElement}>} */ #shown = new Map();
  /** Goes up with every jump, so that answers to earlier requests are ignored. */
  #turn = 0;
  /** @type {Promise<void> | null} */ #filling = null;

  /** @param {HTMLElement} root @param {HTMLElement} head It covers the top of the screen.
   * @param {(query: string) => Promise<Stretch>} fetch
   * @param {(line: Line, node: HTMLElement) => void} draw */
  constructor(root, head, fetch, draw) {
    super();
    this.root = root;
    this.head = head;
    this.fetch = fetch;
    this.draw = draw;
    for (const sign of ["scroll", "resize"]) {
      addEventListener(sign, () => {
        this.dispatchEvent(new Event("moved"));
        this.fill();
      });
    }
    // Notices come and go in the head, and must not move the text under the pointer.
    let height = head.offsetHeight;
    new ResizeObserver(() => {
      scrollBy(0, head.offsetHeight - height);
      height = head.offsetHeight;
    }).observe(head);
  }

  /** @param {number} id */
  find(id) {
    return this.#shown.get(id);
  }

  get lines() {
    return this.stretches.flatMap(({ sentences }) => sentences);
  }

  /** The first sentence on screen, and the share of the document before it. */
  get top() {
    const edge = this.head.getBoundingClientRect().bottom;
    /** @type {(node?: HTMLElement) => boolean} */
    const reaches = (node) => (node?.getBoundingClientRect().bottom ?? 0) > edge;
    const stretch = this.stretches.find(({ node }) => reaches(node));
    const index = stretch?.sentences.findIndex(({ id }) => reaches(this.find(id)?.node)) ?? -1;
    if (!stretch || index < 0) return null;
    const { sentences, from_share, to_share } = stretch;
    const share = from_share + ((to_share - from_share) * index) / sentences.length;
    return { line: sentences[index], share };
  }

  /** Show another part of the document. False if a later jump has overtaken this one.
   * @param {string} query */
  async jump(query) {
    const turn = ++this.#turn;
    const stretch = await this.fetch(query);
    if (turn !== this.#turn) return false;
    this.#turn++;
    this.#shown.clear();
    this.stretches = [this.#build(stretch, query)];
    this.root.replaceChildren(this.stretches[0].node);
    this.root.removeAttribute("aria-busy");
    scrollTo(0, 0);
    return true;
  }

  /** Keep enough text, and no more, on both sides of the screen. A failure waits for the next call. */
  fill() {
    return (this.#filling ??= this.#fill()
      .catch(() => {})
      .finally(() => (this.#filling = null)));
  }

  async #fill() {
    while (this.stretches.length) {
      const [first, last] = [this.stretches[0], this.stretches[this.stretches.length - 1]];
      const { top, bottom } = this.root.getBoundingClientRect();
      if (!last.is_last && bottom < (AHEAD + 1) * innerHeight) await this.#extend(last, true);
      else if (!first.is_first && top > -AHEAD * innerHeight) await this.#extend(first, false);
      else break;
      this.#trim();
      this.dispatchEvent(new Event("moved"));
    }
  }

  /** @param {Shown} edge @param {boolean} forward */
  async #extend(edge, forward) {
    const turn = this.#turn;
    const query = forward ? `after=${edge.sentences.at(-1)?.id}` : `before=${edge.sentences[0].id}`;
    const stretch = await this.fetch(query);
    if (turn !== this.#turn || !this.stretches.includes(edge)) return;
    if (!stretch.sentences.length) return void (edge[forward ? "is_last" : "is_first"] = true);
    const shown = this.#build(stretch, query);
    this.stretches = forward ? [...this.stretches, shown] : [shown, ...this.stretches];
    steadily(edge.node, () => edge.node[forward ? "after" : "before"](shown.node));
  }

  #trim() {
    const far = this.stretches.filter(({ node }) => {
      const { top, bottom } = node.getBoundingClientRect();
      return bottom < -KEPT * innerHeight || top > (KEPT + 1) * innerHeight;
    });
    const near = this.stretches.filter((stretch) => !far.includes(stretch));
    if (!far.length || !near.length) return;
    this.stretches = near;
    for (const { id } of far.flatMap(({ sentences }) => sentences)) this.#shown.delete(id);
    steadily(near[0].node, () => far.forEach(({ node }) => node.remove()));
  }

  /** @param {Stretch} stretch @param {string} query @returns {Shown} */
  #build(stretch, query) {
    const node = element("div", "stretch");
    for (const line of stretch.sentences) {
      if (line.begins_paragraph || !node.children.length) node.append(element("div", "paragraph"));
      const sentence = element("span", "line");
      sentence.dataset.id = String(line.id);
      this.#shown.set(line.id, { line, node: sentence });
      this.draw(line, sentence);
      node.lastElementChild?.append(sentence);
    }
    return { ...stretch, node, query };
  }

  /** @param {number} id */
  redraw(id) {
    const found = this.find(id);
    if (found) this.draw(found.line, found.node);
  }

  /** Take over what others have changed in some sentences. @param {Line[]} lines
   * @returns {number[]} The ids of those that differ. */
  update(lines) {
    const changed = lines.filter((fresh) => {
      const line = this.find(fresh.id)?.line;
      // An answer may be older than a save that has been confirmed since.
      const isOld = (fresh.base_revision ?? 0) < (line?.saved_revision ?? 0);
      return line && !isOld && JSON.stringify({ ...line, ...fresh }) !== JSON.stringify(line);
    });
    for (const fresh of changed) {
      Object.assign(this.find(fresh.id)?.line ?? {}, fresh);
      this.redraw(fresh.id);
    }
    return changed.map(({ id }) => id);
  }
}

/** Change the page so that an element stays where it is on screen.
 * @param {HTMLElement} anchor @param {() => void} change */
export function steadily(anchor, change) {
  const before = anchor.getBoundingClientRect().top;
  change();
  scrollBy(0, anchor.getBoundingClientRect().top - before);
}
