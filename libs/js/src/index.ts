// Kifu's client for Node.js and browsers. docs/integrate/client.md is its manual.

export type { CallOptions, Options } from "./api.js";
export { KifuError } from "./errors.js";
export type { FollowFeedOptions } from "./feed.js";
export type * from "./generated/messages.js";
export { Kifu, type KifuOptions, matchPath } from "./kifu.js";
export type { Listing } from "./listing.js";
export type { KeptReceipt } from "./receipts.js";
export type { KeyValueStorage } from "./storage.js";
export type { Watch, WatchCallbacks, WatchOptions, WatchStart, WatchUpdate } from "./watch.js";
export { verifyWebhook } from "./webhooks.js";
