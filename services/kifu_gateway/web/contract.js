// What a game's board script is given and must export. Types only: see docs/add-a-game/boards.md.
// A game's own messages are plain JSON, as in the HTTP API.

/** @typedef {"en" | "ja"} Language */

/**
 * @typedef {object} Outcome
 * @property {"KIND_WIN" | "KIND_DRAW" | "KIND_ALL_LOSE" | "KIND_NO_RESULT"} kind
 * @property {number[]} winners
 * @property {string} reason
 * @property {number[]} [places] By seat, from 1. Ties share a place.
 * @property {number[]} [scores] By seat, or empty.
 * @property {number[]} [teams] By seat, or empty.
 * @property {boolean} [rated] Whether it counts for ratings.
 */

/**
 * One accepted command and what it caused, as the onlooker may see it.
 * @typedef {object} Entry
 * @property {number} version
 * @property {string} hash
 * @property {string} time
 * @property {string} command `move`, `join`, `resign`, `time_out`, ...
 * @property {number} [seat]
 * @property {any} [move]
 * @property {any[]} events The game's Events, mixed with Kifu's own, such as `{matchStarted}`.
 * @property {number[]} toAct
 * @property {{parts: {text?: string, seat?: number}[]}[]} sentences
 */

/**
 * All that a board draws. It must not be changed.
 * @template [View=any]
 * @template [Move=any]
 * @template [Options=any]
 * @typedef {object} Scene
 * @property {Options} options
 * @property {View} view
 * @property {Move[]} legalMoves Empty whenever `playing` is false.
 * @property {number | null} seat Whose point of view this is. Null for a spectator's.
 * @property {boolean} playing Whether that seat can send moves, in turn or not. Never in a replay.
 * @property {boolean} [paused] Nobody can move meanwhile, so `legalMoves` is empty.
 * @property {number[]} toAct
 * @property {number[]} standIns The seats that a bot is playing for their player.
 * @property {string[]} names By seat.
 * @property {Entry[]} entries From version 1 to the one that `view` shows.
 * @property {Outcome | null} outcome
 * @property {Move | null} sending The reader's move that is on its way, to be drawn at once.
 * @property {{width: number, height: number}} room What fits on the screen, in pixels.
 */

/**
 * @typedef {object} Refusal
 * @property {string} reason A stable word. For an illegal move it names the rule.
 * @property {string} text In the reader's language.
 * @property {string} [detail] The server's own sentence, in English, where it names a setting.
 */

/**
 * The explanation of one kind of move, for a newcomer.
 * @typedef {object} Tip
 * @property {string} id Under which it is remembered as read.
 * @property {string} text In the reader's language.
 * @property {() => void} [show] Sets an example up on the board, when the reader asks for one.
 */

/**
 * @template [Move=any]
 * @typedef {object} Table
 * @property {Language} language
 * @property {(move: Move) => Promise<Refusal | null>} play Gives null once the move is stored
 *   and drawn. The page shows a refusal itself, in `notes`. Never rejects.
 * @property {(tips: Tip[]) => void} teach The tips that apply now. The first unread one is shown.
 * @property {(text?: string) => void} tell Says why a press did nothing. No text clears it.
 * @property {HTMLElement} notes Shows both. It lies over the board's top, unless the board places it.
 */

/**
 * What `mount(root, table)` returns.
 * @template [View=any]
 * @template [Move=any]
 * @template [Options=any]
 * @typedef {object} Board
 * @property {(scene: Scene<View, Move, Options>) => void} update
 * @property {(entry: Entry | null) => void} [point] Marks the place of a line of history, or none.
 * @property {() => void} [destroy] For timers, and listeners outside the root.
 */

/**
 * How a match is created. What is left out takes its default.
 * @typedef {object} Terms
 * @property {any} [options]
 * @property {number} [seatCount]
 * @property {number} [seat] The creator's.
 */

/**
 * What `setup(root, {language})` returns.
 * @typedef {object} Setup
 * @property {() => Terms | Promise<Terms>} read May throw an Error, whose message is shown.
 * @property {(message: string) => string | undefined} [explain] Says in the reader's language why
 *   the rules refused the options, given their own sentence.
 */

/**
 * What `describe` is asked about. The match may not have started.
 * @typedef {object} Described
 * @property {any} options
 * @property {string[]} unusualOptions The names of the options that differ from the defaults.
 * @property {number} seatCount
 * @property {Language} language
 */

/**
 * What `describe` returns, in the reader's language.
 * @typedef {object} Description
 * @property {string[]} [roles] By seat, such as "Master". Empty for an ordinary seat.
 * @property {string[]} [unusual] A short phrase for each thing that one should know before sitting.
 */

/**
 * The exports of a game's `board.js`.
 * @typedef {object} BoardScript
 * @property {(root: HTMLElement, table: Table) => Board} mount
 * @property {(root: HTMLElement, context: {language: Language}) => Setup} [setup]
 * @property {(match: Described) => Description} [describe]
 * @property {(text: string, context: {language: Language}) => import("./kit.js").Child} [illustrate]
 *   Draws a piece of a sentence or of `unusual`, such as with pictures for codes. Never a name.
 * @property {Terms} [againstBots] What "Play a bot" creates. Bots take every other seat.
 */

export {};
