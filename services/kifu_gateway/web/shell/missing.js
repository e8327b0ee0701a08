// What a browser is shown at an address that has no page.

import { html, redraw } from "../kit.js";
import { lobbyLink, openPage } from "./frame.js";
import { say } from "./language.js";
import { refusal } from "./refusals.js";

openPage(async (main) => {
  const title = say("No such page", "ページが見つかりません");
  document.title = `${title} · Kifu`;
  redraw(
    main,
    html(
      "div",
      { class: "kifu-state empty" },
      html("h1", {}, title),
      html("p", {}, refusal("no_such_route").text),
      lobbyLink(),
    ),
  );
});
