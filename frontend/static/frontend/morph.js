/** Turns a shown element into a fresh copy from the server, and keeps what the reader has in hand:
 * the focus, edits, an input method's composition, opened details, and nodes marked `data-kept`.
 */
import { forgetSaved, isControl, isEdited, showSaved } from "./controls.js";

/** What must never become something else under the reader's hand. */
const PERSONAL = "[id], [data-api], a, button, input, select, textarea, details";

/** As the server last gave them, so that what a script has set stays.
 * @type {WeakMap<Element, Map<string, string>>} */
const servedAttributes = new WeakMap();

/** @param {Element} element */
const attributesOf = (element) => new Map([...element.attributes].map((a) => [a.name, a.value]));

/** @param {Element} root */
export function noteAsServed(root) {
  for (const element of [root, ...root.querySelectorAll("*")]) {
    servedAttributes.set(element, attributesOf(element));
  }
}

/** Equal for two nodes only if one can stand for the other. @param {Node} node */
function identityOf(node) {
  if (!(node instanceof Element && node.matches(PERSONAL))) return node.nodeName;
  const names = ["id", "type", "name", "href", "data-body", "data-key", "data-text"];
  if (node.matches("button, [type=checkbox], [type=radio]")) names.push("value");
  const route = node.closest("[data-api]")?.getAttribute("data-api");
  return JSON.stringify([node.nodeName, route, ...names.map((name) => node.getAttribute(name))]);
}

/** @param {Node} node */
const contentsOf = (node) =>
  node instanceof Element ? [...node.querySelectorAll(PERSONAL)].map(identityOf) : [];

/** For each fresh node, the shown one that it continues. A row is known by what it alone holds.
 * @param {ChildNode[]} shown @param {ChildNode[]} fresh @returns {(ChildNode | undefined)[]} */
function pair(shown, fresh) {
  const identities = new Map([...shown, ...fresh].map((node) => [node, identityOf(node)]));
  /** @type {Map<string, ChildNode | null>} */
  const holders = new Map();
  for (const node of shown) {
    for (const key of new Set(contentsOf(node))) holders.set(key, holders.has(key) ? null : node);
  }
  const free = new Set(shown);
  /** @type {(node: ChildNode, among: Iterable<ChildNode | null | undefined>) => ChildNode | undefined} */
  const take = (node, among) => {
    for (const old of among) {
      if (old && identities.get(old) === identities.get(node) && free.delete(old)) return old;
    }
  };
  const known = fresh.map((node) => take(node, contentsOf(node).map((key) => holders.get(key))));
  return fresh.map((node, index) => known[index] ?? take(node, free));
}

/** @param {Element} shown @param {Element} fresh */
function morphAttributes(shown, fresh) {
  const [before, now] = [servedAttributes.get(shown) ?? attributesOf(shown), attributesOf(fresh)];
  for (const name of before.keys()) if (!now.has(name)) shown.removeAttribute(name);
  for (const [name, value] of now) if (before.get(name) !== value) shown.setAttribute(name, value);
  servedAttributes.set(shown, now);
}

/** @param {Element} parent @param {Element} freshParent */
function morphChildren(parent, freshParent) {
  const shown = [...parent.childNodes].filter((n) => !(n instanceof Element && n.matches("[data-kept]")));
  const fresh = [...freshParent.childNodes];
  const paired = pair(shown, fresh);
  const staying = new Set(paired);
  for (const node of shown) if (!staying.has(node)) node.remove();
  let place = parent.firstChild;
  for (const [index, node] of fresh.entries()) {
    const old = paired[index];
    if (old instanceof Element && node instanceof Element) morph(old, node);
    else if (old && old.nodeValue !== node.nodeValue) old.nodeValue = node.nodeValue;
    else if (!old && node instanceof Element) noteAsServed(node);
    // A node that is moved loses the focus, so the others are moved around that one.
    if (old && (old === place || old.contains(document.activeElement))) place = old.nextSibling;
    else parent.insertBefore(old ?? node, place);
  }
}

/** @param {Element} shown @param {Element} fresh */
export function morph(shown, fresh) {
  const control = isControl(shown) ? shown : null;
  const edited = control && isEdited(control);
  const value = control?.value ?? "";
  morphAttributes(shown, fresh);
  morphChildren(shown, fresh);
  if (!control) return;
  forgetSaved(control);
  if (!edited) showSaved(control);
  else if (control instanceof HTMLSelectElement) control.value = value;
}
