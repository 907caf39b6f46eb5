import { Reason } from "../reason.ts";
import { type DialOptions, MessageKind, MessageLink, tokenMessage } from "./handshake.ts";
import type { Link } from "./link.ts";

/** Packets are dropped while this many bytes wait to leave: late ones are of no use. */
const maxBuffered = 256 << 10;

/** The part of a WebSocket that the client uses. The `ws` package's has it too. */
export interface WebSocketLike {
  binaryType: string;
  readonly bufferedAmount: number;
  send(data: Uint8Array<ArrayBuffer>): void;
  close(): void;
  addEventListener(type: "open" | "error" | "close", listener: () => void): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
}

export interface WebSocketOptions extends DialOptions {
  /** For a runtime with no global one, such as Node 20. */
  WebSocket?: (new (url: string) => WebSocketLike) | undefined;
  /** Sends the token over plain ws beyond loopback, where anyone on the path can read it. */
  insecureSendToken?: boolean | undefined;
}

/** Throws if dialling a URL would let the path read the token. */
export function checkTrust(url: string, { token, insecureSendToken }: WebSocketOptions): void {
  if (!token?.length || insecureSendToken) return;
  const { protocol, hostname } = new URL(url, globalThis.location?.href);
  const encrypted = protocol === "wss:" || protocol === "https:";
  const loopback = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
  if (encrypted || loopback) return;
  throw new TypeError(
    `anyone on the path to ${hostname} could read the token; give a wss URL, or else set insecureSendToken`,
  );
}

/** Resolves once the server at a ws or wss URL has admitted the client. */
export async function dialWebSocket(url: string, options: WebSocketOptions = {}): Promise<Link> {
  const Socket = options.WebSocket ?? globalThis.WebSocket;
  if (!Socket)
    throw new TypeError(
      'this runtime has no WebSocket; pass one, such as that of the "ws" package, in the WebSocket option',
    );
  const token = tokenMessage(options.token);
  const socket: WebSocketLike = new Socket(url);
  socket.binaryType = "arraybuffer";
  const link = new MessageLink(
    "WebSocket",
    {
      sendMessage: (message) => socket.send(message),
      sendPacket: (packet) =>
        socket.bufferedAmount < maxBuffered && socket.send(Uint8Array.of(MessageKind.data, ...packet)),
      hangUp: () => socket.close(),
    },
    options.signal,
  );
  socket.addEventListener("open", () => socket.send(token));
  socket.addEventListener("message", ({ data }) =>
    link.takeMessage(data instanceof ArrayBuffer ? new Uint8Array(data) : new Uint8Array(0)),
  );
  socket.addEventListener("error", () => link.end(new Reason("broken", `the WebSocket to ${url} failed`)));
  socket.addEventListener("close", () => link.end(new Reason("broken", `the WebSocket to ${url} closed`)));
  return link.admitted;
}
