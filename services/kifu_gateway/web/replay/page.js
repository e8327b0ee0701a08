// The page at /replay?match=ID&at=VERSION&seat=SEAT.

import { matchPath } from "../client.js";
import { html, redraw } from "../kit.js";
import { addressed, addressOf } from "../shell/addresses.js";
import { linkToCopy } from "../shell/copying.js";
import { field } from "../shell/dialog.js";
import { openPage } from "../shell/frame.js";
import { keepFresh } from "../shell/fresh.js";
import { boardScript } from "../shell/games.js";
import { language, read, say } from "../shell/language.js";
import { seatOf } from "../shell/matches.js";
import { nothing, notify } from "../shell/notices.js";
import { explain, refusal } from "../shell/refusals.js";
import { client, visitor } from "../shell/visitor.js";
import { stopped } from "../table/clock.js";
import { NAMES_REFRESH_MS, Names } from "../table/names.js";
import { prompt } from "../table/offers.js";
import { banner, players } from "../table/panels.js";
import { lookUp } from "../table/sitting.js";
import { Stage } from "../table/stage.js";
import { Story } from "../table/story.js";
import { Wording } from "../table/wording.js";
import { ledgerLine, voidingWords } from "./ledger.js";
import { proof } from "./proof.js";
import { Scrubber } from "./scrubber.js";

/** @import { Entry } from "../contract.js" */
/** @import { Match } from "../client.js" */

const POSITIONS_KEPT = 200;
const { matchId, inviteCode } = addressed();
/** @type {Map<number | null, Entry[]>} */
const histories = new Map();
/** @type {Map<string, Promise<Match>>} */
const positions = new Map();

openPage(async (main) => {
  const { match: latest, game } = await lookUp(client, { matchId, inviteCode });
  const toTable = html(
    "a",
    { href: addressOf("table", latest) },
    say("Go to the table", "卓へ移動"),
  );
  document.title = `${say("Replay", "棋譜の再生")} · ${read(game.titles)} · Kifu`;
  if (!latest.view) {
    return redraw(
      main,
      nothing(say("No move has been played here. ", "まだ一手も指されていません。"), toTable),
    );
  }
  const query = new URLSearchParams(location.search);
  const own = seatOf(latest, visitor.playerId);
  const seats = [...latest.seats.keys()].filter((seat) => latest.outcome || seat === own);
  const asked = query.get("seat");
  let seat = asked === "none" ? null : (seats.find((one) => `${one}` === asked) ?? own);

  const known = new Names(client);
  const [script, told] = await Promise.all([
    boardScript(game),
    historyFor(seat),
    known.learn(latest.seats),
  ]);
  let names = known.of(latest.seats);
  const first = told.find(({ events }) => events.some((event) => event.matchStarted))?.version ?? 1;
  const stage = new Stage(game, script, () =>
    Promise.reject(new Error(refusal("match_over").text)),
  );
  const scrubber = new Scrubber(first, latest.version, Number(query.get("at")) || first, catchUp);
  const wording = new Wording(script, latest);
  const story = new Story(
    wording,
    (entry) => stage.point(entry),
    (version) => scrubber.go(version),
  );
  const element = html("div", { key: "table", class: "table replay" });
  /** @type {import("../client.js").Voiding | undefined} */
  let voiding;
  const ledger =
    latest.outcome &&
    ledgerLine(latest, (inclusion) => {
      if (voiding || !inclusion.voiding) return;
      voiding = inclusion.voiding;
      catchUp();
    });
  const checks = () =>
    ledger
      ? proof(latest, names, told, ledger)
      : html(
          "p",
          { key: "proof", class: "kifu-proof card" },
          say("This match is still being played. ", "この対局は進行中です。"),
          toTable,
        );
  let checked = checks();
  let fetching = false;

  /** One position is fetched at a time, so a fast drag skips those in between. */
  async function catchUp() {
    if (fetching) return;
    fetching = true;
    try {
      for (let drawn = ""; drawn !== `${scrubber.version} ${seat}`; ) {
        const [version, from] = [scrubber.version, seat];
        const [match, entries] = await Promise.all([positionAt(version, from), historyFor(from)]);
        draw(match, entries.slice(0, latest.version), from);
        drawn = `${version} ${from}`;
      }
      // So that a step either way shows at once on a slow link.
      for (const near of [scrubber.version + 1, scrubber.version - 1]) {
        if (near >= first && near <= latest.version) positionAt(near, seat);
      }
    } catch (error) {
      notify(explain(error).text);
    } finally {
      fetching = false;
    }
  }

  /**
   * @param {Match} match
   * @param {Entry[]} all
   * @param {number | null} from
   */
  function draw(match, all, from) {
    const { options, view, toAct, version, outcome = null } = match;
    const entries = all.slice(0, version);
    const last = entries.at(-1);
    // Whether it counted is known only from the ending.
    const terms = { rated: latest.outcome?.rated ?? latest.rated, voided: Boolean(voiding) };
    const shown = { game, match: { ...match, ...terms }, wording, names, seat: own };
    const url = addressOf("replay", latest);
    url.searchParams.set("at", `${version}`);
    url.searchParams.set("seat", `${from ?? "none"}`);
    Object.assign(element.dataset, { version, status: match.status });
    redraw(
      element,
      banner(
        { ...shown, seat: null },
        {
          last,
          aside: last && html("time", { class: "soft", datetime: last.time }, timeOfDay(last.time)),
          prompts: voiding && prompt("voided", voidingWords(voiding)),
        },
      ),
      scrubber.element,
      stage.element,
      players(
        shown,
        match.seats.map((one) => clockAt(one, last)),
      ),
      story.element,
      html(
        "footer",
        { class: "card" },
        pointOfView(),
        linkToCopy(say("Link to this position", "この局面へのリンク"), url),
      ),
      checked,
    );
    redraw(main, element);
    stage.show({
      options,
      view,
      legalMoves: [],
      seat: from,
      playing: false,
      toAct,
      standIns: match.seats.flatMap((one, at) => (one.standIn ? [at] : [])),
      names,
      entries,
      outcome,
    });
    story.show(all, names);
    story.mark(version);
    showAddress(url);
  }

  function pointOfView() {
    /** @param {{currentTarget: HTMLSelectElement}} event */
    const onchange = ({ currentTarget: { value } }) => {
      seat = value === "none" ? null : Number(value);
      catchUp();
    };
    return field(
      say("Point of view", "視点"),
      html(
        "select",
        { value: `${seat ?? "none"}`, onchange },
        html("option", { value: "none" }, say("A spectator", "観戦者")),
        seats.map((one) => html("option", { value: `${one}` }, names[one])),
      ),
    );
  }

  await catchUp();
  keepFresh(async () => {
    await known.refresh(latest.seats);
    if (known.of(latest.seats).join("\n") === names.join("\n")) return;
    names = known.of(latest.seats);
    checked.remove();
    checked = checks();
    await catchUp();
  }, NAMES_REFRESH_MS);
});

/**
 * A seat's bank and deadline, as they stood when an entry was made.
 * @param {import("../client.js").Seat} seat
 * @param {Entry} [entry]
 */
function clockAt({ bankMs, waitingSince, deadline }, entry) {
  const usedMs =
    entry && waitingSince && deadline ? Date.parse(entry.time) - Date.parse(waitingSince) : 0;
  const due =
    deadline && say(`due ${timeOfDay(deadline, entry)}`, `期限 ${timeOfDay(deadline, entry)}`);
  if (bankMs === undefined && !due) return undefined;
  return [
    bankMs !== undefined && stopped(bankMs - usedMs),
    due && html("span", { class: "due" }, due),
  ];
}

/**
 * @param {string} time
 * @param {Entry} [entry] The date is given too, if it is not this entry's.
 */
function timeOfDay(time, entry) {
  const [moment, then] = [new Date(time), new Date(entry?.time ?? time)];
  const dateStyle = moment.toDateString() === then.toDateString() ? undefined : "short";
  return moment.toLocaleString(language, { dateStyle, timeStyle: "medium", hour12: false });
}

let addressTimer = 0;

/**
 * Browsers refuse an address that changes too often.
 * @param {URL} url
 */
function showAddress(url) {
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, "", url), 150);
}

/** @param {number | null} seat */
function lookingFrom(seat) {
  return { inviteCode, ...(seat === null ? { spectate: true } : { seat }) };
}

/** @param {number | null} seat */
async function historyFor(seat) {
  /** @type {Entry[]} */
  const entries = histories.get(seat) ?? [];
  for (let pageToken = ""; !histories.has(seat); ) {
    const query = { ...lookingFrom(seat), language, pageToken };
    const page = await client.request("GET", matchPath(matchId, "entries"), query);
    entries.push(...page.entries);
    pageToken = page.nextPageToken;
    if (!pageToken) histories.set(seat, entries);
  }
  return entries;
}

/**
 * @param {number} version
 * @param {number | null} seat
 * @returns {Promise<Match>}
 */
function positionAt(version, seat) {
  const key = `${version} ${seat}`;
  const match =
    positions.get(key) ??
    client.request("GET", matchPath(matchId), { ...lookingFrom(seat), version });
  match.catch(() => positions.delete(key));
  if (positions.size >= POSITIONS_KEPT) positions.clear();
  positions.set(key, match);
  return match;
}
