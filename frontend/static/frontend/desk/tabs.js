/**
 * A student's newest desk is the only one that edits and sends. (`navigator.locks` is missing over
 * plain HTTP.)
 * @param {string} owner @param {() => void} onReplaced
 */
export function claimDesk(owner, onReplaced) {
  const channel = new BroadcastChannel(`zhuanming-desk-${owner}`);
  const opened = Date.now() + Math.random();
  channel.onmessage = ({ data }) => data > opened && onReplaced();
  channel.postMessage(opened);
  // A page restored by the Back button has missed whatever happened in between.
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
}
