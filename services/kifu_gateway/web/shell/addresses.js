// The addresses of the web app's pages. Each keeps the language that this page's address names.

/**
 * @param {string} path
 * @param {Record<string, string | undefined>} [query] What is empty is left out.
 */
export function address(path, query = {}) {
  const url = new URL(path, location.href);
  for (const [name, value] of Object.entries({ ...query, lang: asked("lang") })) {
    if (value) url.searchParams.set(name, value);
  }
  return url;
}

/**
 * @param {"table" | "replay"} page
 * @param {{matchId: string, inviteCode?: string}} match
 */
export function addressOf(page, { matchId, inviteCode }) {
  return address(`/${page}`, { match: matchId, invite: inviteCode });
}

/** @param {string} playerId */
export function playerAddress(playerId) {
  return address("/player", { id: playerId });
}

/** @param {string} name A parameter of this page's address. */
export function asked(name) {
  return new URLSearchParams(location.search).get(name) ?? "";
}

/** @param {string} name A parameter that a reload, or Back, must not act on again. */
export function forget(name) {
  const url = new URL(location.href);
  url.searchParams.delete(name);
  history.replaceState(null, "", url);
}

/** The match that this page's address names. */
export function addressed() {
  return { matchId: asked("match") || "-", inviteCode: asked("invite") };
}
