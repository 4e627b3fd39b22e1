const MARGIN = 40;

/** Nothing is written for 0, so that most sentences are laid out only once.
 * @type {(element: HTMLElement, name: string, pixels: number) => void} */
const setLength = (element, name, pixels) => element.style.setProperty(name, pixels ? `${pixels}px` : null);

/** Raise each tag that would cover another, and part the lines if they lack the room.
 * @param {HTMLElement} root */
export function spreadTags(root) {
  const tags = /** @type {HTMLElement[]} */ ([...root.querySelectorAll(".tag")]);
  const limit = root.getBoundingClientRect().right;
  const boxes = tags.map((tag) => {
    const { x, y } = /** @type {Element} */ (tag.parentNode).getBoundingClientRect();
    const { offsetLeft, offsetTop: top, offsetWidth: width, offsetHeight: height } = tag;
    const shift = Math.max(x + offsetLeft + width - limit, 0);
    return { tag, line: y, left: x + offsetLeft - shift, top, width, height, shift };
  });
  let headroom = 0;
  boxes.sort((a, b) => b.top - a.top || b.left - a.left);
  boxes.forEach((box, index) => {
    const { tag, line, left, top, width, height } = box;
    const rivals = boxes.slice(0, index).filter((other) =>
      Math.abs(other.line - line) < height && other.left < left + width && left < other.left + other.width);
    while (rivals.some((other) => Math.abs(other.top - box.top) < height)) box.top--;
    if (box.top < top) headroom = Math.max(headroom, -box.top);
    setLength(tag, "--lift", top - box.top);
    setLength(tag, "--shift", box.shift);
  });
  setLength(root, "--headroom", headroom);
}

/** The type grows with the window. A new height alone comes from drawing, which spreads the tags
 * itself; doing so again would cost a frame. @param {HTMLElement} root */
export function spreadWhenRewrapped(root) {
  let known = "";
  new ResizeObserver(([{ contentRect }]) => {
    const widths = `${contentRect.width} ${innerWidth}`;
    if (widths !== known) requestAnimationFrame(() => spreadTags(root));
    known = widths;
  }).observe(root);
}

/** Scroll a cell into view, clear of the bars that stick to the window. @param {HTMLElement} cell */
export function reveal(cell) {
  const [head, dock] = [".reader-head", ".dock"].map((bar) => document.querySelector(bar)?.getBoundingClientRect());
  const { top, bottom } = cell.getBoundingClientRect();
  const above = top - MARGIN - Math.max(head?.bottom ?? 0, 0);
  const below = bottom + MARGIN / 2 - Math.min(dock?.top ?? innerHeight, innerHeight);
  scrollBy(0, Math.min(above, Math.max(below, 0)));
}
