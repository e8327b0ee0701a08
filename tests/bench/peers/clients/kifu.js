// Bossa on Kifu. A player keeps one socket from match to match.

import { randomUUID } from "node:crypto";
import { EXCHANGE, REDRAW, STACK } from "../bossa.js";
import { KifuSocket, type } from "./kifu-socket.js";
import { Table } from "./wire.js";

const Move = type("kifu_bossa.v1.Move");
const View = type("kifu_bossa.v1.View");
const BITS = { ACTION_REDRAW: REDRAW, ACTION_EXCHANGE: EXCHANGE, ACTION_STACK: STACK };
Object.assign(BITS, { 1: REDRAW, 2: EXCHANGE, 3: STACK });

const tileNumber = ({ white, black }) => white * 10 + black;
const tileMessage = (tile) => ({ white: Math.floor(tile / 10), black: tile % 10 });

const sockets = new Map();

export class KifuTable extends Table {
  terms = { game: "bossa" };
  watch = { view: true };

  /** With fewer than two tokens a table, a player sits at several tables. */
  async connect({ port, tokens, json }, number) {
    this.json = json;
    const signIn = (seat) => {
      const token = tokens[(2 * number + seat) % tokens.length];
      if (!sockets.has(token)) sockets.set(token, KifuSocket.signedIn(port, token, json));
      return sockets.get(token);
    };
    this.players = await Promise.all([0, 1].map(signIn));
  }

  async open() {
    for (const player of this.players) player.watchers.delete(this.matchId);
    const create = { commandId: randomUUID(), ...this.terms };
    const { matchId, commitment } = (await this.players[0].ask({ create })).match;
    this.matchId = matchId;
    for (const [seat, player] of this.players.entries()) {
      const join = { matchId, seat, commitment, commandId: randomUUID(), entropy: randomUUID() };
      this.version = (await player.ask({ join })).match.version;
    }
    const shown = this.bothShown();
    for (const [seat, player] of this.players.entries()) {
      player.watchers.set(matchId, ({ match }) => this.update(match, seat));
      player.ask({ watch: { ...this.watch, matchId, after: this.version } });
    }
    await shown;
  }

  update(match) {
    const view = this.json ? match.view : View.decode(match.view.value);
    Table.reached[this.matchId] = this.version = match.version;
    const position = {
      dice: [view.dice.white, view.dice.black],
      spots: view.spots.map(({ line, number, tiles }) => ({
        line: line === 2 || line === "LINE_BLACK" ? 1 : 0,
        number,
        tiles,
      })),
      hands: view.hands.map((hand) => ({
        tiles: hand.tiles.map(tileNumber),
        actions: hand.actionsLeft.reduce((bits, action) => bits | BITS[action], 0),
      })),
      pileCount: view.pileCount,
      turn: match.toAct[0],
    };
    this.show(position, Boolean(match.outcome));
  }

  send({ kind, line, number, tiles, take }) {
    const laid = tiles.map(tileMessage);
    let fields = { line: line + 1, number, tiles: laid };
    if (kind === "redraw") fields = { tile: laid[0] };
    if (kind === "exchange") fields = { give: laid[0], take: tileMessage(take) };
    const move = this.json ? { [kind]: fields } : { value: Move.encode({ [kind]: fields }).finish() };
    this.players[this.position.turn].ask({
      move: { matchId: this.matchId, commandId: randomUUID(), expectedVersion: this.version, move },
    });
  }
}
