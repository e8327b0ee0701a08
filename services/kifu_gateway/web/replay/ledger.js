// Where an ended match stands in its game's ledger, and whether its result was voided.

import { matchPath } from "../client.js";
import { html, redraw, saveFile } from "../kit.js";
import { ask, keepFresh } from "../shell/fresh.js";
import { language, say } from "../shell/language.js";
import { client } from "../shell/visitor.js";

/** @import { Inclusion } from "../client.js" */

const REFRESH_MS = 15_000;

/**
 * @param {import("../client.js").Match} match
 * @param {(inclusion: Inclusion) => void} onAnswer
 */
export function ledgerLine({ matchId, inviteCode }, onAnswer) {
  const element = html("div", { class: "ledger" });
  const unproved = say(
    "The server has not yet shown this ending in its public ledger.",
    "この終局が公開台帳に載っていることは、まだ示されていません。",
  );
  let proved = false;
  keepFresh(async () => {
    /** @type {Inclusion | undefined} */
    const found = await ask(client, matchPath(matchId, "inclusion"), { inviteCode }).catch(
      () => {},
    );
    if (found?.kind !== "ended") return proved || redraw(element, html("p", {}, unproved));
    proved = true;
    const [number, size] = [found.index + 1, found.size].map((one) => one.toLocaleString(language));
    const save = () => saveFile(`${matchId}.inclusion.json`, JSON.stringify(found, null, 2));
    redraw(
      element,
      html(
        "p",
        {},
        say(
          `The server lists this ending in its public ledger, as number ${number} of ${size}. `,
          `サーバーによると、この終局は公開台帳の全${size}件中${number}番目に載っています。`,
        ),
        html("button", { class: "link", onclick: save }, say("Save the proof", "証明を保存")),
      ),
    );
    onAnswer(found);
  }, REFRESH_MS);
  return element;
}

/** @param {import("../client.js").Voiding} voiding */
export function voidingWords({ time = "", note }) {
  const day = new Date(time).toLocaleDateString(language, { dateStyle: "long" });
  return [
    say(
      `The host voided this result on ${day}, so it counts for nothing. `,
      `この結果は${day}に運営が無効としたため、成績に数えられません。`,
    ),
    note && html("q", {}, note),
  ];
}
