import { MessageKind } from "./handshake.ts";

/** Datagrams are dropped while this many wait to leave. */
const maxWaiting = 256;
/** How long a Close waits for datagrams that were sent before it, in milliseconds. */
const lateDatagramWait = 250;

/** Newer browsers have `createWritable` in place of `writable`. */
type Duplex = { readable: ReadableStream<Uint8Array>; writable: WritableStream; createWritable?(): WritableStream };

/** A session's datagrams. They are counted each way, so that a Close on the stream does not overtake them. */
export class Datagrams {
  private readonly writer: WritableStreamDefaultWriter;
  private waiting = 0;
  private sent = 0;
  private received = 0;
  private onReceived: (() => void) | undefined;

  constructor(
    private readonly duplex: Duplex,
    private readonly fail: (error: unknown) => void,
  ) {
    deepenQueues(duplex);
    this.writer = (duplex.createWritable?.() ?? duplex.writable).getWriter();
  }

  send(packet: Uint8Array): void {
    if (this.waiting >= maxWaiting) return;
    this.waiting++;
    this.sent++;
    this.writer.write(packet).then(() => this.waiting--, this.fail);
  }

  /** Delivers each packet, until the session ends. */
  async read(deliver: (packet: Uint8Array) => void): Promise<void> {
    const reader = this.duplex.readable.getReader();
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      deliver(read.value);
      this.received++;
      this.onReceived?.();
    }
  }

  /** Returns the Sent message that goes before a Close. */
  sentMessage(): Uint8Array {
    const { sent } = this;
    return Uint8Array.of(MessageKind.sent, sent >>> 24, sent >>> 16, sent >>> 8, sent);
  }

  /** Resolves once the datagrams that the server's Sent message counts have come, or the rest must be lost. */
  catchUp(message: Uint8Array): Promise<void> {
    const count = new DataView(message.buffer, message.byteOffset, message.length).getUint32(1);
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, lateDatagramWait);
      this.onReceived = () => {
        if (this.received >>> 0 !== count) return;
        clearTimeout(timer);
        resolve();
      };
      this.onReceived();
    });
  }
}

/**
 * A browser's own queues may hold just one datagram. Each write then waits for a turn of the event loop, so a page
 * that is busy drawing falls seconds behind, and it loses most of a burst that arrives meanwhile.
 */
function deepenQueues(datagrams: object): void {
  const sizes = { incoming: 1024, outgoing: maxWaiting };
  for (const [direction, size] of Object.entries(sizes)) {
    const name = [`${direction}MaxBufferedDatagrams`, `${direction}HighWaterMark`].find((key) => key in datagrams);
    if (name) Reflect.set(datagrams, name, size);
  }
}
