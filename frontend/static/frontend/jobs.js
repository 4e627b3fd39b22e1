/** The panel of running and just ended jobs. When one ends, the page shows what it changed. */
import { refresh } from "./live.js";

const SUCCESS_SHOWN_MS = 8000;
const panel = document.getElementById("jobs");
/** @type {string | null | undefined} */
let lastEnded;
let shown = "";
let timer = 0;

/** @returns {string[]} */
const dismissed = () => JSON.parse(sessionStorage.getItem("dismissed-jobs") ?? "[]");

/** @param {string | null} id */
function dismiss(id) {
  sessionStorage.setItem("dismissed-jobs", JSON.stringify([...dismissed().slice(-50), id]));
  panel?.querySelector(`[data-ended="${id}"]`)?.remove();
}

/** @param {HTMLElement} target @param {string} html From our own template, escaped there. */
function show(target, html) {
  if (html === shown) return;
  target.innerHTML = shown = html;
  for (const job of target.querySelectorAll("[data-ended]")) {
    const id = job.getAttribute("data-ended") ?? "";
    if (dismissed().includes(id)) job.remove();
    else if (!job.matches('[data-state="failed"]')) setTimeout(dismiss, SUCCESS_SHOWN_MS, id);
  }
  const ended = target.firstElementChild?.getAttribute("data-last-ended");
  // On the first look too: a job may have ended since this page was rendered.
  if (ended !== lastEnded) refresh();
  lastEnded = ended;
}

export async function pollJobs() {
  if (!panel?.dataset.source) return;
  const response = document.hidden ? null : await fetch(panel.dataset.source).catch(() => null);
  if (response?.ok && !response.redirected) show(panel, await response.text());
  const busy = panel.firstElementChild?.getAttribute("data-busy") !== "0";
  clearTimeout(timer);
  timer = setTimeout(pollJobs, busy ? 700 : 5000);
}

export function watchJobs() {
  panel?.addEventListener("click", ({ target }) => {
    if (target instanceof HTMLElement && target.dataset.dismiss) dismiss(target.dataset.dismiss);
  });
  document.addEventListener("visibilitychange", pollJobs);
  pollJobs();
}
