// The game's messages in the API's JSON. Types only; proto/kifu_household/v1 describes each field.

/** @typedef {"SUIT_CLUBS" | "SUIT_SPADES" | "SUIT_HEARTS" | "SUIT_DIAMONDS"} Suit */
/** @typedef {Suit | "SUIT_UNSPECIFIED"} MaybeSuit */
/** @typedef {"clubs" | "spades" | "hearts" | "diamonds"} SuitField */
/** @typedef {Partial<Record<SuitField, number>>} BySuit */
/** @typedef {{en?: string, ja?: string}} Words */
/** @typedef {{kind: string, amount: number, suit: MaybeSuit}} Effect */

/** @typedef {{id: string, title: Words, text?: Words}} Item */
/** @typedef {Item & {needs: BySuit, goodEnd?: Words, badEnd?: Words}} Scenario */
/** @typedef {Item & {effects: Effect[]}} Accident */
/** @typedef {Item & {kind: string, suit: Suit, bonus: number, effects: Effect[]}} Mark */
/** @typedef {Item & {cost: number, effects: Effect[]}} Talent */
/** @typedef {Item & {abilities: BySuit, symbols: string[], talent: string}} ReadyMade */

/**
 * @typedef {object} Pack
 * @property {Words} title
 * @property {Words} [credit]
 * @property {Record<"ability" | "fuel" | "symbol" | "talent", number>} prices
 * @property {Record<SuitField, Words>} family
 * @property {Scenario[]} scenarios
 * @property {Item[]} missions
 * @property {Item[]} tasks
 * @property {Accident[]} accidents
 * @property {Mark[]} symbols
 * @property {Talent[]} talents
 * @property {ReadyMade[]} characters
 */

/**
 * @typedef {object} Sheet
 * @property {string} name
 * @property {string} readyMade
 * @property {BySuit} abilities
 * @property {number} stamina
 * @property {number} secret
 * @property {Partial<Record<SuitField, string>>} [family]
 * @property {string[]} symbols
 * @property {string[]} talents
 * @property {{task: string, lapses?: number}[]} tasks
 * @property {number} experience
 * @property {boolean} lost
 */

/** @typedef {{suit: Suit, rank: number, jokers: number}} Card */
/** @typedef {Record<string, number>} Terms */
/** @typedef {{number: number, seat: number, text: string, symbol: string, bonus: number}} Fix */

/**
 * @typedef {object} Roll
 * @property {number} seat
 * @property {Suit} suit
 * @property {boolean} chore
 * @property {Terms} terms
 * @property {number} target
 * @property {number[]} dice
 * @property {boolean} success
 * @property {number} collected
 * @property {boolean} reroll
 */

/**
 * @typedef {object} Check
 * @property {Suit} suit
 * @property {boolean} chore
 * @property {number} goal
 * @property {string} deed
 * @property {number} askedFix
 * @property {string} reason
 * @property {Terms} terms
 * @property {number} tenths
 * @property {string} fuel
 * @property {number[]} tenthsBySpend
 * @property {number[]} tenthsByModifier
 */

/**
 * @typedef {object} Character
 * @property {number} seat
 * @property {Sheet} [sheet]
 * @property {BySuit} [abilities]
 * @property {number} stamina
 * @property {number} secret
 * @property {BySuit} [bonds]
 * @property {BySuit} [stock]
 * @property {Card[]} cards
 * @property {number} faceDown
 * @property {Card} [card]
 * @property {string} accident
 * @property {boolean} hectic
 * @property {boolean} tapped
 * @property {boolean} passed
 * @property {MaybeSuit} cardBonus
 * @property {BySuit} [actionTenths]
 * @property {string[]} usedPowers
 * @property {number} extraActions
 * @property {number} choreModifier
 * @property {Check} [check]
 * @property {Roll} [lastRoll]
 * @property {boolean} out
 * @property {boolean} resigned
 * @property {boolean} lost
 * @property {string[]} tasksGained
 * @property {string} episode
 * @property {number} experienceGained
 * @property {Sheet} [sheetToSave]
 */

/**
 * @typedef {object} Goal
 * @property {number} number
 * @property {"KIND_SCENARIO" | "KIND_MISSION" | "KIND_TASK"} kind
 * @property {string} id
 * @property {number} [owner]
 * @property {BySuit} needs
 * @property {BySuit} [collected]
 * @property {BySuit} [upkeep]
 * @property {number} lapses
 * @property {boolean} met
 * @property {boolean} keptUp
 * @property {string} verdict
 */

/**
 * @typedef {object} View
 * @property {string} step
 * @property {number} day
 * @property {string} period
 * @property {boolean} masterSeated
 * @property {boolean} superMode
 * @property {number} rulesVersion 0 for version 1.
 * @property {number[]} order
 * @property {Character[]} characters
 * @property {Goal[]} goals
 * @property {Fix[]} fixes
 */

/** @typedef {{master: string, withoutCards: boolean, scenario: string, pack: Pack}} Options */
/** @typedef {Record<string, any>} Move */
/** @typedef {import("/static/contract.js").Scene<View, Move, Options>} Scene */

export {};
