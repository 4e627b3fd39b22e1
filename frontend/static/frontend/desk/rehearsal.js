/** @import {Desk} from "./desk.js" */
import { byId, element } from "../editor/dom.js";

const SETTLE_MS = 150;

/** Chinese keeps bringing characters that a font has not measured yet, and measuring is much of a
 * layout. So the next sentence's are measured while this one is read. @param {Desk} desk */
export function rehearseNext(desk) {
  const { queue, editor } = desk;
  const ruler = Object.assign(element("canvas", ""), { lang: editor.root.lang }).getContext("2d");
  let timer = 0;

  /** @param {string} text @param {Element} shownIn */
  function measure(text, shownIn) {
    const { fontSize, fontFamily } = getComputedStyle(shownIn);
    if (!ruler) return;
    ruler.font = `${fontSize} ${fontFamily}`;
    ruler.measureText(text);
  }

  function rehearse() {
    const next = queue.open.find((item) => item !== queue.current);
    if (!next) return;
    for (const shownIn of editor.root.parentElement?.children ?? []) measure(next.text, shownIn);
    measure([...next.before, ...next.after].join(""), byId("before"));
  }

  desk.addEventListener("change", () => {
    clearTimeout(timer);
    timer = setTimeout(rehearse, SETTLE_MS);
  });
}
