// The page at /api. Its address ends in #OPERATION or #message/NAME.

import { html } from "../kit.js";
import { address } from "../shell/addresses.js";
import { describeMessage, describeOperation, overview, verbOf } from "./describing.js";
import { fetchReference, operationsOf } from "./reference.js";
import { trial } from "./trying.js";

/** @import { Child } from "../kit.js" */
/** @import { Operation, Reference } from "./reference.js" */

const main = html("main");
const nav = html("nav", { "aria-label": "Operations and messages" });
const logo = html("img", { src: "/static/art/icon.svg", alt: "", width: 28, height: 28 });
const header = html(
  "header",
  {},
  html("a", { class: "brand", href: address("/") }, logo, "Kifu"),
  html("a", { href: "#" }, "API"),
  html("a", { class: "soft", href: "/openapi.json" }, "openapi.json"),
);

document.body.prepend(header, nav, main);
fetchReference().then(open, (error) => {
  main.append(html("p", { class: "bad", role: "alert" }, `${error.message} Reload to try again.`));
});

/** @param {Reference} reference */
function open(reference) {
  const operations = operationsOf(reference);
  const search = html("input", { type: "search", placeholder: "Search", "aria-label": "Search" });
  const index = html("div", { class: "index" });
  search.oninput = () => {
    index.replaceChildren(...contents(reference, operations, search.value.trim().toLowerCase()));
    markCurrent();
  };
  nav.append(search, index);
  search.dispatchEvent(new Event("input"));
  show(reference, operations);
  addEventListener("hashchange", () => {
    show(reference, operations);
    scrollTo(0, 0);
    main.querySelector("h1")?.focus();
  });
}

/**
 * @param {Reference} reference
 * @param {Operation[]} operations
 */
function show(reference, operations) {
  const { schemas } = reference.components;
  const operation = operations.find(({ operationId }) => location.hash === `#${operationId}`);
  const message = Object.keys(schemas).find((name) => location.hash === `#message/${name}`);
  /** @type {Child} */
  let text = overview(reference);
  if (operation) text = describeOperation(reference, operation);
  else if (message) text = describeMessage(message, schemas[message]);
  main.replaceChildren(html("article", {}, text));
  if (operation && !operation["x-frames"]) main.append(trial(reference, operation));
  document.title = [operation?.operationId ?? message, "Kifu API"].filter(Boolean).join(" · ");
  markCurrent();
}

function markCurrent() {
  for (const link of nav.querySelectorAll("a")) {
    link.ariaCurrent = link.hash === location.hash ? "page" : null;
  }
}

/**
 * @param {Reference} reference
 * @param {Operation[]} operations
 * @param {string} sought
 */
function contents({ tags, components }, operations, sought) {
  /** @param {string} text */
  const fits = (text) => text.toLowerCase().includes(sought);
  const found = operations.filter((one) => fits(`${one.operationId} ${one.path} ${one.summary}`));
  const messages = Object.keys(components.schemas).filter(fits);
  const groups = [
    ...tags.map(({ name }) => ({
      name,
      open: true,
      links: found
        .filter((one) => one.tags.includes(name))
        .map((one) =>
          html("a", { href: `#${one.operationId}` }, verbOf(one), " ", one.operationId),
        ),
    })),
    {
      name: "Messages",
      open: Boolean(sought),
      links: messages.map((name) => html("a", { href: `#message/${name}` }, name)),
    },
  ].filter(({ links }) => links.length);
  if (!groups.length) return [html("p", { class: "soft" }, "Nothing has those words.")];
  return groups.map(({ name, open, links }) =>
    html("details", { open }, html("summary", {}, name), links),
  );
}
