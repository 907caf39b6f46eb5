import { messageOf, Reason } from "../reason.ts";
import { Datagrams } from "./datagrams.ts";
import { type DialOptions, MessageKind, MessageLink, maxMessage, tokenMessage } from "./handshake.ts";
import type { Link } from "./link.ts";

export interface WebTransportOptions extends DialOptions {
  /** The SHA-256 of a self-signed certificate to trust, in hexadecimal. */
  certificateHash?: string | undefined;
}

/** Resolves once the server at an https URL has admitted the client. */
export async function dialWebTransport(url: string, options: WebTransportOptions = {}): Promise<Link> {
  if (!globalThis.WebTransport)
    throw new TypeError("there is no WebTransport here; it needs a browser and a secure context");
  const token = tokenMessage(options.token);
  const session = new WebTransport(url, pin(options.certificateHash));
  let messages: WritableStreamDefaultWriter | undefined;
  let datagrams: Datagrams | undefined;
  const write = (message: Uint8Array) =>
    messages?.write(Uint8Array.of(message.length >>> 8, message.length & 255, ...message)).catch(fail);
  const sendMessage = (message: Uint8Array) => {
    if (datagrams && message[0] === MessageKind.close) write(datagrams.sentMessage());
    write(message);
  };
  const sendPacket = (packet: Uint8Array) => datagrams?.send(packet);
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
    messages = stream.writable.getWriter();
    datagrams = new Datagrams(session.datagrams, fail);
    sendMessage(token);
    // Only the stream ends the link, so that a Close on it is not overtaken by the end of the datagrams.
    datagrams.read((packet) => link.takePacket(packet)).catch(() => {});
    for await (const message of readMessages(stream.readable)) {
      if (message[0] === MessageKind.sent) await datagrams.catchUp(message);
      else link.takeMessage(message);
    }
    fail("the server closed the stream");
  }
  session.closed.catch(() => {});
  run().catch(fail);
  return link.admitted;
}

function pin(hash: string | undefined): globalThis.WebTransportOptions {
  if (hash === undefined) return {};
  if (!/^[0-9a-f]{64}$/i.test(hash)) throw new TypeError("certificateHash must be 64 hexadecimal digits");
  const value = Uint8Array.from(hash.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
  return { serverCertificateHashes: [{ algorithm: "sha-256", value }] };
}

/** Yields each whole message of a stream, whose bytes may be cut anywhere. */
async function* readMessages(stream: ReadableStream<Uint8Array>): AsyncGenerator<Uint8Array> {
  const reader = stream.getReader();
  let rest = new Uint8Array(0);
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const joined = new Uint8Array(rest.length + read.value.length);
    joined.set(rest);
    joined.set(read.value, rest.length);
    for (rest = joined; rest.length >= 2; ) {
      const size = (rest[0] << 8) | rest[1];
      if (size > maxMessage) throw new Error("the server sent too long a message");
      if (rest.length < 2 + size) break;
      yield rest.subarray(2, 2 + size);
      rest = rest.subarray(2 + size);
    }
  }
}
