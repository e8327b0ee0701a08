// node boardgame-io.js PORT [FOLDER]: in memory, or with its file store in FOLDER.

import { createRequire } from "node:module";
import { deal, play } from "../bossa.js";

const require = createRequire(import.meta.url);
const { INVALID_MOVE, PlayerView } = require("boardgame.io/core");
const { FlatFile, Origins, Server } = require("boardgame.io/server");

const chance = (random) => (bound) => random.Die(bound) - 1;
const emptySpot = () => ({ tiles: [], height: 0 });

const bossa = {
  name: "bossa",
  minPlayers: 2,
  maxPlayers: 2,
  disableUndo: true,
  playerView: PlayerView.STRIP_SECRETS,
  setup({ random }) {
    const hands = [{ tiles: [] }, { tiles: [] }];
    const G = { dice: [], spots: [], hands, discards: [], covered: [], reason: "" };
    G.secret = deal(G, chance(random));
    return G;
  },
  turn: {
    minMoves: 1,
    maxMoves: 1,
    order: { first: ({ G }) => G.turn, next: ({ G }) => G.turn },
  },
  moves: {
    play: {
      client: false,
      move: ({ G, random }, move) =>
        play(G, G.secret, move, chance(random), emptySpot) ? undefined : INVALID_MOVE,
    },
  },
  endIf: ({ G }) => (G.reason ? { winner: G.winner, reason: G.reason } : undefined),
};

const [port, dir] = process.argv.slice(2);
const server = Server({
  games: [bossa],
  origins: [Origins.LOCALHOST],
  db: dir ? new FlatFile({ dir, logging: false }) : undefined,
});
// It has no setting for the address, and would listen on every one.
const listen = server.app.listen.bind(server.app);
server.app.listen = (number, ready) => listen(number, "127.0.0.1", ready);
await server.run(Number(port), () => console.log("ready"));
