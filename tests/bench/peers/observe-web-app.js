// Runs the web app's own table and SDK for a move, and prints what they sent, for the load generator
// to repeat. The SDK itself checks signatures, and so is too slow to load a server. It reads a plan
// as JSON from its input.

import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import WebSocket from "ws";
import { type } from "./clients/kifu-socket.js";

const WEB = new URL("../../../services/kifu_gateway/web/", import.meta.url);
const SETTLE_MS = 2000;

const { port, tokens } = JSON.parse(readFileSync(0, "utf8"));
const { fetch } = globalThis;
let frames = [];
let requests = [];

setTimeout(() => {
  throw new Error("the web app made no move in time");
}, 60_000);

const read = (name, bytes) => type(name).toObject(type(name).decode(bytes));

const NOTHING = { [Symbol.iterator]: () => [].values(), [Symbol.toPrimitive]: () => "" };
/** Stands for a page that nobody looks at: any use of it does nothing. */
const blank = new Proxy(() => {}, {
  get: (_, key) => NOTHING[key] ?? blank,
  set: () => true,
  apply: () => blank,
});

const browser = {
  location: new URL(`http://127.0.0.1:${port}/`),
  navigator: { languages: ["en"] },
  document: blank,
  addEventListener: blank,
  Node: class {},
  matchMedia: blank,
  fetch(url, { method, headers, body, ...rest }) {
    requests.push({ method, path: new URL(url).pathname, accept: headers.get("Accept"), body });
    return fetch(url, { method, headers, body, ...rest });
  },
  WebSocket: class extends WebSocket {
    send(bytes) {
      frames.push(read("kifu.v1.LiveRequest", bytes));
      super.send(bytes);
    }
  },
};
for (const [name, value] of Object.entries(browser)) {
  Object.defineProperty(globalThis, name, { value });
}

const { Kifu } = await import(new URL("client.js", WEB));
const { Sitting } = await import(new URL("table/sitting.js", WEB));

const storage = { getItem: () => null, setItem() {} };
const clients = tokens.map((token) => new Kifu({ url: location.origin, token, storage }));
const { matchId } = await clients[0].create("bossa");
const sittings = [];
for (const client of clients) {
  sittings.push(new Sitting(client, await client.getPlayer(), await client.join(matchId)));
  sittings.at(-1).follow();
}
const mover = () => sittings.find(({ match }) => match.legalMoves.length > 0);
while (!mover()) await sleep(10);
await sleep(SETTLE_MS);
const { watch } = frames.find((frame) => frame.watch);

[frames, requests] = [[], []];
const sitting = mover();
await sitting.play(sitting.match.legalMoves[0]);
await sleep(SETTLE_MS);

const posted = requests[0]?.method === "POST" ? requests.shift() : undefined;
const move = posted ? read("kifu.v1.MakeMoveRequest", posted.body) : frames.shift().move;
const others = [...frames.filter(({ ping }) => !ping), ...requests.filter(({ body }) => body)];
if (others.length) throw new Error(`The generator can't repeat ${JSON.stringify(others)}`);

for (const own of ["matchId", "after", "hash"]) delete watch[own];
for (const own of ["matchId", "commandId", "expectedVersion", "move"]) delete move[own];
const general = ({ path, accept }) => ({
  path: path.replace(matchId, "{matchId}").replace(/\/\d+$/, "/{version}"),
  accept,
});
const habits = { watch, move, post: posted && general(posted), gets: requests.map(general) };
process.stdout.write(`${JSON.stringify(habits)}\n`, () => process.exit());
