// The reference itself: the overview, an operation, a message.

import { html } from "../kit.js";
import { nameIn, resolve, schemaOf } from "./reference.js";

/** @import { Child } from "../kit.js" */
/** @import { Operation, Reference, Schema } from "./reference.js" */

/** @param {Reference} reference */
export function overview({ info, components }) {
  const schemes = Object.entries(components.securitySchemes);
  return [
    html("h1", { tabindex: -1 }, "The Kifu API"),
    html("p", {}, prose(info.description)),
    section("Tokens", rows(schemes.map(([name, { description }]) => [name, "", description]))),
    section(
      "A first match",
      html(
        "ol",
        {},
        step("CreatePlayer", "gives you a token."),
        step("CreateMatch", "opens a match. Its id is filled in for you from then on."),
        step("SeatBot", "gives you an opponent."),
        step("JoinMatch", "takes the last seat, which starts the match."),
        step("GetMatch", "lists your legal moves once it is your turn."),
        step("MakeMove", "plays one of them."),
      ),
    ),
    section(
      "Errors",
      html(
        "p",
        {},
        "Each is an ",
        typeOf({ $ref: "Error" }),
        ". A refused command writes nothing.",
      ),
    ),
  ];
}

/**
 * @param {string} name
 * @param {string} words
 */
function step(name, words) {
  return html("li", {}, html("a", { href: `#${name}` }, name), ` ${words}`);
}

/**
 * @param {Reference} reference
 * @param {Operation} operation
 */
export function describeOperation(reference, operation) {
  const { parameters = [], responses, "x-frames": frames } = operation;
  const [body, answer] = [schemaOf(operation.requestBody), schemaOf(responses[200])];
  const refusals = Object.entries(responses).filter(([status]) => Number(status) >= 400);
  return [
    html("h1", { tabindex: -1 }, operation.operationId),
    html("p", { class: "route" }, verbOf(operation), html("code", {}, operation.path)),
    html("p", {}, prose(`${operation.summary} ${operation.description ?? ""}`)),
    html("p", { class: "soft" }, prose(callersOf(operation))),
    parameters.length > 0 &&
      section(
        "Parameters",
        rows(
          parameters.map((p) => [p.name, [typeOf(p.schema), `, in the ${p.in}`], p.description]),
        ),
      ),
    body && section("Body", fieldsOf(body, true)),
    frames &&
      section(["Frames to send: ", typeOf(frames.sent)], fieldsOf(resolve(reference, frames.sent))),
    frames &&
      section(
        ["Frames that come: ", typeOf(frames.received)],
        fieldsOf(resolve(reference, frames.received)),
      ),
    answer && section(["Answer: ", typeOf(answer)], fieldsOf(resolve(reference, answer))),
    refusals.length > 0 &&
      section(
        "Refusals",
        rows(
          refusals.map(([status, { $ref, description }]) => [
            status,
            "",
            $ref ? reference.components.responses[nameIn($ref)].description : description,
          ]),
        ),
      ),
  ];
}

/**
 * @param {string} name
 * @param {Schema} schema
 */
export function describeMessage(name, schema) {
  const choices = schema.anyOf?.map(typeOf) ?? schema.enum?.map((word) => html("code", {}, word));
  return [
    html("h1", { tabindex: -1 }, name),
    schema.description && html("p", {}, prose(schema.description)),
    choices
      ? section(
          "One of",
          html(
            "ul",
            {},
            choices.map((choice) => html("li", {}, choice)),
          ),
        )
      : section("Fields", fieldsOf(schema) || html("p", { class: "soft" }, "It has none.")),
  ];
}

/** @param {Operation} operation */
export function verbOf({ verb }) {
  return html("span", { class: "verb", "data-verb": verb }, verb);
}

/** @param {Operation} operation */
function callersOf({ security }) {
  if (!security.length || security.some((way) => !Object.keys(way).length)) {
    return "Anyone may call it.";
  }
  const ways = security.map(({ serverKey }) =>
    serverKey ? `a server key with the scope \`${serverKey[0]}\`` : "a player's token",
  );
  return `It needs ${ways.join(", or ")}.`;
}

/**
 * @param {Schema} schema
 * @param {boolean} [sent] In an answer, `required` only says that a field is always written.
 */
function fieldsOf({ properties = {}, required = [] }, sent = false) {
  const fields = Object.entries(properties);
  return (
    fields.length > 0 &&
    rows(
      fields.map(([name, field]) => [
        name,
        [typeOf(field), sent && required.includes(name) && html("strong", {}, " required")],
        field.description,
      ]),
    )
  );
}

/**
 * @param {Schema} schema
 * @returns {Child}
 */
function typeOf(schema) {
  if (schema.$ref) {
    const name = nameIn(schema.$ref);
    return html("a", { href: `#message/${name}` }, name);
  }
  if (schema.items) return ["list of ", typeOf(schema.items)];
  if (schema.additionalProperties) return ["map of ", typeOf(schema.additionalProperties)];
  return (
    schema.enum?.join(" | ") ?? schema.format ?? schema.contentEncoding ?? schema.type ?? "any"
  );
}

/** @param {[name: string, type: Child, meaning: string | undefined][]} items */
function rows(items) {
  return html(
    "dl",
    {},
    items.map(([name, type, meaning]) =>
      html(
        "div",
        {},
        html("dt", {}, html("code", {}, name), " ", html("span", { class: "soft" }, type)),
        html("dd", {}, prose(meaning ?? "")),
      ),
    ),
  );
}

/**
 * @param {Child} title
 * @param {Child} content
 */
function section(title, content) {
  return html("section", {}, html("h2", {}, title), content);
}

/**
 * Words between backticks are code.
 * @param {string} text
 */
function prose(text) {
  return text.split("`").map((part, index) => (index % 2 ? html("code", {}, part) : part));
}
