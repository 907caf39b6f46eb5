import type { Reason } from "./reason.ts";
import type { Client } from "./replica/client.ts";
import type { SchemaTypes } from "./schema.ts";
import type { Link } from "./transport/link.ts";

/** The time between steps, in milliseconds. */
const interval = 15;

/**
 * Attaches a link and steps the client until that is closed, which may be a little after the client has left.
 *
 * A hidden tab's timers may fire once a minute, but its packets still arrive. So a packet that finds a step overdue
 * takes it, and the server, which is never silent for long, keeps the client going.
 */
export function pump<T extends SchemaTypes>(client: Client<T>, link: Link): Promise<Reason> {
  let steppedAt = performance.now();
  let running = true;
  const step = () => {
    if (!running) return;
    steppedAt = performance.now();
    ignoringListeners(() => client.receive());
    client.flush();
  };
  const timer = setInterval(step, interval);
  queueMicrotask(step);
  return new Promise((resolve) => {
    const pumped: Link = {
      transport: link.transport,
      send: (packet) => link.send(packet),
      close(reason) {
        running = false;
        clearInterval(timer);
        link.close(reason);
        resolve(reason);
      },
      listen: (receiver) =>
        link.listen({
          packet(packet) {
            receiver.packet(packet);
            if (performance.now() - steppedAt >= 2 * interval) step();
          },
          closed(reason) {
            receiver.closed(reason);
            queueMicrotask(step);
          },
        }),
    };
    ignoringListeners(() => client.attach(pumped));
  });
}

/** Steps a client for as long as it is away with no link, so that its time passes. It returns what stops that sooner. */
export function pumpWhileAway<T extends SchemaTypes>(client: Client<T>): () => void {
  const stop = () => clearInterval(timer);
  const timer = setInterval(() => {
    if (!client.away || client.transport !== undefined) return stop();
    ignoringListeners(() => client.receive());
    client.flush();
  }, interval);
  return stop;
}

/** Runs a call that passes on what a listener throws. The game is not its caller, and has had that as a fault. */
export function ignoringListeners(call: () => void): void {
  try {
    call();
  } catch {
    // The client has finished its work.
  }
}
