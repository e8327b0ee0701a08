// Keeps a page true to what has no live socket: lists, names, ratings and offers of a rematch.

const CHANGED = "kifu:changed";

/**
 * Calls `refresh` now, at intervals while the page is in view, and whenever it may have missed
 * something. One that fails is simply made again next time.
 * @param {() => Promise<unknown>} refresh
 * @param {number | (() => number)} intervalMs
 */
export function keepFresh(refresh, intervalMs) {
  const stopping = new AbortController();
  const { signal } = stopping;
  let [round, timer] = [0, 0];
  async function now() {
    const own = ++round;
    clearTimeout(timer);
    if (document.hidden || signal.aborted) return;
    await refresh().catch(() => {});
    if (own !== round) return;
    timer = setTimeout(now, typeof intervalMs === "number" ? intervalMs : intervalMs());
  }
  document.addEventListener("visibilitychange", now, { signal });
  for (const name of [CHANGED, "online"]) addEventListener(name, now, { signal });
  queueMicrotask(now);
  return { now, stop: () => stopping.abort() };
}

/** After the reader has changed something that the page may show. */
export function refreshAll() {
  dispatchEvent(new Event(CHANGED));
}

/**
 * A read for `keepFresh`, which is not retried by itself.
 * @param {import("../client.js").Kifu} client
 * @param {string} path
 * @param {Record<string, unknown>} [query]
 */
export function ask(client, path, query = {}) {
  return client.request("GET", path, query, { patience: 0 });
}
