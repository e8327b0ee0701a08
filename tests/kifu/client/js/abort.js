// Aborts a watch that has callbacks, and lets another end by itself, under one signal each.

import { getEventListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Kifu } from "@kifu/client";

const [url, running, ended] = process.argv.slice(2);
const kifu = new Kifu({ url });

const { signal } = new AbortController();
for await (const _ of kifu.watch(ended, { after: 0, signal }));
const listeners = getEventListeners(signal, "abort").length;

const stopping = new AbortController();
await new Promise((onUpdate) => kifu.watch(running, { onUpdate, signal: stopping.signal }));
stopping.abort();
await sleep(10);
kifu.close();
console.log(JSON.stringify({ listeners }));
