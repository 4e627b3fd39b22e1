// Sends what a desk or a reading view has left on this computer, and tells of what stays.
/** @import {Change, Store} from "../desk/store.js" */
import { Outbox } from "../desk/outbox.js";
import { isRefusal, Session } from "../desk/session.js";
import { byId, element } from "../editor/dom.js";
import { Corrections } from "../reading/corrections.js";

/** @typedef {{store: Store, deletion: Change, place: string, title: string, link?: string}} Left */

const notice = byId("unsent");
const words = notice.dataset;
const session = new Session(Number(words.user));
/** Attempts take turns. @type {Promise<unknown>} */
let attempts = Promise.resolve();
/** @type {Store[] | undefined} */
let watched;

session.addEventListener("retry", () => watched && settle(watched));

/** @param {Store} store */
async function sendAnswers(store) {
  const outbox = new Outbox(session, store);
  /** @type {{item: {id: number, revision: number | null}, revision: number}[]} */
  const stored = [];
  outbox.addEventListener("stored", (event) => stored.push(/** @type {CustomEvent} */ (event).detail));
  await outbox.load();
  await outbox.send();
  // Edits made on top of an answer now go on from its revision.
  for (const draft of await store.all("drafts")) {
    const answers = stored.filter(({ item }) => item.id === draft.id);
    if (!answers.some(({ item }) => item.revision === draft.revision)) continue;
    await store.write(["drafts", draft.id, { ...draft, revision: answers[answers.length - 1].revision }]);
  }
}

/** One that is refused stays, for the desk to say why. @param {Store} store */
async function sendQuestions(store) {
  for (const { key, assignment, body } of await store.all("questions")) {
    try {
      await session.call("POST", `assignments/${assignment}/questions/`, body);
      await store.write(["questions", key]);
    } catch (error) {
      if (!isRefusal(error)) return;
    }
  }
}

/** @param {Store} store */
async function sendCorrections(store) {
  for (const project of new Set((await store.all("drafts")).map((each) => each.project))) {
    const corrections = new Corrections(project, session, store);
    await corrections.load();
    await corrections.send();
  }
}

/** @param {Store[]} stores @returns {Promise<Left[]>} */
async function whatIsLeft([desk, reading]) {
  /** @type {(deletion: Change, project?: number) => Left} */
  const atDesk = (deletion, project) =>
    ({ store: desk, deletion, place: project ? `/projects/${project}/desk/` : "/", title: words.desk ?? "" });
  return [
    ...(await desk.all("outbox")).map(({ id, item }) => atDesk(["outbox", id], item.project)),
    ...(await desk.all("questions")).map(({ key, project }) => atDesk(["questions", key], project)),
    // Highlights that "tag the same string" carried into later sentences are nobody's work yet.
    ...(await desk.all("drafts")).flatMap(({ id, project, unread }) => (unread ? [] : atDesk(["drafts", id], project))),
    ...(await reading.all("drafts")).map(({ id, project, document }) => ({
      store: reading,
      deletion: /** @type {Change} */ (["drafts", id]),
      place: `${project}/${document}`,
      title: words.reading ?? "",
      link: `/projects/${project}/sentences/${id}/?edit`,
    })),
  ];
}

/** @param {Left[]} left */
function show(left) {
  const firsts = left.filter(({ place }, index) => left.findIndex((each) => each.place === place) === index);
  const links = firsts.map(({ place, title, link = place }) => {
    const count = left.filter((each) => each.place === place).length;
    return Object.assign(element("a", "", `${title} (${count})`), { href: link });
  });
  byId("unsent-places").replaceChildren(...links);
  byId("unsent-discard").onclick = async () => {
    if (!confirm(gettext("Discard this work?"))) return;
    await Promise.all(left.map(({ store, deletion }) => store.write(deletion)));
    notice.hidden = true;
  };
  notice.hidden = !left.length;
}

/** @param {Store[]} stores @param {boolean} isLeaving */
async function attempt(stores, isLeaving) {
  const before = await whatIsLeft(stores);
  await sendAnswers(stores[0]);
  await sendQuestions(stores[0]);
  await sendCorrections(stores[1]);
  const left = await whatIsLeft(stores);
  if (isLeaving) return !left.length || confirm(`${words.leaving}`.replace("{count}", `${left.length}`));
  show(left);
  if (left.length < before.length && !words.editing) (await import("../live.js")).refresh();
  return true;
}

/** Send what can be sent. Of the rest, a notice tells; or, on leaving, a question, whose answer this gives.
 * @param {Store[]} stores The desk's and the reading view's. */
export function settle(stores, isLeaving = false) {
  if (!isLeaving) watched = stores;
  const turn = attempts.then(() => attempt(stores, isLeaving));
  attempts = turn.catch(() => {});
  return turn;
}
