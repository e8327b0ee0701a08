// The load generator. It reads a plan as JSON from its input. It prints "begin" before each window
// of measured time and that window's result after it, and last what it saw of the matches. It
// stops by itself.

import { readFileSync } from "node:fs";
import { PerformanceObserver } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { BoardgameIoTable } from "./clients/boardgame-io.js";
import { ColyseusTable } from "./clients/colyseus.js";
import { KifuTable } from "./clients/kifu.js";
import { AnyGameTable } from "./clients/kifu-any-game.js";
import { KifuSocket } from "./clients/kifu-socket.js";
import { Table } from "./clients/wire.js";

const CLIENTS = {
  kifu: KifuTable,
  "kifu, any game": AnyGameTable,
  "boardgame.io": BoardgameIoTable,
  colyseus: ColyseusTable,
};
const AT_ONCE = 100;

const plan = JSON.parse(readFileSync(0, "utf8"));
let latencies = [];
let counting = false;
let stopped = false;
let matches = 0;
let nextDue = 0;
let ownPause = 0;
/** Matches that were opened beforehand, so that only moves are measured. */
let spares = [];
let endWindow = () => {};

new PerformanceObserver((collections) => {
  for (const { duration } of collections.getEntries()) ownPause = Math.max(ownPause, duration);
}).observe({ entryTypes: ["gc"] });

setTimeout(() => {
  throw new Error("the run did not end in time");
}, (plan.warmUp + plan.windows * plan.seconds + 600) * 1000).unref();

async function open(table) {
  await table.open();
  if (counting) matches += 1;
}

/**
 * The time is taken from when the move was due, so that a stalled server can't hide its stall.
 * Gives the table to go on with.
 */
async function move(table, due) {
  const shown = table.bothShown();
  const sent = table.move();
  await shown;
  if (counting) latencies.push(performance.now() - due);
  await sent;
  if (!table.ended || stopped) return table;
  if (spares.length === 1) endWindow();
  if (spares.length) return spares.pop();
  await open(table);
  return table;
}

async function prepare(count, stagger) {
  const tables = [];
  const fill = async () => {
    while (tables.length < count) {
      const table = new CLIENTS[plan.client]();
      const number = tables.push(table) - 1;
      await table.connect(plan, number);
      await open(table);
      // Matches are then at every stage, and do not all end together.
      const head = Math.floor(((number % 10) * stagger) / 10);
      for (let made = 0; made < head; made++) await move(table, 0);
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, fill));
  return tables;
}

async function flatOut(first) {
  for (let table = first; !stopped; ) table = await move(table, performance.now());
}

async function atFixedRate(tables) {
  const free = [...tables];
  const running = new Set();
  nextDue = performance.now();
  while (!stopped) {
    while (nextDue <= performance.now() && free.length) {
      const table = free.shift();
      const made = move(table, nextDue).then(() => {
        free.push(table);
        running.delete(made);
      });
      running.add(made);
      nextDue += 1000 / plan.rate;
    }
    await sleep(1);
  }
  await Promise.all(running);
}

const percentile = (values, share) =>
  Float64Array.from(values).sort()[Math.floor(values.length * share)];

async function measure() {
  console.log("begin");
  const began = performance.now();
  const cpu = process.cpuUsage();
  [latencies, KifuSocket.refusals, matches, ownPause, counting] = [[], [], 0, 0, true];
  await new Promise((resolve) => {
    endWindow = resolve;
    setTimeout(resolve, plan.seconds * 1000);
  });
  counting = false;
  const { user, system } = process.cpuUsage(cpu);
  return {
    seconds: (performance.now() - began) / 1000,
    moves: latencies.length,
    matches,
    p50: percentile(latencies, 0.5),
    p99: percentile(latencies, 0.99),
    refusals: KifuSocket.refusals.length,
    refusalP50: percentile(KifuSocket.refusals, 0.5),
    ownPause,
    ownCpuSeconds: (user + system) / 1e6,
  };
}

/** With many sockets it takes tens of ms, which in a window would count as the server's latency. */
function collectOwnGarbage() {
  const began = performance.now();
  globalThis.gc();
  nextDue += performance.now() - began;
}

KifuSocket.retries = plan.retries;
const tables = await prepare(plan.tables, plan.stagger ?? 10);
spares = await prepare(plan.spares ?? 0, 0);
const playing = plan.rate ? atFixedRate(tables) : Promise.all(tables.map(flatOut));
for (let window = 0; window < plan.windows; window++) {
  // Between windows, the server's memory is read.
  await sleep((window ? 0 : plan.warmUp - 1) * 1000);
  if (plan.rate) collectOwnGarbage();
  await sleep(1000);
  console.log(JSON.stringify(await measure()));
}
stopped = true;
await playing;
process.stdout.write(`${JSON.stringify(Table.reached)}\n`, () => process.exit());
