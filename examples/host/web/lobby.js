// The club's own lobby.

import { embedTable } from "./table.js";

/** @typedef {{matchId: string, title: string, opponent: string, result: string}} Booking */
/** @typedef {{kifu: string, games: Record<string, string>, others: string[], bookings: Booking[]}} Lobby */

const REFRESH_MS = 1000;
const AWAY = "The club can't be reached just now.";
let kifu = "";
let shown = "";
let seatedAt = "";
let leaveTable = () => {};

/** @param {string} id */
function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} path
 * @param {URLSearchParams} [form]
 */
async function ask(path, form) {
  const response = await fetch(path, form && { method: "POST", body: form }).catch(() => {
    throw new Error(AWAY);
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** @param {Error} error */
function complain(error) {
  part("trouble").textContent = error.message;
}

/**
 * A token may expire while the club restarts, so this waits for it to come back.
 * @returns {Promise<string>}
 */
async function getToken() {
  try {
    return (await ask("/table-token", new URLSearchParams())).token;
  } catch (error) {
    if (!(error instanceof Error && error.message === AWAY)) throw error;
    await new Promise((done) => setTimeout(done, REFRESH_MS));
    return getToken();
  }
}

/** @param {string} matchId */
function sit(matchId) {
  if (matchId === seatedAt) return;
  seatedAt = matchId;
  leaveTable();
  part("news").textContent = "";
  leaveTable = embedTable(part("table"), {
    kifu,
    matchId,
    getToken,
    // A browser can say anything, so the result that counts comes by the webhook.
    onEnded: () => part("news").replaceChildren("The game is over."),
  });
}

async function refresh() {
  /** @type {Lobby | null} */
  const lobby = await ask("/lobby");
  if (part("trouble").textContent === AWAY) part("trouble").textContent = "";
  if (shown === JSON.stringify(lobby)) return;
  shown = JSON.stringify(lobby);
  part("sign-in").hidden = lobby !== null;
  part("book").hidden = lobby === null;
  if (!lobby) return;
  kifu = lobby.kifu;
  for (const [id, title] of Object.entries(lobby.games)) offer("game", id, title);
  for (const name of lobby.others) offer("opponent", name, name);
  part("bookings").replaceChildren(...lobby.bookings.map(row));
}

/**
 * @param {string} id
 * @param {string} value
 * @param {string} text
 */
function offer(id, value, text) {
  const { options } = /** @type {HTMLSelectElement} */ (part(id));
  if (![...options].some((one) => one.value === value)) options.add(new Option(text, value));
}

/** @param {Booking} booking */
function row({ matchId, title, opponent, result }) {
  const [item, button] = [document.createElement("li"), document.createElement("button")];
  button.textContent = `${title} with ${opponent}`;
  button.onclick = () => sit(matchId);
  item.append(button, ` ${result}`);
  return item;
}

/**
 * @param {string} id
 * @param {(fields: URLSearchParams) => Promise<unknown>} send
 */
function onSubmit(id, send) {
  const form = /** @type {HTMLFormElement} */ (part(id));
  form.onsubmit = (event) => {
    event.preventDefault();
    part("trouble").textContent = "";
    const fields = new URLSearchParams([...new FormData(form)].map((pair) => pair.map(String)));
    send(fields).then(refresh).catch(complain);
  };
}

onSubmit("sign-in", (fields) => ask("/sign-in", fields));
onSubmit("book", async (fields) => sit((await ask("/bookings", fields)).matchId));
refresh().catch(complain);
setInterval(() => refresh().catch(complain), REFRESH_MS);
