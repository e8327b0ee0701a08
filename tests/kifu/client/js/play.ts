// Plays a match of each game against bots. Every match waits in mid-play for the server to go away.

import { Kifu, KifuError, type Match, type Outcome } from "@kifu/client";

declare const process: { argv: string[] };

let noteOutage = () => {};
const outage = new Promise<void>((resolve) => {
  noteOutage = resolve;
});
const kifu = new Kifu({
  url: process.argv[2],
  patience: 200,
  onConnection: (connected) => connected || noteOutage(),
});

let state = 1;
function pick<T>(items: T[]): T {
  state = (state * 48271) % 2147483647;
  return items[state % items.length];
}

async function play({ matchId, seats }: Match) {
  await kifu.joinMatch(matchId);
  for (const _ of seats.slice(1)) await kifu.seatBot(matchId, "LEVEL_RANDOM");
  const seen: string[] = [];
  const moved: string[] = [];
  let outcome: Outcome | undefined;
  for await (const { match, version, hash } of kifu.watch(matchId, {
    after: 0,
    legalMoves: true,
  })) {
    seen.push(hash);
    outcome = match?.outcome;
    if (!match?.legalMoves.length) continue;
    if (moved.length === 1) {
      console.log(JSON.stringify({ waiting: match.game }));
      await outage;
    }
    try {
      const move = pick(match.legalMoves);
      moved.push((await kifu.makeMove(matchId, move, { expectedVersion: version })).hash);
    } catch (error) {
      const late =
        error instanceof KifuError && ["stale_version", "match_over"].includes(error.reason);
      if (!late) throw error;
    }
  }
  return { matchId, seen, moved, outcome };
}

await kifu.signInAsGuest("Aki");
const games = await kifu.listGames();
const played = games.map(async ({ id }) => play(await kifu.createMatch(id)));
console.log(JSON.stringify({ played: await Promise.all(played) }));

export function mistakesThatTheTypesCatch(match: Match) {
  // @ts-expect-error No such field.
  kifu.createMatch("bossa", { clock: { minutes: 3 } });
  // @ts-expect-error No such level.
  kifu.seatBot(match.matchId, "strong");
  // @ts-expect-error A running match has none.
  return match.outcome.winners;
}
