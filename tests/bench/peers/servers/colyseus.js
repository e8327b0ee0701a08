// node colyseus.js PORT [FOLDER]
// With a folder, each deal, join and move is on disk there before any player is told of it.

import { Room, Server } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { deal, play } from "../bossa.js";
import { Hand, Position, Spot } from "../colyseus-state.js";
import { History } from "./history.js";

const [port, folder] = process.argv.slice(2);
const history = folder && (await History.open(`${folder}/history.db`));

class Bossa extends Room {
  maxClients = 2;
  #drawn = [];
  #storing = false;

  #below = (bound) => {
    const number = Math.floor(Math.random() * bound);
    if (history) this.#drawn.push(number);
    return number;
  };

  /** With what chance gave, so that the match can be replayed. */
  async #store(entry) {
    this.#storing = true;
    await history.append(this.roomId, { ...entry, drawn: this.#drawn.splice(0), time: Date.now() });
    this.#storing = false;
  }

  async onCreate() {
    // A turn-based room sends each patch at once, rather than at the next of twenty ticks a second.
    this.patchRate = null;
    const position = new Position();
    position.hands.push(new Hand(), new Hand());
    position.moves = 0;
    const unseen = deal(position, this.#below);
    if (history) await this.#store({});
    this.state = position;
    this.broadcastPatch();
    this.onMessage("play", async (client, move) => {
      const toMove = client === this.clients[position.turn] && !this.#storing;
      if (toMove && play(position, unseen, move, this.#below, () => new Spot())) {
        position.moves += 1;
        if (history) await this.#store({ move });
        this.broadcastPatch();
      } else {
        client.error(400, "illegal move");
      }
    });
  }

  async onJoin({ sessionId }) {
    if (history) await this.#store({ joined: sessionId });
  }
}

const server = new Server({ transport: new WebSocketTransport(), greet: false });
server.define("bossa", Bossa);
await server.listen(Number(port), "127.0.0.1");
console.log("ready");
