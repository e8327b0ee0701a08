// The form that sends a request to this gateway and shows the answer.

import { html } from "../kit.js";
import { resolve, schemaOf } from "./reference.js";

/** @import { Operation, Parameter, Reference, Schema } from "./reference.js" */

const CARRIED = ["matchId", "game", "playerId", "requestId", "webhookId"];
const MOST_SHOWN = 200_000;

/** It is kept in this page alone, and never stored. */
const token = html("input", { type: "password", autocomplete: "off", placeholder: "None" });
/**
 * Values from earlier answers, with which later forms are filled in.
 * @type {Record<string, unknown>}
 */
const carried = { name: "Guest" };
/** The latest token from an answer, and its player. */
let [givenToken, signedInAs] = ["", ""];

/**
 * @param {Reference} reference
 * @param {Operation} operation
 */
export function trial(reference, operation) {
  const inputs = (operation.parameters ?? []).map((parameter) => ({
    parameter,
    input: inputFor(parameter, resolve(reference, parameter.schema)),
  }));
  const shape = schemaOf(operation.requestBody);
  const body = shape && html("textarea", { rows: 7, spellcheck: "false", value: example(shape) });
  const command = html("pre", {
    class: "command",
    tabindex: 0,
    "aria-label": "The same with curl",
  });
  const answer = html("div", { class: "answer", role: "status" });

  const address = () => {
    const query = new URLSearchParams();
    let path = operation.path;
    for (const { parameter, input } of inputs) {
      if (!input.value) continue;
      if (parameter.in === "query") query.set(parameter.name, input.value);
      else path = path.replace(`{${parameter.name}}`, encodeURIComponent(input.value));
    }
    return location.origin + path + (query.size ? `?${query}` : "");
  };
  const showCommand = () => {
    command.textContent = curl(operation.verb, address(), body?.value);
  };
  /** @param {SubmitEvent} event */
  const submit = async (event) => {
    event.preventDefault();
    answer.replaceChildren(html("p", { class: "soft" }, "Waiting…"));
    answer.replaceChildren(...(await send(operation.verb, address(), body?.value)));
  };
  showCommand();
  return html(
    "form",
    { class: "card trial", oninput: showCommand, onsubmit: submit },
    html("h2", {}, "Try it"),
    operation.security.length > 0 && labelled("Token", token),
    inputs.map(({ parameter, input }) => labelled(parameter.name, input)),
    body && labelled("Body", body),
    html("button", { class: "primary" }, "Send"),
    answer,
    command,
  );
}

/**
 * @param {string} name
 * @param {HTMLElement} control
 */
function labelled(name, control) {
  return html("label", { class: "field" }, html("span", {}, name), control);
}

/**
 * @param {Parameter} parameter
 * @param {Schema} schema
 */
function inputFor({ name, required }, schema) {
  const props = {
    required,
    value: required ? String(filled(name) ?? schema.enum?.[0] ?? "") : "",
  };
  const choices = schema.type === "boolean" ? ["true", "false"] : schema.enum;
  if (!choices) return html("input", { ...props, autocomplete: "off", spellcheck: "false" });
  const options = [...(required ? [] : [""]), ...choices].map((word) => html("option", {}, word));
  return html("select", props, options);
}

/** @param {Schema} schema */
function example({ properties = {}, required = [] }) {
  const random = crypto.getRandomValues(new Uint32Array(2)).join("-");
  const fields = required.map((name) => {
    const { $ref, enum: choices } = properties[name];
    return [
      name,
      name === "commandId" ? random : (filled(name) ?? choices?.[0] ?? ($ref ? {} : "")),
    ];
  });
  return JSON.stringify(Object.fromEntries(fields), null, 2);
}

/**
 * @param {string} verb
 * @param {string} url
 * @param {string} [body]
 */
function curl(verb, url, body) {
  /** @param {string} text */
  const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const lines = [
    `curl ${verb === "DELETE" ? "-X DELETE " : ""}${quoted(url)}`,
    token.value && '-H "Authorization: Bearer $TOKEN"',
    body !== undefined && `--json ${quoted(body.replace(/\n\s*/g, " "))}`,
  ];
  return lines.filter(Boolean).join(" \\\n  ");
}

/**
 * @param {string} method
 * @param {string} url
 * @param {string} [body]
 */
async function send(method, url, body) {
  try {
    const headers = new Headers(body === undefined ? {} : { "Content-Type": "application/json" });
    if (token.value.trim()) headers.set("Authorization", `Bearer ${token.value.trim()}`);
    const response = await fetch(url, { method, headers, body });
    const isJson = response.headers.get("Content-Type")?.startsWith("application/json");
    const found = isJson ? await response.json() : await response.text();
    const text = isJson ? JSON.stringify(found, null, 2) : found;
    const note = response.ok && isJson ? carry(found) : "";
    return [
      html(
        "p",
        { class: response.ok ? "good" : "bad" },
        `${response.status} ${response.statusText}`,
        note,
      ),
      html(
        "pre",
        { tabindex: 0 },
        text.length > MOST_SHOWN ? `${text.slice(0, MOST_SHOWN)}…` : text,
      ),
    ];
  } catch (error) {
    return [html("p", { class: "bad" }, `The request could not be made. ${error}`)];
  }
}

/**
 * Gives a note for the reader if they are now signed in.
 * @param {Record<string, any>} answer
 */
function carry(answer) {
  for (const name of CARRIED) carried[name] = answer[name] || carried[name];
  carried.move = answer.legalMoves?.[0] ?? carried.move;
  if (!answer.token) return "";
  // A token that the reader typed, such as a server key, is kept.
  if (token.value && token.value !== givenToken)
    return ". The token that you entered stays in use.";
  token.value = givenToken = answer.token;
  signedInAs = answer.playerId;
  return ". This token is used from now on.";
}

/**
 * What a field is filled in with. While the token is one that this page got, the player is its own.
 * @param {string} name
 */
function filled(name) {
  if (name !== "playerId") return carried[name];
  if (token.value && token.value === givenToken) return signedInAs;
  return token.value && !token.value.startsWith("kifu_") ? "me" : carried[name];
}
