// Its matchmaker's routes, and its binary frames. A room needs sockets of its own.

import { pack } from "@colyseus/msgpackr";
import { Decoder } from "@colyseus/schema";
import { Position } from "../colyseus-state.js";
import { connect, post, Table } from "./wire.js";

const [JOIN, ERROR, DATA, STATE, PATCH] = [10, 11, 13, 14, 15];
/** The entries of the deal and the two joins. */
const BEFORE_MOVES = 3;
const PLAY = Buffer.concat([Buffer.of(DATA), pack("play")]);

export class ColyseusTable extends Table {
  sockets = [];

  async connect({ port }) {
    this.port = port;
  }

  async open() {
    for (const socket of this.sockets) socket.close();
    const shown = this.bothShown();
    const first = await post(this.port, "/matchmake/create/bossa", {});
    this.sockets = [await this.#enter(first)];
    const second = await post(this.port, `/matchmake/joinById/${first.room.roomId}`, {});
    this.sockets.push(await this.#enter(second));
    await shown;
  }

  #enter({ room, sessionId }) {
    const decoder = new Decoder(new Position());
    const path = `/${room.processId}/${room.roomId}?sessionId=${sessionId}`;
    return new Promise((resolve) => {
      connect(this.port, path, (data, socket) => {
        if (data[0] === ERROR) throw new Error(data.toString());
        if (data[0] === JOIN) {
          socket.send(Buffer.of(JOIN));
          resolve(socket);
        } else if (data[0] === STATE || data[0] === PATCH) {
          decoder.decode(data, { offset: 1 });
          Table.reached[room.roomId] = BEFORE_MOVES + decoder.state.moves;
          this.show(decoder.state, Boolean(decoder.state.reason));
        }
      });
    });
  }

  send(move) {
    this.sockets[this.position.turn].send(Buffer.concat([PLAY, pack(move)]));
  }
}
