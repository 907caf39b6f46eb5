import { ignoringListeners, pump, pumpWhileAway } from "./pump.ts";
import { Reason, type ReasonCode, reasonFor } from "./reason.ts";
import type { Client } from "./replica/client.ts";
import type { SchemaTypes } from "./schema.ts";
import { dial, type Endpoint } from "./transport/dial.ts";

export interface ConnectOptions {
  /**
   * Returns how many milliseconds to wait before dialling again, or nothing to stop. `failures` counts the ends and
   * failed dials since the client was last connected, from 1. The default is {@link backoff}. While the client is
   * away, a wait is cut short so that the grace period does not pass unused.
   */
  retry?: (reason: Reason, failures: number) => number | undefined;
}

export interface Connection {
  /** Resolves when a server first welcomes the client, and rejects if the connection gives up before that. */
  readonly ready: Promise<void>;
  /** Resolves, with the last reason, when its link has closed and it will dial no more. */
  readonly closed: Promise<Reason>;
  /** Leaves the server, or stops dialling it. Commands that were accepted get two seconds to arrive. */
  close(): void;
}

const shortestWait = 250;
const final: readonly ReasonCode[] = ["left", "kicked", "refused", "incompatible", "flooding"];

/** Waits a random time that doubles from 0.25 s up to 8 s, unless another try could only end the same way. */
export function backoff(reason: Reason, failures: number): number | undefined {
  return final.includes(reason.code)
    ? undefined
    : Math.min(shortestWait * 2 ** (failures - 1), 8000) * (0.5 + Math.random() / 2);
}

/**
 * Keeps a client connected: it dials, steps the client, and dials again when the link is lost, to resume the
 * connection or else to join anew. A function for the endpoint is asked before each dial,
 * so that it can fetch a new token or certificate hash.
 */
export function connect<T extends SchemaTypes>(
  client: Client<T>,
  endpoint: Endpoint | (() => Endpoint | Promise<Endpoint>),
  { retry = backoff }: ConnectOptions = {},
): Connection {
  const controller = new AbortController();
  const { signal } = controller;
  const left = new Reason("left");
  let failures = 0;
  /** Whether the client's connection is this one's: on its link, or away and waiting for its next. */
  let hold: "link" | "away" | undefined;
  let stopPumping = () => {};
  const close = () => {
    controller.abort();
    if (hold) client.close();
  };
  const stopWatching = client.onDisconnect(({ code }) => {
    if (hold === "away" && code === "left") controller.abort();
    // A link outlasts a connection that has left, and by then the client may have another. It also outlasts one whose
    // resume was refused, and then carries the next.
    if (hold === "away" || code === "left") hold = undefined;
  });

  async function attempt(): Promise<Reason> {
    const target = await (typeof endpoint === "function" ? endpoint() : endpoint);
    target.signal?.addEventListener("abort", close, { signal });
    if (target.signal?.aborted) close();
    const link = await dial({ ...target, signal }).catch((error) => {
      // Only a Reason comes from the network. Anything else is a mistake that dialling again would not mend.
      throw error instanceof Reason ? error : new Reason("incompatible", reasonFor(error).text);
    });
    if (signal.aborted) {
      link.close(left);
      return left;
    }
    stopPumping();
    hold = undefined;
    const ended = pump(client, link);
    hold = "link";
    const reason = await ended;
    const moved = client.transport !== undefined; // the game has given the client another link
    hold = client.away && !moved ? "away" : undefined;
    if (hold) stopPumping = pumpWhileAway(client);
    return moved && reason.code !== "left" ? left : reason;
  }

  async function run(): Promise<Reason> {
    while (!signal.aborted) {
      const reason = await attempt().catch(reasonFor);
      if (signal.aborted) break;
      const wait = retry(reason, ++failures);
      if (wait === undefined) {
        if (hold) ignoringListeners(() => client.giveUp(reason));
        return reason;
      }
      await sleep(hold ? Math.min(wait, Math.max(client.graceLeft / 2, shortestWait)) : wait, signal);
    }
    return left;
  }

  const stopCounting = client.onBack(() => {
    failures = 0;
  });
  const closed = run().finally(() => {
    controller.abort();
    for (const stop of [stopPumping, stopWatching, stopCounting]) stop();
  });
  const ready = new Promise<void>((resolve, reject) => {
    const unsubscribe = client.onConnect(() => {
      failures = 0;
      resolve();
    });
    closed.then(reject, reject).finally(unsubscribe);
  });
  ready.catch(() => {}); // a game need not wait for it
  return { ready, closed, close };
}

function sleep(time: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      signal.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, signal.aborted ? 0 : time);
    signal.addEventListener("abort", wake);
  });
}
