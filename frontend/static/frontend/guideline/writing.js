/** While the supervisor writes: the preview of the Markdown. */
import { request } from "../api.js";
import { colourLabels } from "../colours.js";
import { reasonOf } from "../messages.js";

const PAUSE_MS = 300;

/** @param {HTMLFormElement} form @param {HTMLElement} preview */
function follow(form, preview) {
  /** @type {(selector: string) => HTMLInputElement[]} */
  const fields = (selector) => /** @type {HTMLInputElement[]} */ ([...form.querySelectorAll(selector)]);
  let timer = 0;
  let latest = 0;
  let edited = false;

  async function showPreview() {
    const turn = ++latest;
    const markdown = fields("[data-markdown]").map(({ value }) => value).join("\n\n");
    try {
      const { html } = await request("POST", form.dataset.preview ?? "", { markdown });
      if (turn === latest) preview.innerHTML = html;
      colourLabels();
    } catch (error) {
      preview.textContent = reasonOf(error);
    }
  }

  form.addEventListener("input", () => {
    edited = true;
    clearTimeout(timer);
    timer = setTimeout(showPreview, PAUSE_MS);
  });
  // Typed before this script arrived, or restored by the browser.
  if (fields("textarea").some(({ value, defaultValue }) => value !== defaultValue)) {
    form.dispatchEvent(new Event("input"));
  }
  addEventListener("beforeunload", (event) => {
    // The form is busy while it sends, and while it leaves for the published version.
    if (edited && !form.hasAttribute("aria-busy")) event.preventDefault();
  });
}

const form = document.querySelector("form[data-preview]");
const preview = document.getElementById("preview");
if (form instanceof HTMLFormElement && preview) follow(form, preview);
