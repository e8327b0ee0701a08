// Follows the feed from a saved cursor, or from now, and prints each stretch.

import { Kifu } from "@kifu/client";

declare const process: { argv: string[] };

const [url, token, saved] = process.argv.slice(2);
const options = { from: "now", types: ["entry.appended"], game: "kakomist", pageSize: 2 };
for await (const { notices, cursor } of new Kifu({ url, token }).followFeed(saved, options)) {
  const entries = notices.map(({ data }) => [data.matchId, data.entry?.version]);
  console.log(JSON.stringify({ cursor, entries }));
}
