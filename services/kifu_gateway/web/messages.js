// The API's messages, as far as the web app reads them. Types only; /api has them all.

/** @typedef {{en: string, ja: string}} Text */
/** @typedef {"LEVEL_RANDOM" | "LEVEL_CASUAL" | "LEVEL_STRONG"} Level */

/**
 * @typedef {object} Game
 * @property {string} id
 * @property {number} minSeats
 * @property {number} maxSeats
 * @property {Text} titles
 * @property {Text} summary
 * @property {Text} howToPlay
 * @property {Text} credit
 * @property {Record<string, Text>} reasons
 * @property {Level[]} levels
 * @property {string[]} assets
 */

/**
 * @typedef {object} Seat
 * @property {string} playerId
 * @property {string} [deadline]
 * @property {Level | "LEVEL_UNSPECIFIED"} bot
 * @property {string} reservedFor
 * @property {boolean} resigned
 */

/**
 * @typedef {object} MatchSummary
 * @property {string} matchId
 * @property {string} game
 * @property {"STATUS_OPEN" | "STATUS_PLAYING" | "STATUS_ENDED"} status
 * @property {number} version
 * @property {boolean} rated
 * @property {boolean} private
 * @property {string} createdAt
 * @property {string} [endedAt]
 * @property {Seat[]} seats
 * @property {number[]} toAct
 * @property {import("./contract.js").Outcome} [outcome]
 * @property {{moveSeconds: number}} [clock]
 * @property {string} creatorId
 * @property {string[]} [unusualOptions]
 */

/**
 * @typedef {MatchSummary & {
 *   hash: string, options: any, view?: any, legalMoves: any[], inviteCode: string
 * }} Match
 */

/**
 * @typedef {object} Receipt
 * @property {string} matchId
 * @property {number} version
 * @property {string} hash
 */

export {};
