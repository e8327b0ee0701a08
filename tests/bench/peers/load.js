// The load generator. It reads a plan as JSON from its input, prints "begin" and "end" around the
// measured time, and then its result as JSON. It stops by itself.

import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { choose } from "./bossa.js";
import { BoardgameIoTable } from "./clients/boardgame-io.js";
import { ColyseusTable } from "./clients/colyseus.js";
import { KifuTable } from "./clients/kifu.js";

const CLIENTS = { kifu: KifuTable, "boardgame.io": BoardgameIoTable, colyseus: ColyseusTable };
const AT_ONCE = 100;

const plan = JSON.parse(readFileSync(0, "utf8"));
const latencies = [];
let counting = false;
let stopped = false;
let matches = 0;

setTimeout(() => {
  throw new Error("the run did not end in time");
}, (plan.warmUp + plan.seconds + 600) * 1000).unref();

async function open(table) {
  await table.open();
  if (counting) matches += 1;
}

/** The time is taken from when the move was due, so that a stalled server can't hide its stall. */
async function move(table, due) {
  const shown = table.bothShown();
  table.send(choose(table.position));
  await shown;
  if (counting) latencies.push(performance.now() - due);
  if (table.ended && !stopped) await open(table);
}

async function prepare() {
  const tables = [];
  const fill = async () => {
    while (tables.length < plan.tables) {
      const table = new CLIENTS[plan.client]();
      const number = tables.push(table) - 1;
      await table.connect(plan, number);
      await open(table);
      // Matches are then at every stage, and do not all end together.
      for (let made = 0; made < number % 10; made++) await move(table, 0);
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, fill));
  return tables;
}

async function flatOut(table) {
  while (!stopped) await move(table, performance.now());
}

async function atFixedRate(tables) {
  const free = [...tables];
  const running = new Set();
  let due = performance.now();
  while (!stopped) {
    while (due <= performance.now() && free.length) {
      const table = free.shift();
      const made = move(table, due).then(() => {
        free.push(table);
        running.delete(made);
      });
      running.add(made);
      due += 1000 / plan.rate;
    }
    await sleep(1);
  }
  await Promise.all(running);
}

const tables = await prepare();
const playing = plan.rate ? atFixedRate(tables) : Promise.all(tables.map(flatOut));
await sleep(plan.warmUp * 1000);
console.log("begin");
const began = performance.now();
const cpu = process.cpuUsage();
counting = true;
await sleep(plan.seconds * 1000);
counting = false;
const seconds = (performance.now() - began) / 1000;
const { user, system } = process.cpuUsage(cpu);
console.log("end");
stopped = true;
await playing;

const sorted = Float64Array.from(latencies).sort();
const result = {
  moves: sorted.length,
  matches,
  seconds,
  p50: sorted[Math.floor(sorted.length * 0.5)],
  p99: sorted[Math.floor(sorted.length * 0.99)],
  ownCpuSeconds: (user + system) / 1e6,
  reached: KifuTable.reached,
};
process.stdout.write(`${JSON.stringify(result)}\n`, () => process.exit());
