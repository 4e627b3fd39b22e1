/** Keeps the regions marked `data-live` up to date, and says so when it cannot.
 *
 * They are refreshed after every act, when the reader comes back to the page, and while it is in
 * view: twice a minute, or as often as a `data-every="seconds"` asks.
 */
import { isLoginPage, logInAgain } from "./login.js";
import { announce } from "./messages.js";
import { morph, noteAsServed } from "./morph.js";

const USUAL_SECONDS = 30;
/** A page that is slow to make may cost the server one part in this many of its time. */
const RESTRAINT = 50;
let latest = 0;
let timer = 0;

/** A button that moves between press and release would lose its click. */
let released = Promise.resolve();
addEventListener("pointerdown", () => {
  released = new Promise((resolve) => {
    // The time limit serves where no release is reported, as after a list has opened.
    setTimeout(resolve, 1000);
    addEventListener("pointerup", () => setTimeout(resolve), { once: true });
  });
});

/** @param {ParentNode} page */
const regions = (page) => [...page.querySelectorAll("[data-live][id]:not([data-live] *)")];
for (const region of regions(document)) noteAsServed(region);

/** @param {Document} page */
function show(page) {
  const focused = document.activeElement;
  const around = regions(document).find((region) => region.contains(focused));
  document.title = page.title;
  for (const fresh of regions(page)) {
    const shown = document.getElementById(fresh.id);
    if (shown) morph(shown, fresh);
  }
  // The keyboard goes on from here, and not from the top of the page.
  if (around instanceof HTMLElement && !focused?.isConnected) {
    if (!around.hasAttribute("tabindex")) around.tabIndex = -1;
    around.focus({ preventScroll: true });
  }
  document.dispatchEvent(new Event("refreshed"));
}

/** @param {Response} response @param {Document} page */
function follow(response, page) {
  if (isLoginPage(response)) {
    const logIn = async () => (await logInAgain()) && refresh();
    return announce(gettext("Your login has ended, so this page may be out of date."), gettext("Log in"), logIn);
  }
  if (!response.ok) return announce(page.querySelector("main h1")?.textContent ?? silence());
  if (response.redirected) return location.assign(response.url);
  if (page.body.dataset.login !== document.body.dataset.login) return location.reload();
  announce("");
  // The language may have been switched in another tab.
  if (page.documentElement.lang !== document.documentElement.lang) {
    return announce(gettext("This page is out of date."), gettext("Reload"), () => location.reload());
  }
  show(page);
}

const silence = () => gettext("The server does not answer, so this page may be out of date.");

export async function refresh() {
  const [turn, began] = [++latest, performance.now()];
  const response = await fetch(location.href).catch(() => null);
  const html = await response?.text().catch(() => null);
  const took = performance.now() - began;
  await released;
  if (turn !== latest) return;
  if (response && html) follow(response, new DOMParser().parseFromString(html, "text/html"));
  else announce(silence());
  refreshLater(took);
}

const refreshIfSeen = () => document.hidden || refresh();

/** @param {number} took The last refresh, in milliseconds. */
function refreshLater(took) {
  const asked = [...document.querySelectorAll("[data-every]")].map((e) => Number(e.getAttribute("data-every")));
  const usual = Math.max(USUAL_SECONDS, (RESTRAINT * took) / 1000);
  clearTimeout(timer);
  if (regions(document).length) timer = setTimeout(refreshIfSeen, 1000 * Math.min(usual, ...asked));
}

export function keepFresh() {
  document.addEventListener("visibilitychange", refreshIfSeen);
  addEventListener("online", refreshIfSeen);
  refreshLater(0);
}
