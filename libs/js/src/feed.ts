// Following the feed from a saved cursor.

import type { Api, Options } from "./api.js";
import type { Feed } from "./generated/messages.js";

const POLL_SECONDS = 20;

export type FollowFeedOptions = Options<"ReadFeed", "cursor" | "wait">;

export async function* followFeed(
  api: Api,
  saved: string,
  { from, ...options }: FollowFeedOptions,
): AsyncGenerator<Feed, never> {
  let cursor = saved;
  if (from && !cursor) {
    const feed = await api.call("ReadFeed", { ...options, from });
    cursor = feed.cursor;
    yield feed;
  }
  for (;;) {
    const feed = await api.call("ReadFeed", { ...options, cursor, wait: POLL_SECONDS });
    cursor = feed.cursor;
    if (feed.notices.length > 0) yield feed;
  }
}
