// What the client throws.

/** A refusal, a server that stayed out of reach, or an answer that can't be trusted. */
export class KifuError extends Error {
  /** The name of a gRPC status. After `UNAVAILABLE`, a command may or may not have landed. */
  code: string;
  /** A stable word to branch on. */
  reason: string;
  retryAfterSeconds: number;
  /** The match that it concerns, if any. */
  matchId = "";
  /** The id of the command that failed, if one did. Sent again with it, the command acts once. */
  commandId = "";

  constructor(error: {
    code: string;
    reason: string;
    message: string;
    retryAfterSeconds?: number;
  }) {
    super(error.message);
    this.name = "KifuError";
    this.code = error.code;
    this.reason = error.reason;
    this.retryAfterSeconds = error.retryAfterSeconds ?? 0;
  }
}

export function failure(code: string, reason: string, message: string): KifuError {
  return new KifuError({ code, reason, message });
}

export function hasReason(error: unknown, reason: string): boolean {
  return error instanceof KifuError && error.reason === reason;
}

/** A copy that names what it concerns, since several calls may have been given one error. */
export function concerning(error: unknown, about: { matchId?: string; commandId?: string }) {
  if (!(error instanceof KifuError)) return error;
  const copy = new KifuError(error);
  copy.matchId = error.matchId || (about.matchId ?? "");
  copy.commandId = about.commandId ?? error.commandId;
  return copy;
}

const PASSING = ["rate_limited", "overloaded", "too_slow", "too_many_sockets", "too_many_watches"];

/** Whether the same request could succeed a little later. */
export function mayPass({ code, reason }: KifuError): boolean {
  return code === "UNAVAILABLE" || PASSING.includes(reason);
}

export function unreachable(): KifuError {
  const message = "The server can't be reached. A command may or may not have landed.";
  return failure("UNAVAILABLE", "unreachable", message);
}

export function notKifu(sign: string): KifuError {
  const message = `Something that is not Kifu answered with ${sign}. Check the address.`;
  return failure("UNKNOWN", "unexpected_answer", message);
}

export function noSuch(thing: string): KifuError {
  return failure("NOT_FOUND", `no_such_${thing}`, `There is no such ${thing}. Check its id.`);
}

export function closed(): KifuError {
  return failure("CANCELLED", "closed", "This client is closed. Make another.");
}
