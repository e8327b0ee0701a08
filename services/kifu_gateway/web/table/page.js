// The page at /table?match=ID.

import { html, redraw, sentences } from "../kit.js";

const id = new URLSearchParams(location.search).get("match");
const { token = "", playerId = "" } = JSON.parse(localStorage.getItem("kifu.session") ?? "{}");
const language = navigator.language.startsWith("ja") ? "ja" : "en";
/** @type {(path: string, body?: object) => Promise<any>} */
const ask = async (path, body) => {
  /** @type {Record<string, string>} */
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  if (body) headers["Content-Type"] = "application/json";
  const method = body ? "POST" : "GET";
  return (await fetch(path, { method, headers, body: JSON.stringify(body) })).json();
};

const { game } = await ask(`/v1/matches/${id}`);
const root = html("div", { class: "board", style: { "container-type": "inline-size" } });
const alert = html("p", { role: "alert" });
const story = html("ol");
const style = { "max-width": "56rem", margin: "1rem auto", padding: "0 0.75rem" };
const main = html("main", { class: "table", style }, root, alert, story);
document.documentElement.lang = language;
document.head.append(html("link", { rel: "stylesheet", href: `/games/${game}/board.css` }));
document.body.append(main);

/** @type {import("../contract.js").Entry[]} */
const entries = [];
/** @type {import("../contract.js").BoardScript} */
const script = await import(`/games/${game}/board.js`);
const board = script.mount(root, {
  language,
  async play(move) {
    const answer = await ask(`/v1/matches/${id}/moves`, { commandId: crypto.randomUUID(), move });
    redraw(alert, answer.message);
    if (answer.reason) return { reason: answer.reason, text: answer.message };
    while (Number(main.dataset.version) < answer.version) await new Promise(requestAnimationFrame);
    return null;
  },
});

for (let outcome = null; !outcome; ) {
  const query = `after=${entries.length}&wait=30&language=${language}`;
  entries.push(...(await ask(`/v1/matches/${id}/entries?${query}`)).entries);
  const match = await ask(`/v1/matches/${id}?version=${entries.length}`);
  /** @type {string[]} */
  const ids = match.seats.map((/** @type {{playerId: string}} */ seat) => seat.playerId);
  const players = await Promise.all(ids.map((one) => one && ask(`/v1/players/${one}`)));
  const names = players.map((player) => player.name ?? "");
  const seat = playerId && ids.includes(playerId) ? ids.indexOf(playerId) : null;
  outcome = match.outcome ?? null;
  const playing = seat !== null && !outcome;
  if (match.view) board.update({ ...match, seat, playing, names, entries: [...entries], outcome });
  const lines = entries.flatMap((entry) => sentences(entry, names));
  redraw(
    story,
    lines.map((line) => html("li", {}, line)),
  );
  Object.assign(main.dataset, { version: match.version, status: match.status });
}
