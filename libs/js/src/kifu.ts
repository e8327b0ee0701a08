// The client, with a method for each route.

import { Api, type CallOptions, newCommandId, type Options, parsed } from "./api.js";
import { Commitments } from "./commitments.js";
import { type FollowFeedOptions, followFeed } from "./feed.js";
import { Gateways } from "./gateways.js";
import type * as api from "./generated/messages.js";
import { Joining, type JoinOptions } from "./joining.js";
import { Listing } from "./listing.js";
import { Live } from "./live.js";
import { type Keeping, type KeptReceipt, Receipts } from "./receipts.js";
import { deliver, Watch, type WatchCallbacks, type WatchOptions } from "./watch.js";

export interface KifuOptions extends Keeping {
  /** A gateway's address, or those of several of one deployment. By default, the module's origin. */
  url?: string | string[];
  /** A player's token or a server key. With none, the client is a spectator. */
  token?: string;
  /** For how many seconds a call or a watch is tried again after it first fails: 60. */
  patience?: number;
  /** How many seconds without an answer count as a lost connection: 20. */
  timeout?: number;
  /** Called when the server goes out of reach, and when it is back. */
  onConnection?: (connected: boolean) => void;
}

/** One caller's way to a Kifu deployment. Nothing connects until the first call. */
export class Kifu {
  /** Calls and watches that begin from now on use it. `signIn` moves running watches too. */
  token: string;
  readonly #gateways: Gateways;
  readonly #commitments: Commitments;
  readonly #api: Api;
  readonly #receipts: Receipts;
  readonly #joining: Joining;
  readonly #live: Live;

  constructor(options: KifuOptions = {}) {
    const { url, token = "", patience = 60, timeout = 20, onConnection } = options;
    const addresses = [url ?? defaultAddress()].flat().map(String);
    this.token = token;
    this.#gateways = new Gateways({
      addresses,
      token: () => this.token,
      patience,
      timeout,
      onConnection,
    });
    this.#commitments = new Commitments(options.storage);
    this.#live = new Live(this.#gateways);
    this.#api = new Api(this.#gateways, this.#commitments, this.#live);
    this.#receipts = new Receipts(this.#api, this.#commitments, options);
    this.#joining = new Joining(this.#api, this.#commitments, this.#receipts);
  }

  /** Ends every call and watch, with the reason `closed`. */
  close(): void {
    this.#gateways.close();
    this.#live.close();
  }

  /** The server's time in milliseconds, by which deadlines are set. */
  now(): number {
    return Date.now() + this.#gateways.skewMs;
  }

  // Players

  /** Uses another token from now on, such as a fresh one. Watches go on under it. */
  signIn(token: string): void {
    this.token = token;
    this.#live.signInAgain();
  }

  /** Becomes a new guest. Keep the session's token: a guest has no other way back in. */
  async signInAsGuest(name: string, options?: CallOptions): Promise<api.Session> {
    const session = await this.#api.call("CreatePlayer", { ...options, name });
    this.signIn(session.token);
    return session;
  }

  getPlayer(playerId = "me", options?: CallOptions): Promise<api.Player> {
    return this.#api.call("GetPlayer", { ...options, playerId });
  }

  /** Changes a guest's own name. */
  renamePlayer(name: string, options?: CallOptions): Promise<api.Player> {
    return this.#api.call("RenamePlayer", { ...options, playerId: "me", name });
  }

  getPlayerStatistics(
    playerId = "me",
    options?: Options<"GetPlayerStatistics", "playerId">,
  ): Promise<api.PlayerStatistics> {
    return this.#api.call("GetPlayerStatistics", { ...options, playerId });
  }

  /** What each match did to a player's rating, newest first. */
  listRatingChanges(
    game: string,
    playerId = "me",
    options?: Options<"ListRatingChanges", "game" | "playerId"> & { matchId?: string },
  ): Listing<api.RatingChange, api.ListRatingChangesResponse> {
    return new Listing(
      (pageToken = options?.pageToken) =>
        this.#api.call("ListRatingChanges", { ...options, game, playerId, pageToken }),
      (page) => page.changes,
    );
  }

  /** Erases a person: the name goes, and their tokens are void. */
  async deletePlayer(
    playerId: string,
    options?: Options<"DeletePlayer", "playerId">,
  ): Promise<void> {
    await this.#api.call("DeletePlayer", { ...options, playerId });
  }

  // Games

  async listGames(options?: CallOptions): Promise<api.Game[]> {
    return (await this.#api.call("ListGames", { ...options })).games;
  }

  getGame(game: string, options?: CallOptions): Promise<api.Game> {
    return this.#api.call("GetGame", { ...options, game });
  }

  getGameStatistics(game: string, options?: CallOptions): Promise<api.GameStatistics> {
    return this.#api.call("GetGameStatistics", { ...options, game });
  }

  /** A game's rated players, best first. */
  getLeaderboard(
    game: string,
    options?: Options<"GetLeaderboard", "game">,
  ): Listing<api.Standing, api.Leaderboard> {
    return new Listing(
      (pageToken = options?.pageToken) =>
        this.#api.call("GetLeaderboard", { ...options, game, pageToken }),
      (page) => page.standings,
    );
  }

  // Getting a seat

  /** Opens a match with nobody seated. */
  createMatch(game: string, terms?: Options<"CreateMatch", "game">): Promise<api.Match> {
    return this.#api.call("CreateMatch", { ...terms, game });
  }

  /**
   * Takes a seat, or takes it back from a stand-in. It holds a signed receipt of the match's
   * commitment first, and then sends entropy that the operator can't guess: its own, or else yours.
   */
  joinMatch(matchId: string, options: JoinOptions = {}): Promise<api.Match> {
    // Without a token there is nothing to prepare: the server's refusal says what is missing.
    if (!this.token) return this.#api.call("JoinMatch", { matchId });
    return this.#joining.join(matchId, options);
  }

  /** For the match's creator and the host. The level is casual by default. */
  seatBot(
    matchId: string,
    level?: api.Level,
    options?: Options<"SeatBot", "level">,
  ): Promise<api.Match> {
    return this.#api.call("SeatBot", { ...options, matchId, level });
  }

  /** Gives up a seat before the start, or declines one that is reserved. */
  leaveMatch(matchId: string, options?: Options<"LeaveMatch">): Promise<api.Match> {
    return this.#api.call("LeaveMatch", { ...options, matchId });
  }

  /** Opens an ended match's rematch if need be, and joins it unless `openOnly`. */
  rematch(matchId: string, options: Options<"Rematch"> = {}): Promise<api.Match> {
    return this.#joining.rematch(matchId, options);
  }

  /** Waits to be paired, and joins. Aborting the `signal` withdraws the request. */
  findMatch(game: string, terms: Options<"FindMatch", "game"> = {}): Promise<api.Match> {
    return this.#joining.find(game, terms);
  }

  /** Asks to be paired, without waiting. Once the request names a match, join that. */
  requestMatch(game: string, terms?: Options<"FindMatch", "game">): Promise<api.MatchRequest> {
    return this.#api.call("FindMatch", { ...terms, game });
  }

  getMatchRequest(
    requestId: string,
    options?: Options<"PollMatchRequest", "requestId">,
  ): Promise<api.MatchRequest> {
    return this.#api.call("PollMatchRequest", { ...options, requestId });
  }

  /** A request that was already paired stays so. */
  cancelMatchRequest(requestId: string, options?: CallOptions): Promise<api.MatchRequest> {
    return this.#api.call("CancelMatchRequest", { ...options, requestId });
  }

  // Playing

  /** `move` is the game's Move in its JSON shape, such as one of the match's `legalMoves`. */
  async makeMove(
    matchId: string,
    move: api.GameMessage,
    options?: Options<"MakeMove", "move">,
  ): Promise<api.MoveResult> {
    const command = { ...options, commandId: options?.commandId || newCommandId() };
    const wantsReceipt = this.#receipts.areSaved;
    const moved = await this.#api.call("MakeMove", { ...command, matchId, move, wantsReceipt });
    await this.#receipts.afterCommand({ ...moved, matchId }, command);
    return moved;
  }

  /** Gives up after the start. */
  async resignMatch(matchId: string, options?: Options<"ResignMatch">): Promise<api.Match> {
    const command = { ...options, commandId: options?.commandId || newCommandId() };
    const match = await this.#api.call("ResignMatch", { ...command, matchId });
    await this.#receipts.afterCommand(match, command);
    return match;
  }

  /** Offers a draw, or agrees to one. The next move clears all offers. */
  offerDraw(matchId: string, options?: Options<"OfferDraw">): Promise<api.Match> {
    return this.#api.call("OfferDraw", { ...options, matchId });
  }

  /** Asks for a pause. It begins once every person in play has asked, or the host does. */
  pauseMatch(matchId: string, options?: Options<"PauseMatch">): Promise<api.Match> {
    return this.#api.call("PauseMatch", { ...options, matchId });
  }

  /** Ends a pause, or withdraws the request for one. Only the host ends a host's pause. */
  resumeMatch(matchId: string, options?: Options<"ResumeMatch">): Promise<api.Match> {
    return this.#api.call("ResumeMatch", { ...options, matchId });
  }

  /** Has a bot play for an absent person, who takes the seat back by joining. */
  seatStandIn(
    matchId: string,
    seat: number,
    options?: Options<"SeatStandIn", "seat">,
  ): Promise<api.Match> {
    return this.#api.call("SeatStandIn", { ...options, matchId, seat });
  }

  // Reading

  /** Newest first. `player` may be `me`. */
  listMatches(
    filters?: Options<"ListMatches">,
  ): Listing<api.MatchSummary, api.ListMatchesResponse> {
    return new Listing(
      (pageToken = filters?.pageToken) => this.#api.call("ListMatches", { ...filters, pageToken }),
      (page) => page.matches,
    );
  }

  /** As it stands, or as it stood at `version`. Once it has ended, from any `seat`. */
  getMatch(matchId: string, options?: Options<"GetMatch">): Promise<api.Match> {
    return this.#api.call("GetMatch", { ...options, matchId });
  }

  /** The history so far. */
  listEntries(
    matchId: string,
    options?: Options<"ListEntries">,
  ): Listing<api.Entry, api.EntryPage> {
    return new Listing(
      (pageToken = options?.pageToken) =>
        this.#api.call("ListEntries", { ...options, matchId, pageToken }),
      (page) => page.entries,
    );
  }

  /**
   * Follows a match from its first entry, or from `after`, with legal moves, through any outage.
   * Gives the function that stops it.
   */
  watch(matchId: string, options: WatchOptions & WatchCallbacks): () => void;
  /**
   * Follows matches as they are played, for a `for await`. Without `after`, the first update is
   * the match as it stands.
   */
  watch(matchIds: string | string[], options?: WatchOptions): Watch;
  watch(matchIds: string | string[], given: WatchOptions & Partial<WatchCallbacks> = {}) {
    const ids = [matchIds].flat();
    if (given.hash && ids.length !== 1) throw new TypeError("A hash is that of one match.");
    const byCallback = Boolean(given.onUpdate ?? given.onError);
    const options = {
      ...given,
      after: given.after ?? (byCallback ? 0 : undefined),
      legalMoves: given.legalMoves ?? byCallback,
      patience: given.patience ?? (byCallback ? Number.POSITIVE_INFINITY : this.#gateways.patience),
    };
    const needs = { live: this.#live, games: this.#api.games, commitments: this.#commitments };
    const watch = new Watch(needs, options);
    for (const matchId of ids) watch.add(matchId, options);
    return byCallback ? deliver(watch, given as WatchCallbacks) : watch;
  }

  /** A TOML or JSON file's bytes as JSON, or the mistake in it. */
  parseDocument(
    content: Uint8Array,
    options?: Options<"ParseDocument", "content">,
  ): Promise<api.Document> {
    return this.#api.call("ParseDocument", { ...options, content });
  }

  // Proof

  /** A version's signed hash, checked against the `hash` that you saw and the server's keys, and kept. */
  getReceipt(
    matchId: string,
    version: number,
    hash?: string,
    options?: Options<"GetReceipt", "version">,
  ): Promise<api.Receipt> {
    return this.#receipts.take({ matchId, version, hash }, options);
  }

  /** The receipt of entry 1 that this client took before it joined, to save as proof. */
  firstReceipt(matchId: string): api.Receipt | undefined {
    return this.#commitments.get(matchId)?.receipt;
  }

  /** Those that were kept, oldest first. As JSON, they are a file for `kifu verify --receipt`. */
  receipts(matchId: string): KeptReceipt[] {
    return this.#receipts.of(matchId);
  }

  /** The whole signed record of an ended match. */
  async getRecord(matchId: string, options?: Options<"GetRecord">): Promise<api.Record> {
    const record = parsed(await this.getRecordFile(matchId, options)) as api.Record;
    this.#commitments.check(matchId, record);
    return record;
  }

  /** The same, as the file that `kifu verify` reads. It is given even if the commitment has changed. */
  getRecordFile(matchId: string, options?: Options<"GetRecord">): Promise<Uint8Array> {
    return this.#api.file("GetRecord", { ...options, matchId });
  }

  /** The server's own check of an ended match. */
  verifyMatch(matchId: string, options?: Options<"VerifyMatch">): Promise<api.Verification> {
    return this.#api.call("VerifyMatch", { ...options, matchId });
  }

  /** The public keys that sign records and receipts. */
  async listKeys(options?: CallOptions): Promise<api.PublicKey[]> {
    return (await this.#api.call("ListKeys", { ...options })).keys;
  }

  /** The keys that sign checkpoints, as verifier keys of signed-note. */
  async listLedgerKeys(options?: CallOptions): Promise<string[]> {
    return (await this.#api.call("ListKeys", { ...options })).ledgerKeys;
  }

  /** The signed head of a game's ledger. */
  getLedger(game: string, options?: CallOptions): Promise<api.Ledger> {
    return this.#api.call("GetLedger", { ...options, game });
  }

  /** Proof that the ledger only grew between two sizes, by default up to its present one. */
  getConsistency(
    game: string,
    from: number,
    to?: number,
    options?: CallOptions,
  ): Promise<api.ConsistencyProof> {
    return this.#api.call("GetConsistency", { ...options, game, from, to });
  }

  /** Proof that a match's ending, or until then its creation, is in the ledger. */
  getInclusion(matchId: string, options?: Options<"GetInclusion">): Promise<api.Inclusion> {
    return this.#api.call("GetInclusion", { ...options, matchId });
  }

  /** Oldest first. Needs the scope `audit`. */
  listLeaves(
    game: string,
    options?: Options<"ListLeaves", "game">,
  ): Listing<api.Leaf, api.LeafPage> {
    return new Listing(
      (pageToken = options?.pageToken) =>
        this.#api.call("ListLeaves", { ...options, game, pageToken }),
      (page) => page.leaves,
    );
  }

  // A host's back end, with a server key

  /** A token for one of the host's users. This client stays signed in as it was. */
  createToken(
    externalId: string,
    options?: Options<"CreateToken", "externalId">,
  ): Promise<api.Session> {
    return this.#api.call("CreateToken", { ...options, externalId });
  }

  /** One of the host's users, by the host's own id. Needs the scope `support`. */
  findPlayer(externalId: string, options?: CallOptions): Promise<api.Player> {
    return this.#api.call("FindPlayer", { ...options, externalId });
  }

  /** Refuses all their tokens. With `forfeit` they also lose their running matches. */
  suspendPlayer(
    playerId: string,
    options?: Options<"SuspendPlayer", "playerId">,
  ): Promise<api.Player> {
    return this.#api.call("SuspendPlayer", { ...options, playerId });
  }

  /** Ends a suspension. */
  reinstatePlayer(playerId: string, options?: CallOptions): Promise<api.Player> {
    return this.#api.call("ReinstatePlayer", { ...options, playerId });
  }

  /** Ends a match with no result. */
  abortMatch(matchId: string, options?: Options<"AbortMatch">): Promise<api.Match> {
    return this.#api.call("AbortMatch", { ...options, matchId });
  }

  /** Gives a seat up, as if it had resigned. */
  forfeitSeat(
    matchId: string,
    seat: number,
    options?: Options<"ForfeitSeat", "seat">,
  ): Promise<api.Match> {
    return this.#api.call("ForfeitSeat", { ...options, matchId, seat });
  }

  /** Ends a match with these seats as winners, or with none in a draw. */
  adjudicateMatch(
    matchId: string,
    winners: number[],
    options?: Options<"AdjudicateMatch", "winners">,
  ): Promise<api.Match> {
    return this.#api.call("AdjudicateMatch", { ...options, matchId, winners });
  }

  /** Takes an ended match's result back. Its record stays. */
  voidMatch(matchId: string, options?: Options<"VoidMatch">): Promise<api.Voiding> {
    return this.#api.call("VoidMatch", { ...options, matchId });
  }

  /** The notices after `cursor`. If there are none, waits up to `wait` seconds for one. */
  readFeed(cursor = "", options?: Options<"ReadFeed", "cursor">): Promise<api.Feed> {
    return this.#api.call("ReadFeed", { ...options, cursor });
  }

  /**
   * Stretches of the feed as they come, for ever. Store each cursor with its effects. With no
   * cursor and `from: "now"`, the first comes at once, even if empty, so that there is one to store.
   */
  followFeed(cursor = "", options: FollowFeedOptions = {}): AsyncGenerator<api.Feed, never> {
    return followFeed(this.#api, cursor, options);
  }

  /** Only this answer has the secret. A call that may have landed is not tried again. */
  createWebhook(url: string, options?: Options<"CreateWebhook", "url">): Promise<api.Webhook> {
    return this.#api.call("CreateWebhook", { ...options, url });
  }

  async listWebhooks(options?: CallOptions): Promise<api.Webhook[]> {
    return (await this.#api.call("ListWebhooks", { ...options })).webhooks;
  }

  async deleteWebhook(webhookId: string, options?: CallOptions): Promise<void> {
    await this.#api.call("DeleteWebhook", { ...options, webhookId });
  }

  /** Oldest first. */
  listDeliveries(
    webhookId: string,
    options?: Options<"ListDeliveries", "webhookId">,
  ): Listing<api.Delivery, api.ListDeliveriesResponse> {
    return new Listing(
      (pageToken = options?.pageToken) =>
        this.#api.call("ListDeliveries", { ...options, webhookId, pageToken }),
      (page) => page.deliveries,
    );
  }

  resendDelivery(
    webhookId: string,
    deliveryId: string,
    options?: CallOptions,
  ): Promise<api.Delivery> {
    return this.#api.call("ResendDelivery", { ...options, webhookId, deliveryId });
  }

  // Any route in JSON, and short forms

  /** Any route. The fields are a POST's body, or else the query. */
  request(
    method: "GET" | "POST" | "DELETE",
    path: string,
    fields: Record<string, unknown> = {},
    options: CallOptions = {},
  ): Promise<api.GameMessage> {
    return this.#api.request(method, path, fields, options);
  }

  /** A POST with a new command id, so that it acts once however often it has to be sent. */
  command(path: string, fields: Record<string, unknown> = {}): Promise<api.GameMessage> {
    return this.request("POST", path, { commandId: newCommandId(), ...fields });
  }

  /** `createMatch`. */
  create(game: string, terms?: Options<"CreateMatch", "game">): Promise<api.Match> {
    return this.createMatch(game, terms);
  }

  /** `joinMatch`. */
  join(matchId: string, options?: JoinOptions): Promise<api.Match> {
    return this.joinMatch(matchId, options);
  }

  /** Makes a move, and always keeps its receipt, in the background. */
  async move(
    matchId: string,
    move: api.GameMessage,
    expectedVersion?: number,
    commandId?: string,
  ): Promise<api.MoveResult> {
    const request = { matchId, move, expectedVersion, commandId, wantsReceipt: true };
    const { receipt, ...moved } = await this.#api.call("MakeMove", request);
    this.#receipts.takeLater({ ...moved, matchId, receipt });
    return moved;
  }

  /** `getReceipt`. */
  async keepReceipt(matchId: string, version: number): Promise<void> {
    await this.getReceipt(matchId, version);
  }
}

/** The path of a match, or of something under it, for `request` and `command`. */
export function matchPath(matchId: string, rest?: string): string {
  return `/v1/matches/${encodeURIComponent(matchId)}${rest ? `/${rest}` : ""}`;
}

function defaultAddress(): string {
  const served = /^https?:/.test(import.meta.url);
  return served ? new URL(import.meta.url).origin : "http://127.0.0.1:8080";
}
