// The entry point for Node.js, which before version 22 has no WebSocket of its own.

// @ts-expect-error It is used only as the standard WebSocket, whose types are at hand.
import NodeWebSocket from "ws";
import { platform } from "./connection.js";

platform.WebSocket = NodeWebSocket;

export * from "./index.js";
