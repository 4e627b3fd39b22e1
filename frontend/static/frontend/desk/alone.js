/** @import {Desk} from "./desk.js" */
import { byId } from "../editor/dom.js";
import { isRefusal } from "./session.js";

const POLL_MS = 700;

/** For one who works alone: has a batch drawn whenever the desk runs low. @param {Desk} desk */
export function keepSupplied({ queue, session, setup }) {
  let isAsking = false;
  /** Drawing again would only fail again. */
  let hasFailed = false;

  /** @returns {Promise<boolean>} Whether there may be more sentences now. */
  async function draw() {
    let { job, waiting } = await session.call("POST", `projects/${setup.project}/seed-sets/next/`);
    if (!job) return waiting > 0;
    showFetching(true);
    while (["queued", "running"].includes(job.state)) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      job = await session.call("GET", `jobs/${job.id}/`);
    }
    if (job.kind === "draw" && job.state !== "succeeded") fail(job.error);
    return !hasFailed;
  }

  /** @param {boolean} isFetching */
  function showFetching(isFetching) {
    byId("fetching").hidden = !isFetching;
    byId("all-corrected").hidden = isFetching || hasFailed;
  }

  /** @param {string} reason */
  function fail(reason) {
    hasFailed = true;
    byId("fetching-failed").hidden = false;
    byId("fetching-problem").textContent = reason;
  }

  queue.addEventListener("change", async () => {
    if (isAsking || hasFailed || !queue.exhausted) return;
    isAsking = true;
    try {
      const mayHaveMore = await draw();
      isAsking = false;
      if (mayHaveMore) return queue.refill();
    } catch (/** @type {any} */ error) {
      isAsking = false;
      // The session tries again after anything else, and the queue then changes.
      if (!isRefusal(error)) return;
      fail(error.message);
    }
    showFetching(false);
  });
}
