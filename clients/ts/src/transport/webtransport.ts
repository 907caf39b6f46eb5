import { messageOf, Reason } from "../reason.ts";
import { type DialOptions, MessageLink, maxMessage, tokenMessage } from "./handshake.ts";
import type { Link } from "./link.ts";

/** Datagrams are dropped while this many wait to leave. */
const maxWaiting = 64;

export interface WebTransportOptions extends DialOptions {
  /** The SHA-256 of a self-signed certificate to trust, in hexadecimal. */
  certificateHash?: string | undefined;
}

/** Newer browsers have `createWritable` in place of `writable`. */
type Datagrams = { writable: WritableStream; createWritable?(): WritableStream };

/** Resolves once the server at an https URL has admitted the client. */
export async function dialWebTransport(url: string, options: WebTransportOptions = {}): Promise<Link> {
  if (!globalThis.WebTransport)
    throw new TypeError("there is no WebTransport here; it needs a browser and a secure context");
  const token = tokenMessage(options.token);
  const session = new WebTransport(url, pin(options.certificateHash));
  let messages: WritableStreamDefaultWriter | undefined;
  let datagrams: WritableStreamDefaultWriter | undefined;
  let waiting = 0;
  const sendMessage = (message: Uint8Array) =>
    messages?.write(Uint8Array.of(message.length >>> 8, message.length & 255, ...message)).catch(fail);
  const sendPacket = (packet: Uint8Array) => {
    if (!datagrams || waiting >= maxWaiting) return;
    waiting++;
    datagrams.write(packet).then(() => waiting--, fail);
  };
  const hangUp = () => {
    try {
      session.close();
    } catch {
      // Some browsers throw if it never opened.
    }
  };
  const link = new MessageLink("WebTransport", { sendMessage, sendPacket, hangUp }, options.signal);
  function fail(error: unknown): void {
    link.end(new Reason("broken", `WebTransport to ${url}: ${messageOf(error)}`));
  }

  async function run(): Promise<void> {
    await session.ready;
    const stream = await session.createBidirectionalStream();
    const duplex = session.datagrams as Datagrams;
    deepenQueues(duplex);
    messages = stream.writable.getWriter();
    datagrams = (duplex.createWritable?.() ?? duplex.writable).getWriter();
    sendMessage(token);
    // Only the stream ends the link, so that a Close on it is not overtaken by the end of the datagrams.
    readAll(session.datagrams.readable, (packet) => link.takePacket(packet)).catch(() => {});
    await readAll(stream.readable, splitMessages(link));
    fail("the server closed the stream");
  }
  session.closed.catch(() => {});
  run().catch(fail);
  return link.admitted;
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

function pin(hash: string | undefined): globalThis.WebTransportOptions {
  if (hash === undefined) return {};
  if (!/^[0-9a-f]{64}$/i.test(hash)) throw new TypeError("certificateHash must be 64 hexadecimal digits");
  const value = Uint8Array.from(hash.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
  return { serverCertificateHashes: [{ algorithm: "sha-256", value }] };
}

async function readAll(stream: ReadableStream<Uint8Array>, take: (bytes: Uint8Array) => void): Promise<void> {
  const reader = stream.getReader();
  for (let read = await reader.read(); !read.done; read = await reader.read()) take(read.value);
}

/** Returns a function that takes a stream's bytes, cut anywhere, and gives the link each whole message. */
function splitMessages(link: MessageLink): (bytes: Uint8Array) => void {
  let rest = new Uint8Array(0);
  return (bytes) => {
    const joined = new Uint8Array(rest.length + bytes.length);
    joined.set(rest);
    joined.set(bytes, rest.length);
    for (rest = joined; rest.length >= 2; ) {
      const size = (rest[0] << 8) | rest[1];
      if (size > maxMessage) throw new Error("the server sent too long a message");
      if (rest.length < 2 + size) return;
      link.takeMessage(rest.subarray(2, 2 + size));
      rest = rest.subarray(2 + size);
    }
  };
}
