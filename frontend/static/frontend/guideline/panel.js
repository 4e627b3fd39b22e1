/** @import {Desk} from "../desk/desk.js" */
import { byId, onDemand } from "../editor/dom.js";

const CHECK_MS = 60000;

/** The guideline beside the editor. @param {Desk} desk */
export function offerGuideline(desk) {
  const panel = byId("guideline");
  const search = /** @type {HTMLInputElement} */ (byId("guideline-search"));
  /** @type {import("./news.js").Newsreader | undefined} */ let reader;
  let [isFirst, failed] = [true, false];

  function draw() {
    const words = search.value.toLowerCase().split(/\s+/);
    for (const node of byId("guideline-text").children) {
      const text = node.getAttribute("data-text")?.toLowerCase();
      node.toggleAttribute("hidden", !words.every((word) => text?.includes(word)));
    }
    byId("guideline-empty").hidden = !!panel.querySelector("[data-text]:not([hidden])");
    for (const link of panel.querySelectorAll("a")) link.target = "_blank";
    for (const mark of panel.querySelectorAll("mark")) {
      const label = desk.setup.labels.find(({ name }) => name === mark.dataset.label);
      mark.style.setProperty("--colour", label?.colour ?? null);
    }
  }

  async function check() {
    try {
      const news = await desk.session.call("GET", `projects/${desk.setup.project}/guideline/news/`);
      if (news.changes.length || news.answers.length || news.version !== desk.setup.guideline) {
        const { Newsreader } = await onDemand("guideline/news.js");
        reader ??= new Newsreader(desk, draw);
      }
      await reader?.take(news, isFirst);
      isFirst = failed = false;
    } catch {
      failed = true;
    }
  }

  desk.addKey("G", gettext("Show or hide the guideline"), () => desk.togglePanel(panel));
  desk.addKey("Shift+G", gettext("Search the guideline for the focus"), () => {
    const { state, advice } = desk.editor.markup;
    desk.togglePanel(panel, true);
    search.value = state.focus ? advice.text(state.focus) : "";
    search.focus();
    search.select();
    draw();
  });
  search.oninput = draw;
  search.onkeydown = ({ key }) => void (key === "Escape" && desk.editor.focus());
  desk.session.addEventListener("retry", () => failed && check());
  setInterval(() => document.hidden || check(), CHECK_MS);
  draw();
  check();
}
