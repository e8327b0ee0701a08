// Checks a webhook's signature, through the library of the Standard Webhooks specification.

import { Webhook, WebhookVerificationError } from "standardwebhooks";
import { failure } from "./errors.js";
import type { Notice } from "./generated/messages.js";

type HeaderMap = { get(name: string): string | null | undefined };
type HeaderObject = { [name: string]: string | string[] | undefined };

const SIGNED_HEADERS = ["webhook-id", "webhook-timestamp", "webhook-signature"];

/**
 * The notice in a delivery. Throws `bad_signature` if it is forged, or more than five minutes old.
 * @param secret From `createWebhook`.
 * @param body Exactly as it came, not parsed.
 * @param headers The request's, as `fetch` or Node.js has them.
 */
export function verifyWebhook(
  secret: string,
  body: string | Uint8Array,
  headers: HeaderMap | HeaderObject,
): Notice {
  if (typeof body !== "string" && !(body instanceof Uint8Array)) {
    throw new TypeError(
      "Give the body as it came, as text or bytes. A parsed one can't be checked.",
    );
  }
  const plain = isMap(headers)
    ? Object.fromEntries(SIGNED_HEADERS.map((name) => [name, headers.get(name) ?? ""]))
    : (headers as Record<string, string>);
  try {
    return new Webhook(secret).verify(body, plain) as Notice;
  } catch (error) {
    if (!(error instanceof WebhookVerificationError)) throw error;
    throw failure(
      "UNAUTHENTICATED",
      "bad_signature",
      `This delivery is refused: ${error.message}.`,
    );
  }
}

function isMap(headers: HeaderMap | HeaderObject): headers is HeaderMap {
  return typeof headers.get === "function";
}
