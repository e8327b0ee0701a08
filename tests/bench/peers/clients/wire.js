// What every client of the load generator is built on. None uses its system's own SDK.

import http from "node:http";
import WebSocket from "ws";

const HOST = "127.0.0.1";
const agent = new http.Agent({ keepAlive: true });

export function post(port, path, body) {
  return new Promise((resolve, reject) => {
    const headers = { "Content-Type": "application/json" };
    const request = http.request({ host: HOST, port, path, method: "POST", agent, headers });
    // A server may close an idle connection just as it is used again.
    const failed = (error) =>
      request.reusedSocket ? resolve(post(port, path, body)) : reject(error);
    request.on("error", failed).on("response", (response) => {
      let text = "";
      response.on("data", (chunk) => {
        text += chunk;
      });
      response.on("end", () =>
        response.statusCode === 200 ? resolve(JSON.parse(text)) : reject(new Error(text)),
      );
    });
    request.end(JSON.stringify(body));
  });
}

export function connect(port, path, onMessage) {
  const options = { perMessageDeflate: false, skipUTF8Validation: true };
  const socket = new WebSocket(`ws://${HOST}:${port}${path}`, options);
  socket.on("message", (data) => onMessage(data, socket));
  return new Promise((resolve, reject) => {
    socket.on("open", () => resolve(socket)).on("error", reject);
  });
}

/** Two players at one match after another. A move counts once both can draw the new position. */
export class Table {
  position;
  ended = false;
  #missing = 0;
  #arrived;

  /** Resolves once each player has been shown a position. */
  bothShown() {
    this.#missing = 2;
    return new Promise((resolve) => {
      this.#arrived = resolve;
    });
  }

  show(position, ended) {
    this.position = position;
    this.ended = ended;
    if (--this.#missing === 0) this.#arrived();
  }
}
