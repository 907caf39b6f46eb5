import type { Client } from "./client.ts";
import type { Reason } from "./reason.ts";
import type { SchemaTypes } from "./schema.ts";
import type { Link } from "./transport/link.ts";

/** The time between steps, in milliseconds. It bounds the packets that a client sends. */
const interval = 15;

/**
 * Attaches a link and steps the client until the connection ends.
 *
 * A hidden tab's timers may fire once a minute, but its packets still arrive. So a packet that finds a step overdue
 * takes it, and the server, which is never silent for long, keeps the client going.
 */
export function pump<T extends SchemaTypes>(client: Client<T>, link: Link): Promise<Reason> {
  let steppedAt = -Infinity;
  let running = true;
  const step = () => {
    if (!running) return;
    steppedAt = performance.now();
    client.receive();
    client.flush();
  };
  client.attach({
    transport: link.transport,
    send: (packet) => link.send(packet),
    close: (reason) => link.close(reason),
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
  });
  const timer = setInterval(step, interval);
  queueMicrotask(step);
  return new Promise((resolve) => {
    const unsubscribe = client.onDisconnect((reason) => {
      running = false;
      clearInterval(timer);
      unsubscribe();
      resolve(reason);
    });
  });
}
