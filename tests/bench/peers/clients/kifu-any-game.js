// Any game on Kifu, played by picking among the legal moves. The plan's `habits` say how a player
// watches and moves, in the form that observe-web-app.js prints.

import { randomUUID } from "node:crypto";
import { KifuTable } from "./kifu.js";
import { type } from "./kifu-socket.js";
import { request } from "./wire.js";

const MakeMove = type("kifu.v1.MakeMoveRequest");

const pick = (items) => items[Math.floor(Math.random() * items.length)];

export class AnyGameTable extends KifuTable {
  #seen = [];

  async connect(plan, number) {
    await super.connect(plan, number);
    this.port = plan.port;
    this.habits = plan.habits;
    this.terms = plan.terms;
    this.watch = plan.habits.watch;
  }

  update(match, seat) {
    this.#seen[seat] = match;
    this.version = match.version;
    this.show(undefined, Boolean(match.outcome));
  }

  async move() {
    const { habits, matchId, version } = this;
    const seat = pick(this.#seen[0].toAct);
    const player = this.players[seat];
    const move = {
      ...habits.move,
      matchId,
      commandId: randomUUID(),
      expectedVersion: version,
      move: pick(this.#seen[seat].legalMoves),
    };
    const call = ({ path, accept }, body) => {
      const target = path.replace("{matchId}", matchId).replace("{version}", version + 1);
      const headers = { Accept: accept, Authorization: `Bearer ${player.token}` };
      if (body) headers["Content-Type"] = accept;
      return request(this.port, target, headers, body);
    };
    await (habits.post ? call(habits.post, MakeMove.encode(move).finish()) : player.ask({ move }));
    for (const get of habits.gets) await call(get);
  }
}
