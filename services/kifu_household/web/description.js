// What a visitor should know of a table before sitting at it.

import { quote, read, say, speak } from "./words.js";

/** @type {NonNullable<import("/static/contract.js").BoardScript["describe"]>} */
export function describe({ options, unusualOptions, seatCount, language }) {
  speak(language);
  /** @type {import("./messages.js").Options} */
  const { master, withoutCards, scenario, pack } = options;
  const seated = master === "MASTER_SEAT";
  const chosen = quote(read(pack.scenarios.find(({ id }) => id === scenario)?.title));
  const title = quote(read(pack.title));
  const unusual = [
    seated && say("With a master", "マスターあり"),
    unusualOptions.includes("pack") && say(`A pack of its own: ${title}`, `独自のパック${title}`),
    chosen && say(`Scenario: ${chosen}`, `シナリオ${chosen}`),
    withoutCards && say("Without cards", "カードなし"),
  ];
  const roleOf = (/** @type {number} */ seat) => (seated && !seat ? say("Master", "マスター") : "");
  return {
    roles: Array.from({ length: seatCount }, (_, seat) => roleOf(seat)),
    unusual: unusual.flatMap((phrase) => phrase || []),
  };
}
