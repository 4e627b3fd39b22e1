// Finished work that has to be fetched. Loaded when it is first asked for.
/** @import {Desk} from "./desk.js" */
/** @import {Queue} from "./queue.js" */
/** @import {Item} from "./types.js" */
import { isRefusal } from "./session.js";

/** Fetch the newest finished sentence that the queue lacks. False if the server does not answer.
 * @param {Queue} queue */
export async function fetchEarlier(queue) {
  try {
    for (let query = ""; ; ) {
      const page = await queue.session.call("GET", `projects/${queue.project}/my-work/${query}`);
      const row = page.results.find((/** @type {Item} */ { id }) => !queue.find(id));
      if (row) {
        const item = await queue.session.call("GET", `assignments/${row.id}/`);
        await queue.prepare([item]);
        if (!queue.find(item.id)) queue.done.push(item);
      }
      if (row || !page.next) return true;
      query = new URL(page.next, location.href).search;
    }
  } catch {
    return false;
  }
}

/** Open finished work. True if it is then on screen.
 * @param {Desk} desk @param {number} id
 * @param {Item} [mine] A version that did not count, to lay over the server's. */
export async function revise(desk, id, mine) {
  const { queue } = desk;
  if (!mine && desk.item?.id === id) return true;
  try {
    const item = (!mine && queue.find(id)) || (await desk.session.call("GET", `assignments/${id}/`));
    await queue.prepare([item]);
    if (!desk.mayLeave()) return false;
    queue.drop(item);
    queue.done.unshift(item);
    queue.back = 0;
    if (mine) queue.draft(item, mine.spans);
    desk.show();
    return true;
  } catch (/** @type {any} */ error) {
    if (isRefusal(error)) desk.say(error.message);
    return false;
  }
}
