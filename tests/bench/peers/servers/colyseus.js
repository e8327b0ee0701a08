// node colyseus.js PORT

import { Room, Server } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { deal, play } from "../bossa.js";
import { Hand, Position, Spot } from "../colyseus-state.js";

const below = (bound) => Math.floor(Math.random() * bound);

class Bossa extends Room {
  maxClients = 2;

  onCreate() {
    // A turn-based room sends each patch at once, rather than at the next of twenty ticks a second.
    this.patchRate = null;
    const position = new Position();
    position.hands.push(new Hand(), new Hand());
    position.moves = 0;
    const unseen = deal(position, below);
    this.state = position;
    this.broadcastPatch();
    this.onMessage("play", (client, move) => {
      const toMove = client === this.clients[position.turn];
      if (toMove && play(position, unseen, move, below, () => new Spot())) {
        position.moves += 1;
        this.broadcastPatch();
      } else {
        client.error(400, "illegal move");
      }
    });
  }
}

const server = new Server({ transport: new WebSocketTransport(), greet: false });
server.define("bossa", Bossa);
await server.listen(Number(process.argv[2]), "127.0.0.1");
console.log("ready");
