// Lets the tests call the JavaScript SDK: each line in is a call, and each line out its result.

import { createInterface } from "node:readline";
import { Kifu, KifuError, verifyWebhook } from "@kifu/client";

const objects = [
  {
    connect({ receipts, ...options }) {
      const saved = [];
      const onReceipt = receipts ? (receipt) => saved.push(receipt) : undefined;
      return Object.assign(new Kifu({ ...options, onReceipt }), { saved: () => saved });
    },
    verifyWebhook,
  },
];

async function answer({ target, method, args }) {
  if (method === "findMatch" && args[1]?.timeout) {
    const { timeout, ...terms } = args[1];
    args[1] = { ...terms, signal: AbortSignal.timeout(timeout * 1000) };
  }
  if (method === "parseDocument") args[0] = Buffer.from(args[0], "base64");
  const given = objects[target][method](...args);
  if (given instanceof Kifu) return { object: objects.push(given) - 1 };
  const items = given?.[Symbol.asyncIterator]?.();
  if (items) return { object: objects.push(items) - 1 };
  const result = (await given) ?? null;
  return { result: result instanceof Uint8Array ? Buffer.from(result).toString() : result };
}

for await (const line of createInterface({ input: process.stdin })) {
  const reply = await answer(JSON.parse(line)).catch((error) =>
    error instanceof KifuError
      ? { error: { ...error, message: error.message } }
      : { fault: error.name, stack: error.stack },
  );
  console.log(JSON.stringify(reply));
}
