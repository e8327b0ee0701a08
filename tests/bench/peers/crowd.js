// Plays one KAKOMIST match after another before a crowd. It reads a plan as JSON from its input,
// prints "ready" once all are watching, and then the number of updates that they got.

import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { KifuSocket } from "./clients/kifu-socket.js";

const { port, tokens, spectators, rate, seconds } = JSON.parse(readFileSync(0, "utf8"));
const players = await Promise.all(tokens.map((token) => KifuSocket.signedIn(port, token)));
const crowd = [];
while (crowd.length < spectators) crowd.push(await KifuSocket.signedIn(port, ""));

let updates = 0;
let next;

async function open() {
  const create = { commandId: randomUUID(), game: "kakomist" };
  const { matchId } = (await players[0].ask({ create })).match;
  for (const player of players) {
    await player.ask({ join: { matchId, commandId: randomUUID() } });
    player.watchers.set(matchId, ({ match }) => {
      if (match.outcome) next = open;
      const move = { matchId, commandId: randomUUID(), move: match.legalMoves[0] };
      if (move.move) next = () => player.ask({ move });
    });
    await player.ask({ watch: { matchId, legalMoves: true } });
  }
  for (const spectator of crowd) {
    spectator.watchers.set(matchId, ({ entry }) => {
      if (entry) updates += 1;
    });
    await spectator.ask({ watch: { matchId, view: true } });
  }
}

await open();
console.log("ready");
let moves = 0;
for (const end = performance.now() + seconds * 1000; performance.now() < end; ) {
  const step = next;
  next = undefined;
  if (step && step !== open) moves += 1;
  await Promise.all([step?.(), sleep(1000 / rate)]);
}
process.stdout.write(`${JSON.stringify({ moves, updates })}\n`, () => process.exit());
