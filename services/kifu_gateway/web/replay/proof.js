// What verifying an ended match found, and the files with which to check it for oneself.

import { matchPath } from "../client.js";
import { html, redraw, saveFile } from "../kit.js";
import { acting } from "../shell/acting.js";
import { listed, say } from "../shell/language.js";
import { stones } from "../shell/notices.js";
import { receiptsButton } from "../shell/receipts.js";
import { explain } from "../shell/refusals.js";
import { client } from "../shell/visitor.js";

/** @import { Verification } from "../client.js" */

/**
 * @param {import("../client.js").Match} match
 * @param {string[]} names
 * @param {import("../contract.js").Entry[]} entries
 * @param {Node} ledger What the ledger says of it.
 */
export function proof({ matchId, inviteCode }, names, entries, ledger) {
  const finding = html(
    "div",
    { role: "status" },
    html("h2", {}, say("Verifying", "検証中"), stones()),
  );
  const download = acting(async () => {
    const record = await client.getRecordFile(matchId, { inviteCode });
    saveFile(`${matchId}.json`, record.slice());
  });
  const receipts = client.receipts(matchId);
  const broken = receipts.find(({ version, hash }) => entries[version - 1]?.hash !== hash);

  client.request("GET", matchPath(matchId, "verification"), { inviteCode }).then(
    (found) =>
      redraw(finding, broken ? contradiction(broken.version) : told(found, names, receipts.length)),
    (error) => redraw(finding, verdict("", say("Not verified", "未検証"), explain(error).text)),
  );
  const command = html("code", {}, "kifu verify");
  return html(
    "section",
    { key: "proof", class: "kifu-proof card" },
    finding,
    ledger,
    html(
      "p",
      { class: "soft" },
      say(
        ["That is the server's own check. To trust nobody, run ", command, " on the record."],
        [
          "これはサーバー自身による検証です。自分で確かめるには、記録を ",
          command,
          " にかけてください。",
        ],
      ),
    ),
    html(
      "div",
      { class: "row" },
      html("button", { onclick: download }, say("Download the record", "記録をダウンロード")),
      receipts.length > 0 && receiptsButton(client, matchId),
    ),
  );
}

/**
 * @param {Verification} found
 * @param {string[]} names
 * @param {number} receipts
 */
function told({ sound, badVersion, why, entries, entropySeats, rulesMissing }, names, receipts) {
  if (rulesMissing) {
    const text = say(
      "The chain and its signature hold, but the server lacks the rules to replay the moves.",
      "ハッシュの連鎖と署名は正しいものの、手を再現するためのルールがサーバーにありません。",
    );
    return verdict("", say("Partly verified", "一部のみ検証済み"), text);
  }
  if (!sound)
    return unsound(say(`At entry ${badVersion}: ${why}`, `${badVersion}番目の記録：${why}`));
  const who = listed(entropySeats.map((seat) => names[seat]));
  return verdict(
    "sound",
    say("Verified", "検証済み"),
    say(
      `All ${entries} entries follow the rules, and the chain and its signature hold. `,
      `全${entries}件の記録がルールどおりで、ハッシュの連鎖と署名も正しいものです。`,
    ),
    who
      ? say(`${who} added to the seed of its chance. `, `乱数の種には${who}も加わりました。`)
      : say(
          "No player added to the seed of its chance. ",
          "乱数の種に加わったプレイヤーはいません。",
        ),
    receipts > 0 ? say("Your receipts agree.", "あなたの受領証とも一致します。") : "",
  );
}

/** @param {number} version */
function contradiction(version) {
  return unsound(
    say(
      `Your receipt for entry ${version} is of another history. Save your receipts and the record.`,
      `${version}番目の記録が、あなたの受領証と一致しません。受領証と記録を保存してください。`,
    ),
  );
}

/** @param {string} text */
function unsound(text) {
  return verdict("unsound", say("Not sound", "検証に失敗"), text);
}

/**
 * @param {string} kind
 * @param {string} title
 * @param {string[]} text
 */
function verdict(kind, title, ...text) {
  return [html("h2", { class: kind }, title), html("p", {}, text)];
}
