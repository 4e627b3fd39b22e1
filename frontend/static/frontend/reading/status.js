/** @import {Reader} from "./reader.js" */
/** @import {Correction, Line} from "./types.js" */
import { button, byId, element, fill } from "../editor/dom.js";
import { drawMarks, stateOf } from "./drawing.js";

/** Say what marking this sentence as read would do. @param {Line} line */
function describe(line) {
  const state = stateOf(line);
  const remarks = [
    state === "unread" && line.is_read ? "partly" : state,
    (line.set === "dev" || line.set === "test") && "scored",
    line.held_by.length && "held",
  ];
  for (const remark of document.querySelectorAll("[data-about]")) {
    remark.toggleAttribute("hidden", !remarks.includes(remark.getAttribute("data-about") ?? ""));
  }
  byId("holders").textContent = line.held_by.join(", ");
}

/** Keep the page truthful about which corrections the server has. @param {Reader} reader */
export function showStatus(reader) {
  const { corrections, session, setup } = reader;
  const status = byId("save-state");
  /** @type {Correction[]} */
  let listed = [];

  /** @returns {[state: string, text: string]} */
  function summary() {
    const { all, waiting, refused, drafts, isAtRisk } = corrections;
    if (isAtRisk && all.size) {
      return ["waiting", fill(gettext("Not saved: %(count)s. Keep this page open."), { count: all.size })];
    }
    if (refused.length) return ["problem", gettext("Some work needs your attention")];
    if (waiting.length && (session.trouble || corrections.isHeldUp)) {
      const text = gettext("Not sent yet: %(count)s, kept on this computer");
      return ["waiting", fill(text, { count: waiting.length })];
    }
    if (waiting.length) return ["sending", gettext("Saving…")];
    if (drafts.length) return ["draft", gettext("Enter saves these edits")];
    return ["saved", gettext("All saved")];
  }

  /** @param {Correction} correction */
  function notice(correction) {
    const { id, text, spans, problem = "" } = correction;
    const discard = () => confirm(gettext("Discard this work?")) && corrections.drop(id);
    return element("p", "desk-notice",
      element("span", "mine", drawMarks(text, spans, setup.labels)),
      `${byId("not-counted").textContent} ${problem}`,
      button(() => reader.resume(correction), gettext("Open mine")),
      button(discard, gettext("Discard mine")),
    );
  }

  const leftOpen = () => corrections.drafts.filter(({ id }) => id !== reader.line?.id);

  function draw() {
    [status.dataset.state, status.textContent] = summary();
    for (const trouble of ["offline", "logged-out", "stranger"]) {
      byId(trouble).hidden = session.trouble !== trouble;
    }
    byId("busy").hidden = !(corrections.isHeldUp && corrections.waiting.length);
    const { refused } = corrections;
    if (refused.length !== listed.length || refused.some((each) => !listed.includes(each))) {
      byId("problems").replaceChildren(...(listed = refused).map(notice));
    }
    byId("drafts").hidden = !leftOpen().length;
    byId("draft-count").textContent = String(leftOpen().length);
    const { line } = reader;
    if (!line) return;
    describe(line);
    byId("history").setAttribute("href", `${setup.pages}review/sentences/${line.id}/`);
    byId("discard").toggleAttribute("disabled", !corrections.all.has(line.id));
  }

  for (const source of [corrections, session, reader]) source.addEventListener("change", draw);
  draw();
  byId("show-draft").onclick = () => reader.resume(leftOpen()[0]);
  byId("discard-drafts").onclick = () => {
    if (confirm(gettext("Discard this work?"))) for (const { id } of leftOpen()) corrections.drop(id);
  };
  let isWarned = false;
  addEventListener("warned", () => (isWarned = true));
  addEventListener("beforeunload", (event) => {
    if (!corrections.all.size || (isWarned && !corrections.isAtRisk)) return;
    event.preventDefault();
    event.returnValue = true;
  });
}
