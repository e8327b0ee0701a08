// One scene, with the look-ups that every part of the board needs.

import { fieldOf, nameOf, quote, read, say } from "./words.js";

/** @import { Entry } from "/static/contract.js" */
/** @import { Drafts } from "./drafts.js" */
/** @import { Fix, Goal, Item, Move, Scene, Sheet, Suit } from "./messages.js" */

export const STOCK = 0;
export const MASTER = 0;

/** Below either, in pixels, the table can't be shown whole beside the reader's move. */
const ROOMY = { width: 700, height: 480 };

/**
 * What the board keeps from one scene to the next, and what it can do.
 * @typedef {object} Controls
 * @property {Drafts} drafts What lasts until it is sent.
 * @property {Drafts} choices What lasts only for the chore, turn or action in hand.
 * @property {(move: Move, ...drafts: string[]) => unknown} play Forgets the drafts once it is stored.
 * @property {(text?: string) => void} tell Says why a press did nothing.
 * @property {Entry | null} pointed The line of history that the reader points at.
 */

export class Position {
  /**
   * @param {Scene} scene
   * @param {Controls} controls
   */
  constructor(scene, { drafts, choices, play, tell, pointed }) {
    const { view, seat, room } = scene;
    this.scene = scene;
    this.drafts = drafts;
    this.choices = choices;
    this.play = play;
    this.tell = tell;
    this.pointed = pointed;
    this.view = view;
    this.pack = scene.options.pack;
    this.withCards = !scene.options.withoutCards;
    this.firstRules = !view.rulesVersion;
    this.compact = room.width < ROOMY.width || room.height < ROOMY.height;
    this.standIns = new Set(scene.standIns);
    this.replaced = seat !== null && this.standIns.has(seat);
    this.playing = scene.playing && !this.replaced;
    this.legalMoves = this.playing ? scene.legalMoves : [];
    this.me = view.characters.find((character) => character.seat === seat);
    this.mastering = this.playing && seat === MASTER && view.masterSeated;
    this.closed = ["STEP_EPISODES", "STEP_ENDED"].includes(view.step);
    this.setsChoreModifiers = !(
      this.firstRules ||
      this.closed ||
      view.step === "STEP_LAST_DEPOSITS"
    );
  }

  /**
   * The class that marks a character or a goal, if the line that is pointed at is about it.
   * @param {"seat" | "goal"} field
   * @param {number} number
   */
  pointer(field, number) {
    const events = this.pointed?.events.flatMap((wrapped) => Object.values(wrapped)) ?? [];
    return events.some((event) => event[field] === number) ? "hh-pointed" : "";
  }

  /** @param {string} period */
  periodName(period) {
    return nameOf(this.firstRules && period !== "PERIOD_LATE_NIGHT" ? `FIRST_${period}` : period);
  }

  /**
   * The reader's legal moves of one kind.
   * @param {string} kind
   * @returns {any[]}
   */
  moves(kind) {
    return this.legalMoves.flatMap((move) => move[kind] ?? []);
  }

  /** @param {number} seat */
  character(seat) {
    return this.view.characters[seat - this.view.characters[0].seat];
  }

  /** @param {number} seat */
  player(seat) {
    return this.scene.names[seat] || say("Someone", "誰か");
  }

  /** @param {Sheet} [sheet] */
  sheetName(sheet) {
    const readyMade = this.pack.characters.find(({ id }) => id === sheet?.readyMade);
    return visibleOrEmpty(sheet?.name) || read(readyMade?.title);
  }

  /** @param {number} seat A character's name, with the player's if it is not enough. */
  who(seat) {
    if (!this.character(seat)) return say("the master", "マスター");
    const name = this.sheetName(this.character(seat).sheet);
    if (!name) return this.player(seat);
    const alike = this.view.characters.filter(({ sheet }) => this.sheetName(sheet) === name);
    const player = this.player(seat);
    return alike.length > 1 ? say(`${name} (${player})`, `${name}（${player}）`) : name;
  }

  /**
   * @param {number} seat
   * @param {Suit} suit
   */
  relative(seat, suit) {
    const own = visibleOrEmpty(this.character(seat).sheet?.family?.[fieldOf(suit)]);
    return own || read(this.pack.family[fieldOf(suit)]);
  }

  /** @param {string} id A symbol's or a talent's. */
  power(id) {
    return byId([...this.pack.symbols, ...this.pack.talents], id);
  }

  /** @param {Goal} goal */
  goalItem({ kind, id }) {
    const { scenarios, missions, tasks } = this.pack;
    return byId({ KIND_SCENARIO: scenarios, KIND_MISSION: missions, KIND_TASK: tasks }[kind], id);
  }

  /** @param {number} number */
  goal(number) {
    return this.view.goals[number - 1];
  }

  /** @param {number} number A goal's, to name inside a sentence. */
  goalName(number) {
    if (number === STOCK) return say("stock", "ストック");
    return quote(read(this.goalItem(this.goal(number)).title));
  }

  /** @param {Goal} goal Its kind, and whose it is. */
  goalKind({ kind, owner }) {
    if (owner === undefined) return nameOf(kind);
    const name = nameOf(kind).toLowerCase();
    if (owner === this.scene.seat) return say(`Your ${name}`, `あなたの${name}`);
    return say(`${this.who(owner)}'s ${name}`, `${this.who(owner)}の${name}`);
  }

  /** @param {Fix} fix */
  fixText({ seat, symbol, text }) {
    const who = this.who(seat);
    if (!symbol) return text || say(`What ${who} did`, `${who}のしたこと`);
    const item = this.power(symbol);
    return `${who}${say(": ", "：")}${read(item.text) || read(item.title)}`;
  }
}

/**
 * The rules let no id into a match that its pack lacks.
 * @template {Item} Found
 * @param {Found[]} items
 * @param {string} id
 */
export function byId(items, id) {
  return /** @type {Found} */ (items.find((item) => item.id === id));
}

/** A name, trimmed, or "" if it shows nothing. */
function visibleOrEmpty(name = "") {
  const visible = /[^\p{Z}\p{Cc}\p{Cf}\p{Mn}\p{Me}\p{DI}\u2800\ufffc\u{1d159}]/u;
  return visible.test(name) ? name.trim() : "";
}
