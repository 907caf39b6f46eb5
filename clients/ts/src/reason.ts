/** The kinds of {@link Reason}, in the order of their codes on the wire. */
export const reasonCodes = [
  "left",
  "shutdown",
  "kicked",
  "timed out",
  "refused",
  "full",
  "incompatible",
  "flooding",
  "overflow",
  "broken",
  "unavailable",
] as const;

export type ReasonCode = (typeof reasonCodes)[number];

/** Why a connection ended, or never began. Both sides see the same one. */
export class Reason extends Error {
  override readonly name = "Reason";

  constructor(
    readonly code: ReasonCode,
    readonly text = "",
  ) {
    super(text ? `${code}: ${text}` : code);
  }
}

/** Returns the error itself if it is a reason, and otherwise a broken connection. */
export function reasonFor(error: unknown): Reason {
  return error instanceof Reason ? error : new Reason("broken", messageOf(error));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
