/** The panel of running and just ended jobs. When one ends, the page shows what it changed. */
import { request } from "./api.js";
import { refresh } from "./live.js";

const SUCCESS_SHOWN_MS = 8000;
const panel = document.getElementById("jobs");
/** @type {string | null | undefined} */
let lastEnded;
let shown = "";
let timer = 0;

/** When an ended job goes. It is stored, or the job would follow its reader from page to page.
 * @param {string} id */
const goesAt = (id) => Number(sessionStorage.getItem(`job-${id}-goes`) ?? Infinity);

/** @param {string} id @param {number} delay In milliseconds, at most. */
function dismiss(id, delay = 0) {
  const time = Math.min(goesAt(id), Date.now() + delay);
  sessionStorage.setItem(`job-${id}-goes`, String(time));
  setTimeout(() => panel?.querySelector(`[data-ended="${id}"]`)?.remove(), time - Date.now());
}

/** @param {HTMLElement} target @param {string} html From our own template, escaped there. */
function show(target, html) {
  if (html === shown) return;
  target.innerHTML = shown = html;
  for (const job of target.querySelectorAll("[data-ended]")) {
    const id = job.getAttribute("data-ended") ?? "";
    if (goesAt(id) <= Date.now()) job.remove();
    else if (!job.matches('[data-state="failed"]')) dismiss(id, SUCCESS_SHOWN_MS);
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
  else if (shown && !document.hidden) {
    // A job's progress is no longer known, and the page says why.
    panel.innerHTML = shown = "";
    lastEnded = undefined;
    refresh();
  }
  const busy = Number(panel.firstElementChild?.getAttribute("data-busy"));
  clearTimeout(timer);
  timer = setTimeout(pollJobs, busy ? 700 : 5000);
}

/** @param {any} job As the API gives it. @returns {Promise<any>} */
export async function endOf(job) {
  while (["queued", "running"].includes(job.state)) {
    await new Promise((resolve) => setTimeout(resolve, 700));
    job = await request("GET", `/api/v1/jobs/${job.id}/`);
  }
  return job;
}

export function watchJobs() {
  panel?.addEventListener("click", ({ target }) => {
    if (target instanceof HTMLElement && target.dataset.dismiss) dismiss(target.dataset.dismiss);
  });
  document.addEventListener("visibilitychange", pollJobs);
  pollJobs();
}
