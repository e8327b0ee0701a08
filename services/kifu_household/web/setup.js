// The game's fields in the "New match" form.

import { html, redraw } from "/static/kit.js";
import { button, filePicker, group, hint, menu, mistakeList, tile } from "./controls.js";
import { Mistakes, mistakesIn } from "./mistakes.js";
import { readPack } from "./shapes.js";
import { unsound } from "./unsound.js";
import { read, say, speak } from "./words.js";

/** @import { Pack } from "./messages.js" */

const MOST_CHARACTERS = 10;
const STARTER = new URL("starter.toml", import.meta.url);

/** @type {NonNullable<import("/static/contract.js").BoardScript["setup"]>} */
export function setup(root, { language }) {
  speak(language);
  const chosen = {
    characters: 3,
    master: "automatic",
    cards: true,
    scenario: "",
    /** @type {Partial<Pack> | undefined} */
    starter: undefined,
    /** @type {Partial<Pack> | undefined} */
    pack: undefined,
    /** @type {string[]} */
    mistakes: [],
  };
  /** @type {Promise<void> | undefined} */
  let loading;
  let fileName = "";

  /** @param {Partial<typeof chosen>} changes */
  function choose(changes) {
    Object.assign(chosen, changes);
    redraw(root, html("div", { class: "hh-board hh-stack" }, people(), packs(), game()));
  }

  /** @param {File} file */
  function load(file) {
    fileName = file.name;
    loading = readPack(file).then(
      (pack) => choose({ pack, scenario: "", mistakes: [] }),
      (error) => choose({ pack: undefined, scenario: "", mistakes: mistakesIn(file, error) }),
    );
    return loading;
  }

  function people() {
    const masters = [
      [
        "automatic",
        say("Automatic", "自動"),
        say("Everyone has a character", "全員がキャラクターを担当"),
      ],
      ["me", say("I am", "自分"), say("You judge and narrate", "裁定と語りを担当")],
      [
        "other",
        say("Someone else", "ほかの人"),
        say("Whoever takes the first seat", "最初の席の人かボットが担当"),
      ],
    ].map(([master, name, meaning]) =>
      tile(
        { name: "master", checked: master === chosen.master, onchange: () => choose({ master }) },
        html("b", {}, name),
        " ",
        html("small", {}, meaning),
      ),
    );
    return [
      menu(
        say("Characters", "キャラクターの人数"),
        Array.from({ length: MOST_CHARACTERS }, (_, n) => [n + 1, `${n + 1}`]),
        chosen.characters,
        (characters) => choose({ characters }),
      ),
      group(say("Who is the master?", "マスター"), "hh-picks hh-narrow", masters),
    ];
  }

  function packs() {
    const { pack, starter, mistakes } = chosen;
    const title = read((pack ?? starter)?.title);
    const inUse = pack ? title : say(`The starter pack: ${title}`, `スターターパック：${title}`);
    const back = () => choose({ pack: undefined, scenario: "", mistakes: [] });
    const template = { href: STARTER, download: "pack.toml" };
    return group(
      say("Pack", "パック"),
      "hh-stack",
      mistakes.length === 0 && html("p", { key: "pack", class: "hh-deed", role: "status" }, inUse),
      mistakeList(mistakes),
      html(
        "div",
        { key: "files", class: "row" },
        filePicker(say("Load a pack (TOML or JSON)", "パックを読み込む（TOML・JSON）"), load),
        (pack || mistakes.length > 0) &&
          button(say("Use the starter pack", "スターターパックに戻す"), back),
        html(
          "a",
          template,
          say("Save the starter pack, to edit", "スターターパックを保存して編集"),
        ),
      ),
    );
  }

  function game() {
    const scenarios = (chosen.pack ?? chosen.starter)?.scenarios ?? [];
    /** @type {[string, string][]} */
    const titles = scenarios.map(({ id, title }) => [id, read(title)]);
    const text = read(scenarios.find(({ id }) => id === chosen.scenario)?.text);
    const onchange = () => choose({ cards: !chosen.cards });
    return [
      menu(
        say("Scenario", "シナリオ"),
        [["", say("Leave it to chance", "おまかせ")], ...titles],
        chosen.scenario,
        (scenario) => choose({ scenario }),
      ),
      text && hint(text),
      html(
        "label",
        { key: "cards", class: "row" },
        html("input", { type: "checkbox", checked: chosen.cards, onchange }),
        say("Play with cards", "カードを使う"),
        html(
          "span",
          { class: "soft" },
          say("Aces, jokers and hectic days", "エース、ジョーカー、多忙な日"),
        ),
      ),
    ];
  }

  choose({});
  fetch(STARTER)
    .then(async (answer) => choose({ starter: await readPack(await answer.blob()) }))
    // Without its list of scenarios, chance can still pick one.
    .catch(() => {});

  const mendIt = say(
    "Mend the pack and load it again, or use the starter pack.",
    "パックを直して読み込み直すか、スターターパックに戻してください。",
  );
  return {
    explain(message) {
      if (!chosen.pack) return;
      choose({ mistakes: mistakesIn({ name: fileName }, new Mistakes(unsound(message))) });
      return mendIt;
    },
    async read() {
      await loading;
      const { characters, master, cards, scenario, pack, mistakes } = chosen;
      if (mistakes.length > 0) throw new Error(mendIt);
      const seated = master !== "automatic";
      return {
        options: {
          master: seated ? "MASTER_SEAT" : "MASTER_AUTOMATIC",
          withoutCards: !cards,
          scenario,
          pack,
        },
        seatCount: characters + Number(seated),
        seat: master === "other" ? 1 : 0,
      };
    },
  };
}
