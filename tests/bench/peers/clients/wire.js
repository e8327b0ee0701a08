// What every client of the load generator is built on. None uses its system's own SDK.

import http from "node:http";
import WebSocket from "ws";
import { choose } from "../bossa.js";

const HOST = "127.0.0.1";
const agent = new http.Agent({ keepAlive: true });

/** A POST if there is a body, and otherwise a GET. Gives the answer's bytes. */
export function request(port, path, headers, body) {
  return new Promise((resolve, reject) => {
    const method = body ? "POST" : "GET";
    const sent = http.request({ host: HOST, port, path, method, agent, headers });
    // A server may close an idle connection just as it is used again.
    const failed = (error) =>
      sent.reusedSocket ? resolve(request(port, path, headers, body)) : reject(error);
    sent.on("error", failed).on("response", (response) => {
      const chunks = [];
      response.on("data", (chunk) => chunks.push(chunk));
      response.on("end", () => {
        const bytes = Buffer.concat(chunks);
        if (response.statusCode === 200) resolve(bytes);
        else reject(new Error(`${path}: ${response.statusCode} ${bytes}`));
      });
    });
    sent.end(body);
  });
}

export async function post(port, path, body) {
  const headers = { "Content-Type": "application/json" };
  return JSON.parse(await request(port, path, headers, JSON.stringify(body)));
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
  /** For a server that keeps a log: how many entries of each match the players were shown. */
  static reached = {};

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

  move() {
    this.send(choose(this.position));
  }

  show(position, ended) {
    this.position = position;
    this.ended = ended;
    if (--this.#missing === 0) this.#arrived();
  }
}
