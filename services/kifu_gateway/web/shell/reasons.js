// Every reason for which the server or the client refuses, in English and Japanese.
// A test holds this table against their source. A game words its own rules.

/** @typedef {[en: string, ja: string]} Words */

/** @type {Words} */
const SIGNED_OUT = [
  "You are no longer signed in. Reload the page.",
  "サインインが無効になりました。ページを再読み込みしてください。",
];
/** @type {Words} */
const DOWN = ["The server can't be reached just now.", "現在サーバーに接続できません。"];
/** @type {Words} */
const CROWDED = [
  "The server is busy. Try again in a moment.",
  "サーバーが混み合っています。少し待ってからやり直してください。",
];
/** @type {Words} */
const TOO_MANY_TABS = [
  "You have too many tables open. Close some tabs.",
  "開いている卓が多すぎます。タブをいくつか閉じてください。",
];
/** @type {Words} */
const FAULT = [
  "Something is wrong at the server. Tell whoever runs this site.",
  "サーバーで問題が起きました。運営者に連絡してください。",
];
/** @type {Words} For what this app never asks, unless the server has changed under it. */
const OUT_OF_DATE = [
  "The server didn't understand this page. Reload it.",
  "サーバーがこのページの要求を理解できませんでした。再読み込みしてください。",
];
/** @type {Words} */
const OTHER_DICE = [
  "The server has changed its sealed promise about this match's chance, so the rolls and shuffles may be rigged. Don't play on. Save your receipts: they are your evidence.",
  "この対局の乱数について、サーバーが封をした約束を後から変えました。出目や配りが操作されているおそれがあります。対局を続けず、証拠となる受領証を保存してください。",
];

/** @type {Record<string, Words>} */
export const REASONS = {
  already_asked: ["You have asked for a pause already.", "すでに中断を申し出ています。"],
  already_offered: ["You have offered a draw already.", "すでに引き分けを提案しています。"],
  already_paused: ["The match is paused already.", "対局はすでに中断中です。"],
  already_seated: ["You already have a seat here.", "すでに席に着いています。"],
  already_started: ["The match has already started.", "対局はすでに始まっています。"],
  already_voided: ["The result has been voided already.", "この結果はすでに無効になっています。"],
  bad_credential: FAULT,
  bad_options: [
    "The game can't be played with these settings. Check them.",
    "この設定では遊べません。内容を確かめてください。",
  ],
  bad_page_token: OUT_OF_DATE,
  bad_receipt: [
    "The server's receipt has a false signature, so nothing that it says can be proved. Don't play on.",
    "サーバーの受領証の署名が正しくないため、何も証明できません。対局を続けないでください。",
  ],
  bad_token: SIGNED_OUT,
  bot_seated: ["A bot is playing that seat already.", "その席はすでにボットが打っています。"],
  busy: ["Your last move is still on its way.", "前の手を送信中です。"],
  command_id_reused: OUT_OF_DATE,
  commitment_changed: OTHER_DICE,
  commitment_differs: OTHER_DICE,
  guests_off: [
    "Guests can't play here. Sign in on the site that sent you.",
    "ここではゲストは遊べません。案内元のサイトからサインインしてください。",
  ],
  history_diverged: [
    "The server now tells another history than the one you saw. Save your receipts, and tell whoever runs this site.",
    "サーバーの履歴が、これまでに見たものと異なります。受領証を保存し、運営者に連絡してください。",
  ],
  internal: FAULT,
  key_missing: FAULT,
  ledger_too_short: OUT_OF_DATE,
  lifecycle_too_old: [
    "This match began before that was possible.",
    "この対局は古い形式のため、その操作はできません。",
  ],
  malformed: [
    "Something that you entered can't be used. Check it.",
    "入力した内容に、使えないものがあります。確かめてください。",
  ],
  match_damaged: FAULT,
  match_over: ["The match is over.", "対局は終了しています。"],
  match_running: ["The match is still being played.", "対局はまだ終わっていません。"],
  no_draws: ["This game has no agreed draws.", "このゲームでは合意による引き分けはできません。"],
  no_rematch: ["The host allows no rematch of this match.", "この対局の再戦は認められていません。"],
  no_stand_ins: [
    "In this game only the host can call a stand-in.",
    "このゲームで代打ちを呼べるのは運営だけです。",
  ],
  no_such_delivery: OUT_OF_DATE,
  no_such_game: ["That game isn't played here.", "そのゲームはここでは遊べません。"],
  no_such_match: [
    "There is no such match, or it is private. Check that the link is whole.",
    "対局が見つからないか、非公開です。リンクが途中で切れていないか確かめてください。",
  ],
  no_such_player: [
    "There is no such player. They may have erased themselves.",
    "プレイヤーが見つかりません。消去された可能性があります。",
  ],
  no_such_request: [
    "That search has ended. Start another.",
    "その検索は終了しました。もう一度探してください。",
  ],
  no_such_route: [
    "There is no page at this address. Check that the link is whole.",
    "このアドレスにページはありません。リンクが途中で切れていないか確かめてください。",
  ],
  no_such_seat: ["This table has no such seat.", "この卓にその席はありません。"],
  no_such_version: ["The match has no such position.", "この対局にその局面はありません。"],
  no_such_webhook: OUT_OF_DATE,
  no_token: ["Only those who have signed in can see this.", "見るにはサインインが必要です。"],
  nobody_to_agree: ["A bot never agrees to a draw.", "ボットは引き分けに応じません。"],
  not_absent: ["That player still has time to move.", "そのプレイヤーにはまだ時間があります。"],
  not_allowed: ["That isn't allowed here.", "ここではその操作はできません。"],
  not_due: ["It isn't time for that yet.", "まだその時間ではありません。"],
  not_paused: ["The match is no longer paused.", "対局はすでに再開しています。"],
  not_seated: ["You have no seat in this match.", "この対局にあなたの席はありません。"],
  not_started: ["The match hasn't started yet.", "対局はまだ始まっていません。"],
  out_of_turn: ["It isn't your turn yet.", "あなたの手番ではありません。"],
  overloaded: CROWDED,
  paused: ["The match is paused.", "対局は中断中です。"],
  paused_by_host: [
    "The host paused the match, and only the host can resume it.",
    "運営が中断しました。再開できるのは運営だけです。",
  ],
  player_gone: [
    "A player of this match is no longer here.",
    "この対局のプレイヤーに、もういない人がいます。",
  ],
  rate_limited: CROWDED,
  resigned: ["You have resigned from this match.", "すでに投了しています。"],
  rules_failed: FAULT,
  seat_empty: ["Nobody has that seat.", "その席には誰もいません。"],
  seat_reserved: ["That seat is kept for someone else.", "その席はほかの人の予約席です。"],
  seat_resigned: ["That player has resigned.", "そのプレイヤーは投了しています。"],
  seat_taken: ["Someone took that seat first.", "その席は先に埋まりました。"],
  stale_version: [
    "The table changed before your move arrived. Look again.",
    "手が届く前に局面が変わりました。もう一度確認してください。",
  ],
  stand_in_seated: [
    "A stand-in is playing for you. Take your seat back first.",
    "代打ちが打っています。先に席へ戻ってください。",
  ],
  suspended: [
    "You are suspended. Ask whoever runs this site why.",
    "あなたは利用を停止されています。理由は運営者に問い合わせてください。",
  ],
  token_expired: SIGNED_OUT,
  token_revoked: SIGNED_OUT,
  too_large: ["That is too long. Shorten it.", "長すぎます。短くしてください。"],
  too_many_open_matches: [
    "Too many of your matches are waiting for players. Fill one first.",
    "参加者を待っている対局が多すぎます。先にどれかを始めてください。",
  ],
  too_many_pauses: [
    "You have asked for as many pauses as one may.",
    "中断を申し出られる回数の上限に達しました。",
  ],
  too_many_rematches: [
    "Too many offers of this rematch came to nothing. Open a new match.",
    "再戦の申し込みが何度も成立しませんでした。新しい対局を作ってください。",
  ],
  too_many_requests_waiting: [
    "You are looking for too many games at once. Stop one search first.",
    "同時に探している対局が多すぎます。先にどれかをやめてください。",
  ],
  too_many_sockets: TOO_MANY_TABS,
  too_many_watches: TOO_MANY_TABS,
  too_slow: DOWN,
  unavailable: DOWN,
  unexpected_answer: DOWN,
  unreachable: DOWN,
  wrong_method: OUT_OF_DATE,
};
