import { type BitReader, Malformed } from "../bits/reader.ts";
import type { Reason } from "../reason.ts";
import type { Struct } from "../values/plain.ts";
import type { CallDefinition } from "./catalog.ts";
import { failures, type Outcome, type ReceivedCall } from "./records.ts";

const maxRequests = 1024;
const maxRefusal = 1024;

/** After "timed out" or "disconnected", the request may have run. */
export type RequestErrorCode = (typeof failures)[number] | "timed out" | "disconnected";

/** Why a request has no reply. */
export class RequestError extends Error {
  override readonly name = "RequestError";

  constructor(
    readonly request: string,
    readonly code: RequestErrorCode,
    /** What the server's handler said, if it refused. */
    readonly text = "",
    /** Why the connection ended, if it did. */
    readonly reason: Reason | undefined = undefined,
  ) {
    super([request, code, text || reason?.message].filter(Boolean).join(": "));
  }
}

export function readOutcome(reader: BitReader): Outcome {
  const request = reader.uvar();
  const code = reader.bits(3);
  if (code > failures.length) throw new Malformed("a reply has no known outcome");
  const failure = code === 0 ? undefined : failures[code - 1];
  return { request, failure, text: failure === "refused" ? reader.text(maxRefusal) : "" };
}

interface Waiting {
  readonly name: string;
  readonly deadline: number;
  readonly resolve: (reply: Struct) => void;
  readonly reject: (error: RequestError) => void;
}

/** One connection's requests that wait for their outcomes. */
export class Requests {
  /** By the numbers of their commands. */
  private readonly waiting = new Map<number, Waiting>();

  /** Calls `send`, which returns the command's number, unless too many wait. */
  add({ name, timeout = 0 }: CallDefinition, now: number, send: () => number): Promise<Struct> {
    return new Promise((resolve, reject) => {
      if (this.waiting.size === maxRequests) throw new RequestError(name, "busy");
      this.waiting.set(send(), { name, deadline: now + timeout, resolve, reject });
    });
  }

  /** Ends the request that a call answers, unless that has timed out. */
  settle({ request, failure, text }: Outcome, { definition, args, fault }: ReceivedCall): void {
    const waiting = this.waiting.get(request);
    if (!waiting || waiting.name !== definition.answers) return;
    this.waiting.delete(request);
    if (failure || fault) waiting.reject(new RequestError(waiting.name, failure ?? "failed", text));
    else waiting.resolve(args);
  }

  /** Ends the one with a number, if there is one, as it cannot be sent. */
  fail(number: number): void {
    const waiting = this.waiting.get(number);
    this.waiting.delete(number);
    waiting?.reject(new RequestError(waiting.name, "failed"));
  }

  /** Ends those whose time is up. */
  expire(now: number): void {
    for (const [number, { name, deadline, reject }] of this.waiting) {
      if (deadline > now) continue;
      this.waiting.delete(number);
      reject(new RequestError(name, "timed out"));
    }
  }

  /** Ends all of them, as the connection has ended. */
  cut(reason: Reason): void {
    for (const { name, reject } of this.waiting.values()) reject(new RequestError(name, "disconnected", "", reason));
    this.waiting.clear();
  }
}
