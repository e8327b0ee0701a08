// Generated from proto/kifu/v1 by `make generate`. Do not edit.

/** One of a game's own messages: a plain object, whose fields the game decides. */
export type GameMessage = any;

/** Names a match. */
export interface AbortMatchRequest {
  matchId?: string;
  commandId?: string;
}

/** Who gave a command. */
export interface Actor {
  role: Role;
  /** A player's id, a server key's id, or a bot's seat number. Empty for the system. */
  id: string;
}

/** The host's decision. */
export interface AdjudicateMatchRequest {
  matchId?: string;
  commandId?: string;
  /** None is a draw. */
  winners?: readonly (number)[];
  /** Why. It is part of the match's history for ever. */
  note?: string;
}

/** The seats that may see something. */
export interface Audience {
  seats: number[];
}

/** What is left in a seat's bank. */
export interface BankSet {
  seat: number;
  bankMs: number;
  recent: BankSetSpent[];
}

/** A recent turn, for which an outage that is found afterwards is still made good. */
export interface BankSetSpent {
  fromMs: string;
  toMs: string;
  /** The part of it that the bank could not pay for. */
  unpaidMs: string;
}

/** Names a request. */
export interface CancelMatchRequestRequest {
  requestId?: string;
}

/** A match's time control. */
export interface Clock {
  /** How long a seat has for each move. 0 means no clock. */
  moveSeconds: number;
  /** A Fischer clock: how long each seat has in all, and what it gains with each move. */
  bankSeconds: number;
  incrementSeconds: number;
}

/** A seat got back time that an outage had taken. */
export interface ClockExtended {
  seat: number;
  milliseconds: number;
}

/** The server's clock is this far behind the entry before. No time has passed for any seat. */
export interface ClockSteppedBack {
  milliseconds: string;
}

/** Shows that a ledger of one size is the beginning of a ledger of another. */
export interface ConsistencyProof {
  /** In hex, as in RFC 6962. */
  hashes: string[];
}

/** Describes a match. */
export interface CreateMatchRequest {
  commandId?: string;
  game?: string;
  /** 0 takes the game's default. */
  seatCount?: number;
  /** The game's Options. */
  options?: GameMessage;
  clock?: Partial<Clock>;
  /** Only rated matches between people count towards ratings. */
  rated?: boolean;
  /** A private match is hidden from all who have neither a seat nor its invite code. */
  private?: boolean;
  /** For a server key only. Neither enters the log as such. */
  reserved?: readonly (Partial<ReservedSeat>)[];
  reference?: string;
  /** Play begins when every seat is taken and this time has come. */
  startsAt?: string | Date;
  /** If a seat is still free then, those with a reserved seat who came win, or else it expires. */
  joinBy?: string | Date;
  /** For a server key only: the ratings that the match counts for, such as a season's. */
  ladder?: string;
  noRematch?: boolean;
}

/** Describes a guest. */
export interface CreatePlayerRequest {
  name?: string;
}

/** Names one of the host's users, who becomes a player on first mention. */
export interface CreateTokenRequest {
  externalId?: string;
  /** If given, replaces the player's name. */
  name?: string;
}

/** Describes a webhook. */
export interface CreateWebhookRequest {
  /** An http or https address. */
  url?: string;
  /** By default match.started, turn.began and match.ended. */
  types?: readonly (string)[];
  /** Only this game's notices. */
  game?: string;
}

/** Names a player. */
export interface DeletePlayerRequest {
  playerId?: string;
  /** Also forfeits their running matches of lifecycle 2. */
  forfeit?: boolean;
}

/** Names a webhook. */
export interface DeleteWebhookRequest {
  webhookId?: string;
}

/** One notice on its way to one webhook. */
export interface Delivery {
  deliveryId: string;
  noticeId: string;
  type: string;
  matchId: string;
  state: DeliveryState;
  attempts: number;
  lastError: string;
  nextAttemptAt?: string;
}

/** How far it has come. */
export type DeliveryState = "STATE_PENDING" | "STATE_DELIVERED" | "STATE_FAILED";

/** What a file holds, or what is wrong with it. */
export interface Document {
  /** The text of a JSON object. Empty if there is a mistake. */
  json: string;
  mistake?: DocumentMistake;
}

/** Why a file can't be parsed. */
export interface DocumentMistake {
  /** `empty`, `too_large`, `not_text`, `not_json`, `not_toml`, `too_deep`, `repeated_key`, or `no_json_form` for a date, a time, or a number that JSON lacks. */
  reason: string;
  /** The cause and the hint in English, as a clause. */
  message: string;
  /** From 1, or 0 if the mistake has no place. */
  line: number;
  column: number;
  /** What seems to have slipped into that line: `code_fence`, `comment`, `lookalike`, or nothing. */
  hint: string;
}

/** An answer with nothing to tell. */
export interface Done {
}

/** A seat offered a draw, or agreed to one. The next move clears all offers. */
export interface DrawOffered {
  seat: number;
}

/** What a joining player added to the seed. */
export interface EntropyAdded {
  seat: number;
  entropy: string;
}

/** One accepted command and what it caused. */
export interface Entry {
  version: number;
  hash: string;
  time: string;
  /** The seat that the command concerns, if any. */
  seat?: number;
  actor: Actor;
  /** The name of a field of Command, such as join, move or time_out. */
  command: string;
  /** Shown only to the one who chose it, and not on the live socket. */
  commandId: string;
  /** The game's Move, if the caller may see it. */
  move?: GameMessage;
  /** Those that the caller may see, in order: each is the game's Event or a LifecycleEvent. */
  events: GameMessage[];
  /** The seats that the match is waiting for after this entry. */
  toAct: number[];
  /** The events in words, if a language was asked for. */
  sentences: Sentence[];
}

/** A stretch of a match's history. */
export interface EntryPage {
  entries: Entry[];
  /** Empty when there is no later entry yet. */
  nextPageToken: string;
}

/** A stretch of the feed. */
export interface Feed {
  notices: Notice[];
  /** Where to go on from. There always is one. */
  cursor: string;
}

/** Describes the game wanted. Only requests that agree in all of this are paired. */
export interface FindMatchRequest {
  commandId?: string;
  game?: string;
  /** By default two, or the nearest that the game allows. */
  seatCount?: number;
  clock?: Partial<Clock>;
  /** True by default. */
  rated?: boolean;
}

/** Names one of the host's users. */
export interface FindPlayerRequest {
  externalId?: string;
}

/** Names the seat to give up. */
export interface ForfeitSeatRequest {
  matchId?: string;
  commandId?: string;
  seat?: number;
  /** Why. It is part of the match's history for ever. */
  note?: string;
}

/** A game that can be played here. */
export interface Game {
  id: string;
  /** In English. */
  title: string;
  minSeats: number;
  maxSeats: number;
  /** The version that new matches get. */
  rulesVersion: number;
  titles?: Text;
  summary?: Text;
  howToPlay?: Text;
  credit?: Text;
  /** The rules that refusals name and the reasons of outcomes, explained. */
  reasons: { [key: string]: Text };
  /** The levels for which the game has a bot. Another level gets the next one down. */
  levels: Level[];
  /** Files served under /games/{id}/, such as board.js and cover.svg. */
  assets: string[];
  /** Left out of the list of games. */
  schema?: GameSchema;
  /** Whether play goes on without a person, whose seat a bot then takes over. */
  standIns: boolean;
  /** Whether the players may agree on a draw. */
  agreedDraws: boolean;
}

/** A game's messages, for those who don't have it installed. */
export interface GameSchema {
  /** An encoded google.protobuf.FileDescriptorSet, each file after those that it imports. */
  files: string;
  /** The full names of its four messages. */
  options: string;
  move: string;
  event: string;
  view: string;
}

/** Totals over all of one game's matches. */
export interface GameStatistics {
  game: string;
  open: number;
  playing: number;
  ended: number;
  /** Ended matches by their outcome's reason. */
  reasons: { [key: string]: number };
  /** Wins by seat. */
  seatWins: number[];
  /** The mean length of an ended match. */
  meanEntries: number;
}

/** Names two sizes of a game's ledger. */
export interface GetConsistencyRequest {
  game?: string;
  /** The smaller size. */
  from?: number;
  /** By default the present size. */
  to?: number;
}

/** Names a game. */
export interface GetGameRequest {
  game?: string;
}

/** Names a game. */
export interface GetGameStatisticsRequest {
  game?: string;
}

/** Names a match. */
export interface GetInclusionRequest {
  matchId?: string;
  inviteCode?: string;
}

/** Names a game and a page. */
export interface GetLeaderboardRequest {
  game?: string;
  /** 50 by default. */
  pageSize?: number;
  pageToken?: string;
  /** By default the game's main ladder. */
  ladder?: string;
}

/** Names a game. */
export interface GetLedgerRequest {
  game?: string;
}

/** Names a match. */
export interface GetMatchRequest {
  matchId?: string;
  /** The match as it stood at this version. 0 is now. */
  version?: number;
  /** Any version from this one on will do, which spares a look at the log. */
  minVersion?: number;
  inviteCode?: string;
  /** Once the match has ended, anyone may look from any seat. The scope `support` always may. */
  seat?: number;
  /** Looks as a spectator, whoever the caller is. */
  spectate?: boolean;
}

/** Names a player. */
export interface GetPlayerRequest {
  playerId?: string;
}

/** Names a player. */
export interface GetPlayerStatisticsRequest {
  playerId?: string;
}

/** Names a version. */
export interface GetReceiptRequest {
  matchId?: string;
  version?: number;
  inviteCode?: string;
}

/** Names an ended match. */
export interface GetRecordRequest {
  matchId?: string;
  inviteCode?: string;
}

/** Shows that a match's ending, or until then its creation, is in the ledger. */
export interface Inclusion {
  /** The leaf's, from 0. */
  index: number;
  /** The size of the checkpoint in the note. */
  size: number;
  /** The audit path, in hex, as in RFC 6962. */
  hashes: string[];
  /** The signed checkpoint. */
  note: string;
  /** created or ended. */
  kind: string;
  /** The encoded LedgerLeaf, exactly as it is hashed. */
  data: string;
  /** Present if the match has been voided. */
  voiding?: Voiding;
}

/** The players got back time for joining that an outage had taken. */
export interface JoinByExtended {
  joinByMs: string;
  outageEndMs: string;
}

/** Asks for a seat. */
export interface JoinMatchRequest {
  matchId?: string;
  commandId?: string;
  /** By default the caller's reserved seat, or the first that is free. */
  seat?: number;
  /** Up to 256 characters that the operator can't guess. They are mixed into every roll. */
  entropy?: string;
  inviteCode?: string;
  /** The match's commitment as the caller has seen it. Another is refused as commitment_differs. */
  commitment?: string;
}

/** A page of standings, best first. */
export interface Leaderboard {
  standings: Standing[];
  nextPageToken: string;
}

/** A leaf in a list. */
export interface Leaf {
  /** From 0. */
  index: number;
  /** created, ended or voided. */
  kind: string;
  matchId: string;
  /** The encoded LedgerLeaf, exactly as it is hashed. */
  data: string;
}

/** A stretch of a ledger. */
export interface LeafPage {
  leaves: Leaf[];
  /** Empty when there is no later leaf yet. */
  nextPageToken: string;
}

/** Names a match. */
export interface LeaveMatchRequest {
  matchId?: string;
  commandId?: string;
}

/** A ledger's head. */
export interface Ledger {
  /** Its number of leaves. */
  size: number;
  /** The tree's hash, in hex. */
  root: string;
  /** The same as a signed checkpoint, in the C2SP formats signed-note and tlog-checkpoint. */
  note: string;
}

/** How well a bot plays. On a seat, unspecified means that it is not a bot's. */
export type Level = "LEVEL_UNSPECIFIED" | "LEVEL_RANDOM" | "LEVEL_CASUAL" | "LEVEL_STRONG";

/** A fact about the match as such, whatever its game. */
export interface LifecycleEvent {
  matchCreated?: MatchCreated;
  seatTaken?: SeatTaken;
  seatVacated?: SeatVacated;
  matchStarted?: MatchStarted;
  seatResigned?: SeatResigned;
  seatTimedOut?: SeatTimedOut;
  clockExtended?: ClockExtended;
  matchEnded?: MatchEnded;
  /** From here on, lifecycle 2. */
  seatDeclined?: SeatDeclined;
  joinByExtended?: JoinByExtended;
  drawOffered?: DrawOffered;
  pauseAsked?: PauseAsked;
  pauseWithdrawn?: PauseWithdrawn;
  matchPaused?: MatchPaused;
  matchResumed?: MatchResumed;
  standInSeated?: StandInSeated;
  seatRetaken?: SeatRetaken;
  seatForfeited?: SeatForfeited;
  matchAdjudicated?: MatchAdjudicated;
  clockSteppedBack?: ClockSteppedBack;
  /** These have an empty audience: only the record shows them. */
  entropyAdded?: EntropyAdded;
  seatMoved?: SeatMoved;
  bankSet?: BankSet;
  turnsSet?: TurnsSet;
}

/** The limits in force when a match was created. */
export interface Limits {
  /** The match ends as too_long with this entry, */
  matchEntries: number;
  /** or with the first one after its bodies have reached this size. */
  matchBytes: number;
  entryBytes: number;
  /** The most characters in any string of a move or of the options. */
  textCharacters: number;
  /** How long the match may wait for players, and how long it may lie idle once it has started. */
  openSeconds: number;
  idleSeconds: number;
  /** Format 2: how long a seat may keep the others waiting before they can call a stand-in. */
  absentSeconds: number;
}

/** Names a webhook and a page. */
export interface ListDeliveriesRequest {
  webhookId?: string;
  /** All states by default. */
  state?: DeliveryState;
  /** 50 by default. */
  pageSize?: number;
  pageToken?: string;
}

/** A page of deliveries. */
export interface ListDeliveriesResponse {
  deliveries: Delivery[];
  nextPageToken: string;
}

/** Names a stretch of history. */
export interface ListEntriesRequest {
  matchId?: string;
  /** Entries after this version. */
  after?: number;
  /** The hash of that version as the caller knows it. Another history is refused as history_diverged. */
  hash?: string;
  /** If there is no entry yet, waits this many seconds for one, up to 60. */
  wait?: number;
  /** As many as a page may hold, by default. */
  pageSize?: number;
  pageToken?: string;
  inviteCode?: string;
  /** en or ja, to get the events in sentences too. */
  language?: string;
  /** As in GetMatchRequest. */
  seat?: number;
  spectate?: boolean;
}

/** Asks for all games. */
export interface ListGamesRequest {
}

/** The games, by id. */
export interface ListGamesResponse {
  games: Game[];
}

/** Asks for all public keys. */
export interface ListKeysRequest {
}

/** Every key that has signed or will sign. */
export interface ListKeysResponse {
  keys: PublicKey[];
  /** Those that sign the ledgers' checkpoints, as verifier keys of signed-note. */
  ledgerKeys: string[];
}

/** Names a game and a page. */
export interface ListLeavesRequest {
  game?: string;
  /** As many as a page may hold, by default. */
  pageSize?: number;
  pageToken?: string;
}

/** Filters, all optional. */
export interface ListMatchesRequest {
  game?: string;
  status?: Status;
  /** A player who has, or is kept, a seat. */
  player?: string;
  /** For a server key only. */
  reference?: string;
  /** From this time on, and before that one. With either, the order is by the time of ending. */
  endedAfter?: string | Date;
  endedBefore?: string | Date;
  /** 50 by default. */
  pageSize?: number;
  pageToken?: string;
  /** For the scope `support` only: in place of player, the host's own id for them. */
  externalId?: string;
}

/** A page of matches. */
export interface ListMatchesResponse {
  matches: MatchSummary[];
  nextPageToken: string;
  /** The names of the people in these matches, by player id. */
  names: { [key: string]: string };
}

/** Names a player's ratings, and a page. */
export interface ListRatingChangesRequest {
  playerId?: string;
  game?: string;
  /** By default the game's main ladder. */
  ladder?: string;
  /** Only this match's changes, on whichever ladder it counted for. */
  matchId?: string;
  /** 50 by default. */
  pageSize?: number;
  pageToken?: string;
}

/** A page of changes, newest first. */
export interface ListRatingChangesResponse {
  changes: RatingChange[];
  nextPageToken: string;
}

/** Asks for all webhooks. */
export interface ListWebhooksRequest {
}

/** The webhooks, without their secrets. */
export interface ListWebhooksResponse {
  webhooks: Webhook[];
}

/** A move. */
export interface MakeMoveRequest {
  matchId?: string;
  commandId?: string;
  /** Refuses the move unless the match is at this version. Leave it out when several seats act at once. */
  expectedVersion?: number;
  /** The game's Move. */
  move?: GameMessage;
  /** Has the answer bring the move's receipt. */
  receipt?: boolean;
}

/** A match at one version. */
export interface Match {
  matchId: string;
  game: string;
  rulesVersion: number;
  /** The game's Options, with every default filled in. */
  options: GameMessage;
  version: number;
  /** The hash of that version's entry. */
  hash: string;
  /** Binds the operator to the seed, which the last entry reveals. */
  commitment: string;
  status: Status;
  rated: boolean;
  createdAt: string;
  endedAt?: string;
  seats: Seat[];
  /** The seats that the match is waiting for. */
  toAct: number[];
  /** The game's View. Absent before the start. */
  view?: GameMessage;
  /** The caller's. Any one of them can be sent back unchanged as a move. */
  legalMoves: GameMessage[];
  outcome?: Outcome;
  clock?: Clock;
  private: boolean;
  /** Lets others see and join a private match. */
  inviteCode: string;
  /** The player who created the match, if a player did. */
  creatorId: string;
  /** What the host gave at creation. Only a server key is shown these. */
  reference: string;
  reserved: ReservedSeat[];
  /** Play begins no sooner than this. */
  startsAt?: string;
  /** Those who have not joined by then lose by no_show. */
  joinBy?: string;
  /** The ratings that it counts for. Empty is the game's main ladder. */
  ladder: string;
  /** The match whose rematch this is. */
  rematchOf: string;
  paused: boolean;
  /** The JSON names of the options that differ from the game's defaults. */
  unusualOptions: string[];
  /** A match of lifecycle 1 refuses the commands that it lacks as lifecycle_too_old. */
  lifecycleVersion: number;
  noRematch: boolean;
  /** The seats that have offered a draw since the last move. */
  drawOffers: number[];
  /** The seats that have asked for a pause which has not begun. */
  pauseRequests: number[];
  /** Only the host can end such a pause. */
  pausedByHost: boolean;
  /** How long a seat may keep the others waiting before they can call a stand-in. */
  absentSeconds: number;
  /** Whether a server key created the match. */
  hosted: boolean;
}

/** The host decided the match. */
export interface MatchAdjudicated {
  note: string;
}

/** The match was opened. */
export interface MatchCreated {
  seats: Seat[];
}

/** The match is over, and its seed is no longer a secret. */
export interface MatchEnded {
  outcome?: Outcome;
  seed: string;
  seats: Seat[];
  /** As in the header, for those who read only this entry. */
  ladder: string;
  rematchOf: string;
}

/** Play and the clocks stopped. */
export interface MatchPaused {
  byHost: boolean;
}

/** A player's wish for a game. */
export interface MatchRequest {
  requestId: string;
  game: string;
  state: MatchRequestState;
  /** Once matched: the match in which a seat is reserved for the player. */
  matchId: string;
  createdAt?: string;
}

/** What has become of it. */
export type MatchRequestState = "STATE_WAITING" | "STATE_MATCHED" | "STATE_CANCELLED";

/** Play and the clocks went on. */
export interface MatchResumed {
}

/** Every seat was taken, and the starting time had come. */
export interface MatchStarted {
  seats: Seat[];
}

/** A match in a list. */
export interface MatchSummary {
  matchId: string;
  game: string;
  status: Status;
  version: number;
  rulesVersion: number;
  rated: boolean;
  private: boolean;
  createdAt: string;
  updatedAt?: string;
  endedAt?: string;
  seats: Seat[];
  toAct: number[];
  outcome?: Outcome;
  clock?: Clock;
  creatorId: string;
  /** Only a server key is shown this. */
  reference: string;
  /** Play begins no sooner than this. */
  startsAt?: string;
  /** Those who have not joined by then lose by no_show. */
  joinBy?: string;
  /** The ratings that it counts for. Empty is the game's main ladder. */
  ladder: string;
  /** The match whose rematch this is. */
  rematchOf: string;
  paused: boolean;
  /** The JSON names of the options that differ from the game's defaults. */
  unusualOptions: string[];
  /** Whether the host has taken its result back. */
  voided: boolean;
}

/** The answer to a move. The move is on disk. */
export interface MoveResult {
  version: number;
  hash: string;
  /** As in Entry. */
  events: GameMessage[];
  /** If the request asked for it. */
  receipt?: Receipt;
}

/** A webhook's body, and an item of the feed. It holds nothing that a spectator may not know. */
export interface Notice {
  /** The same on every delivery, so that a receiver can drop repeats. */
  id: string;
  /** match.created, match.started, entry.appended, turn.began, match.ended or match.voided. */
  type: string;
  timestamp: string;
  data: NoticeData;
}

/** The match that it concerns. */
export interface NoticeData {
  matchId: string;
  game: string;
  version: number;
  hash: string;
  /** For entry.appended: the entry as a spectator sees it. */
  entry?: Entry;
  /** For entry.appended: whether the match is private, so that the entry is not for strangers. */
  private?: boolean;
  /** For match.created: the match as lists showed it then. */
  match?: MatchSummary;
  /** For match.voided: who voided it. The version and the hash are those of the match's ending. */
  voidedBy?: Actor;
  /** For match.voided: why. */
  note?: string;
  /** For match.started, match.ended and match.voided, every seat. For turn.began, those whose turn began. */
  seats: NoticeParticipant[];
  outcome?: Outcome;
  /** What the host gave at creation. */
  reference: string;
  reserved: ReservedSeat[];
  /** The match whose rematch this is. A rematch has no reference of its own. */
  rematchOf: string;
}

/** Whoever has a seat. */
export interface NoticeParticipant {
  seat: number;
  playerId: string;
  /** The host's own id, if this is one of its users. */
  externalId: string;
  deadline?: string;
}

/** Names a match. */
export interface OfferDrawRequest {
  matchId?: string;
  commandId?: string;
}

/** How a match ended. */
export interface Outcome {
  kind: OutcomeKind;
  /** Seats, counted from 0. */
  winners: number[];
  /** The game's own word, or resigned, timed_out, no_show, agreed, forfeited, adjudicated, aborted, expired or too_long. */
  reason: string;
  /** One for each seat, from 1. Ties share a place. */
  places: number[];
  /** One for each seat, or empty. */
  scores: number[];
  /** One for each seat, or empty. Seats with the same number played together. */
  teams: number[];
  /** Whether the match counts for ratings. The notice of a match of lifecycle 1 does not say. */
  rated?: boolean;
}

/** The kinds of ending. */
export type OutcomeKind = "KIND_WIN" | "KIND_DRAW" | "KIND_ALL_LOSE" | "KIND_NO_RESULT";

/** A TOML or JSON file that a person wrote. */
export interface ParseDocumentRequest {
  /** The file's bytes, in UTF-8, UTF-16, UTF-32, Shift_JIS or Windows-1252. */
  content?: string | Uint8Array;
  /** Whether the content is gzipped. Unpacked, it may have 2 MiB. */
  gzipped?: boolean;
}

/** A seat asked for a pause. Its own next move withdraws the request. */
export interface PauseAsked {
  seat: number;
}

/** Names a match. */
export interface PauseMatchRequest {
  matchId?: string;
  commandId?: string;
}

/** A seat no longer asks for a pause. */
export interface PauseWithdrawn {
  seat: number;
}

/** A person, or one of the bots. */
export interface Player {
  playerId: string;
  name: string;
  createdAt?: string;
  /** The host's own id. Only a server key is shown this. */
  externalId: string;
  /** Only a server key is shown this. */
  suspended: boolean;
}

/** A player's results in public and rated matches. */
export interface PlayerStatistics {
  playerId: string;
  games: PlayerStatisticsInGame[];
}

/** The results in one game. */
export interface PlayerStatisticsInGame {
  game: string;
  played: number;
  won: number;
  drawn: number;
  lost: number;
  /** On the main ladder. Absent until a match of the player's has counted there. */
  standing?: Standing;
  /** On the other ladders, by name. */
  ladders: Standing[];
}

/** Names a request. */
export interface PollMatchRequestRequest {
  requestId?: string;
  /** While it is waiting, waits this many seconds for a change, up to 60. */
  wait?: number;
}

/** A key that signs one game's records and receipts. */
export interface PublicKey {
  keyId: string;
  game: string;
  /** Ed25519, in hex. */
  publicKey: string;
  /** It signs nothing before this time. */
  useFrom?: string;
}

/** What one match's ending, or its voiding, did to a rating. */
export interface RatingChange {
  /** Empty for a private match, unless the caller is that player or a server key, or named the match. */
  matchId: string;
  time?: string;
  ratingBefore: number;
  ratingAfter: number;
  /** Whether this is a voiding, which takes back that match's earlier change. */
  voided: boolean;
  ladder: string;
}

/** Names a place in the feed. */
export interface ReadFeedRequest {
  /** Empty for the very beginning. */
  cursor?: string;
  /** About this many notices at most; 100 by default. */
  pageSize?: number;
  /** If there is nothing yet, waits this many seconds, up to 60. */
  wait?: number;
  /** By default match.started, turn.began and match.ended. In a query, a list with commas. */
  types?: readonly (string)[];
  /** Only this game's notices. */
  game?: string;
  /** `now` starts at the present, if there is no cursor. */
  from?: string;
}

/** The operator's signed word that a match had this hash at this version. */
export interface Receipt {
  matchId: string;
  version: number;
  hash: string;
  keyId: string;
  /** Ed25519, in hex. */
  publicKey: string;
  signature: string;
  /** The time that the entry bears. */
  time?: string;
  /** By the same key, over the match id, the version, the hash and the time. */
  timeSignature: string;
}

/** One self-contained file from which a match can be verified offline. The proof is the entries' bodies, the signature and the key. All else says again, readably, what the bodies hold. */
export interface Record {
  matchId: string;
  /** 1 for a match of lifecycle 1, and otherwise 2. It rises whenever a field is added here, or to a message of Kifu's that is used here. */
  recordFormat: number;
  game: string;
  rulesVersion: number;
  /** The game's Options, with every default filled in. */
  options?: GameMessage;
  clock?: Clock;
  limits?: Limits;
  rated: boolean;
  private: boolean;
  /** As they stood at the end. */
  seats: Seat[];
  outcome?: Outcome;
  /** From the first entry. */
  commitment: string;
  /** From the last entry. */
  seed: string;
  /** The signer's Ed25519 key. Compare it with those of /v1/keys. */
  publicKey: string;
  /** Over the match id, the last version and its hash. */
  signature: string;
  entries: RecordedEntry[];
  /** Names the fields of the game's messages, for those who don't have it installed. Not signed. */
  schema?: GameSchema;
  /** From here on, format 2. They are as in Match, but join_by is as it was before any outage. */
  startsAt?: string;
  joinBy?: string;
  ladder: string;
  rematchOf: string;
  unusualOptions: string[];
}

/** An entry with nothing withheld. */
export interface RecordedEntry {
  version: number;
  /** The SHA-256 of the body. */
  hash: string;
  time?: string;
  /** The seat that the command concerns, if any. */
  seat?: number;
  actor?: Actor;
  /** The name of a field of Command, such as join, move or time_out. */
  command: string;
  commandId: string;
  /** The game's Move. */
  move?: GameMessage;
  /** In order: each is the game's Event or a LifecycleEvent. */
  events: GameMessage[];
  /** The seats that the match is waiting for after this entry. */
  toAct: number[];
  /** What a joining player added to the seed, in hex. */
  entropy?: string;
  /** Who could see the move during play. Absent means everyone. */
  moveAudience?: Audience;
  /** Who could see each private event during play, by its place in events, counted from 0. */
  eventAudiences: { [key: string]: Audience };
  /** The encoded EntryBody, exactly as it is stored. */
  body: string;
}

/** Names a player. */
export interface ReinstatePlayerRequest {
  playerId?: string;
}

/** Names an ended match. */
export interface RematchRequest {
  matchId?: string;
  commandId?: string;
  /** As when joining. */
  entropy?: string;
  /** Opens the rematch without joining it, so that its commitment comes before the entropy. */
  openOnly?: boolean;
}

/** Names a guest, and gives the new name. */
export interface RenamePlayerRequest {
  playerId?: string;
  name?: string;
}

/** Names a delivery. */
export interface ResendDeliveryRequest {
  webhookId?: string;
  deliveryId?: string;
}

/** A seat that is kept for one of the host's users. */
export interface ReservedSeat {
  seat: number;
  externalId: string;
}

/** Names a match. */
export interface ResignMatchRequest {
  matchId?: string;
  commandId?: string;
}

/** Names a match. */
export interface ResumeMatchRequest {
  matchId?: string;
  commandId?: string;
}

/** What kind of party calls or acts. */
export type Role = "ROLE_UNSPECIFIED" | "ROLE_PLAYER" | "ROLE_BOT" | "ROLE_HOST" | "ROLE_SYSTEM" | "ROLE_AUDITOR";

/** One place at the table. */
export interface Seat {
  /** Empty while the seat is free. A bot's is bot-random, bot-casual or bot-strong. */
  playerId: string;
  /** When this seat's time runs out, if it is to act and the match has a clock. */
  deadline?: string;
  bot: Level;
  /** The only player who may take this seat, if there is one. */
  reservedFor: string;
  resigned: boolean;
  /** Whether the player added entropy on joining. */
  addedEntropy: boolean;
  /** With a Fischer clock: what is left. For a seat that is to act, what was left at waiting_since. */
  bankMs?: number;
  /** When this seat's turn began, less pauses and outages. Only with a clock, or in a game with stand-ins. */
  waitingSince?: string;
  /** Whether a bot is playing for the player. */
  standIn: boolean;
  /** Whether it was the host or the system that gave the seat up. It then counts as resigned. */
  forfeited: boolean;
  /** Whether the player named the match's commitment on joining, and so knew it before their entropy left. */
  namedCommitment: boolean;
}

/** Asks for a bot. */
export interface SeatBotRequest {
  matchId?: string;
  commandId?: string;
  /** By default the first that is free. */
  seat?: number;
  /** Casual by default. */
  level?: Level;
}

/** The player for whom a seat was kept will not take it. */
export interface SeatDeclined {
  seat: number;
}

/** The host or the system gave a seat up. */
export interface SeatForfeited {
  seat: number;
  note: string;
}

/** A seat moved. It is left out where it would change nothing. */
export interface SeatMoved {
  seat: number;
  byPerson: boolean;
}

/** A player gave up. */
export interface SeatResigned {
  seat: number;
}

/** A player took their seat back from its stand-in. */
export interface SeatRetaken {
  seat: number;
}

/** Names the seat that a bot is to play. */
export interface SeatStandInRequest {
  matchId?: string;
  commandId?: string;
  seat?: number;
  /** Casual by default. */
  level?: Level;
}

/** A player or a bot sat down. */
export interface SeatTaken {
  seat: number;
  playerId: string;
  bot: Level;
  addedEntropy: boolean;
  namedCommitment: boolean;
}

/** A seat's deadline passed. */
export interface SeatTimedOut {
  seat: number;
}

/** A player left before the start. */
export interface SeatVacated {
  seat: number;
}

/** A sentence in pieces, because the log knows seats and not names. */
export interface Sentence {
  parts: SentencePart[];
}

/** Words, or the place for the name of whoever has a seat. */
export interface SentencePart {
  text?: string;
  seat?: number;
}

/** A player and a token that signs in as them. */
export interface Session {
  playerId: string;
  token: string;
  name: string;
  expiresAt?: string;
}

/** A bot took over a person's seat. */
export interface StandInSeated {
  seat: number;
  level: Level;
}

/** How a player stands in one game's rated matches between people. */
export interface Standing {
  playerId: string;
  name: string;
  /** A cautious estimate of skill, by which leaderboards are ordered. */
  rating: number;
  played: number;
  won: number;
  drawn: number;
  /** The mean and the uncertainty behind the rating. */
  mu: number;
  sigma: number;
  /** Empty for the game's main ladder. */
  ladder: string;
}

/** Where a match is in its life. */
export type Status = "STATUS_OPEN" | "STATUS_PLAYING" | "STATUS_ENDED";

/** Names a player. */
export interface SuspendPlayerRequest {
  playerId?: string;
  /** As when erasing. */
  forfeit?: boolean;
}

/** Words in English and, if there are any, in Japanese. */
export interface Text {
  en: string;
  ja: string;
}

/** A seat that the match is waiting for. */
export interface Turn {
  seat: number;
  playerId: string;
  bot: Level;
  /** The version at which this turn began. */
  since: number;
  /** Milliseconds since 1970, or 0 without a clock. */
  deadlineMs: string;
  /** With a clock: when the turn began, or the end of the last outage that was made good. */
  runningSinceMs: string;
  /** Format 2, with a clock or in a game with stand-ins: when the turn began, moved on by pauses and outages. */
  beganMs: string;
}

/** Who is to act, and by when. It is the last event of every entry that leaves the match in play. */
export interface TurnsSet {
  turns: Turn[];
  /** As in the header, for those who read only this entry. */
  rematchOf: string;
}

/** What a watcher is told. Entries come once each, in order. */
export interface Update {
  matchId: string;
  /** Absent only when a watch begins and there is no entry to tell of. */
  entry?: Entry;
  /** With the newest entry, if the view was asked for. Only a watch's first has the options. */
  match?: Match;
}

/** What verifying a match found. */
export interface Verification {
  /** Every check passed, the replay through the rules included. */
  sound: boolean;
  /** If it is not sound: the first bad version, and why. */
  badVersion: number;
  why: string;
  /** How many entries were checked. */
  entries: number;
  /** The seats whose players added entropy. */
  entropySeats: number[];
  /** No fault was found, but the match's rules are not installed, so it is not known to be sound. */
  rulesMissing: boolean;
}

/** Names an ended match. */
export interface VerifyMatchRequest {
  matchId?: string;
  inviteCode?: string;
}

/** Names an ended match. */
export interface VoidMatchRequest {
  matchId?: string;
  commandId?: string;
  /** Why. It stays in the ledger for ever, and whoever may see the match can read it. */
  note?: string;
}

/** The host took an ended match's result back. The match's record is as it was. */
export interface Voiding {
  matchId: string;
  /** Its leaf's, from 0. */
  index: number;
  time?: string;
  actor?: Actor;
  note: string;
}

/** An address that is sent notices. */
export interface Webhook {
  webhookId: string;
  url: string;
  /** The types of notice that it gets. */
  types: string[];
  /** Signs its deliveries. Shown only when the webhook is registered. */
  secret: string;
  createdAt?: string;
  /** The one game that it hears of. Empty for all. */
  game: string;
  /** Whether it gets private matches' entries, as it does if a key with `matches` registered it. */
  privateEntries: boolean;
  /** Its receiver answered 410, so it is sent nothing until one of its deliveries is resent. */
  disabled: boolean;
}
