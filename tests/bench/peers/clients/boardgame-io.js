// Its lobby's routes, and Socket.IO's text frames. A player keeps one socket from match to match.

import { connect, post, Table } from "./wire.js";

const EVENT = "42/bossa,";

export class BoardgameIoTable extends Table {
  async connect({ port }) {
    this.port = port;
    this.sockets = await Promise.all([0, 1].map(() => this.#socket()));
  }

  #socket() {
    return new Promise((resolve) => {
      connect(this.port, "/socket.io/?EIO=4&transport=websocket", (data, socket) => {
        const text = data.toString();
        if (text.startsWith(EVENT)) this.#event(...JSON.parse(text.slice(EVENT.length)));
        else if (text.startsWith("40")) resolve(socket);
        else if (text.startsWith("0")) socket.send("40/bossa,");
        else if (text === "2") socket.send("3");
      });
    });
  }

  #event(name, matchId, payload) {
    const state = name === "sync" ? payload.state : name === "update" && payload;
    if (state && matchId === this.matchId) {
      if (name === "update" && state._stateID !== this.expected) throw new Error("move refused");
      this.stateId = state._stateID;
      this.show(state.G, Boolean(state.ctx.gameover));
    }
  }

  #emit(seat, ...event) {
    this.sockets[seat].send(EVENT + JSON.stringify(event));
  }

  async open() {
    this.matchId = (await post(this.port, "/games/bossa/create", { numPlayers: 2 })).matchID;
    this.credentials = [];
    for (const playerID of ["0", "1"]) {
      const body = { playerID, playerName: playerID };
      const joined = await post(this.port, `/games/bossa/${this.matchId}/join`, body);
      this.credentials.push(joined.playerCredentials);
    }
    const shown = this.bothShown();
    for (const seat of [0, 1]) {
      this.#emit(seat, "sync", this.matchId, String(seat), this.credentials[seat], 2);
    }
    await shown;
  }

  send(move) {
    const seat = this.position.turn;
    const playerID = String(seat);
    const payload = { type: "play", args: [move], playerID, credentials: this.credentials[seat] };
    this.expected = this.stateId + 1;
    this.#emit(seat, "update", { type: "MAKE_MOVE", payload }, this.stateId, this.matchId, playerID);
  }
}
