// Has the server parse a TOML or JSON file, with the same code as `kifu pack`.

import { Kifu, KifuError } from "/static/client.js";
import { Mistakes } from "./mistakes.js";
import { say } from "./words.js";

const MOST_MIB = 2;
const PATIENCE_SECONDS = 5;

/**
 * For the reasons and hints of a DocumentMistake, whose own message is in English.
 * @type {Record<string, string>}
 */
const JAPANESE = {
  empty: "中身が空です",
  not_text: "文字コードを判別できません。UTF-8で保存してください",
  not_json: "JSONの誤りです",
  not_toml: "TOMLの誤りです",
  too_deep: "入れ子が深すぎるか、数が長すぎます",
  repeated_key: "キーが重複しています",
  no_json_form: "日付・時刻・nan・infは使えません",
  code_fence: "（前後の```の行を消してください）",
  comment: "（JSONにコメントは書けません。TOMLでは#で始めます）",
  lookalike: "（この行に全角の空白・記号・数字があります）",
};

/**
 * @param {Blob} file
 * @returns {Promise<Record<string, unknown>>}
 */
export async function readTree(file) {
  if (file.size > MOST_MIB * 2 ** 20) {
    throw new Mistakes([say(`it is larger than ${MOST_MIB} MiB`, `${MOST_MIB} MiBを超えています`)]);
  }
  const { json, mistake } = await send(file);
  if (!mistake) return JSON.parse(json);
  const { reason, message, line, column, hint } = mistake;
  const place = line ? say(`line ${line}, column ${column}: `, `${line}行${column}文字目: `) : "";
  const japanese = `${JAPANESE[reason] ?? ""}${JAPANESE[hint] ?? ""}`;
  // These name a key, or what the parser expected.
  const detailed = !hint && ["not_json", "not_toml", "repeated_key"].includes(reason);
  throw new Mistakes([place + say(message, detailed ? `${japanese}（${message}）` : japanese)]);
}

/** @param {Blob} file */
async function send(file) {
  const packed = new Response(file.stream().pipeThrough(new CompressionStream("gzip")));
  const bytes = new Uint8Array(await packed.arrayBuffer());
  const content = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const kifu = new Kifu({ patience: PATIENCE_SECONDS });
  try {
    return await kifu.request("POST", "/v1/documents/parse", { content, gzipped: true });
  } catch (error) {
    if (!(error instanceof KifuError)) throw error;
    const cause =
      error.reason === "too_large"
        ? say("it is too large to send to this server", "大きすぎてサーバーに送れません")
        : say(
            "the server could not read it just now; choose it again",
            "今はサーバーで読み込めません。もう一度選んでください",
          );
    throw new Mistakes([cause]);
  }
}
