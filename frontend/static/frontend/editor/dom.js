/**
 * A new element. Strings among the children stay text.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {(Node | string)[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * A button that a click does not focus, so that Enter and Space keep their meaning.
 * @type {(onClick: (click: Event) => unknown, text: string) => HTMLButtonElement}
 */
export function button(onClick, text) {
  const made = element("button", "tool", element("span", "", text));
  made.type = "button";
  made.onclick = onClick;
  made.onmousedown = (event) => event.preventDefault();
  return made;
}

/** @type {(id: string) => HTMLElement} */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(template: string, values: Record<string, string | number>) => string} */
export const fill = (template, values) => interpolate(template, values, true);

/** Where a reload, or a change of language, comes back to. @param {string} address */
export function setAddress(address) {
  if (address !== location.pathname + location.search) history.replaceState(null, "", address);
  document.querySelector("header [name=next]")?.setAttribute("value", address);
}

let failures = 0;

/** Load a rarely used module. Browsers remember a failure, so the next try has another address.
 * @type {(path: string) => Promise<any>} */
export const onDemand = (path) => import(`../${path}?${failures}`).catch(() => void failures++);
