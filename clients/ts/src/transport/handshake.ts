import { Reason, reasonCodes } from "../reason.ts";
import type { Link, Receiver } from "./link.ts";

export const MessageKind = { data: 0, token: 1, accept: 2, close: 3, sent: 7 } as const;
export const maxMessage = 4098;
const maxToken = 4096;
const maxReasonText = 512;
const version = 2;
/** How long the server has to hang up after a Close, in milliseconds. */
const linger = 1000;
/** How many packets are kept until someone listens. */
const maxEarly = 1024;

export interface DialOptions {
  /** Goes to the server's admission hook. */
  token?: string | Uint8Array | undefined;
  /** Gives up the dial. It has no effect on a link that is open. */
  signal?: AbortSignal | undefined;
}

/** What a WebSocket or a WebTransport session does for a {@link MessageLink}. */
export interface Wire {
  sendMessage(message: Uint8Array<ArrayBuffer>): void;
  sendPacket(packet: Uint8Array): void;
  hangUp(): void;
}

export function tokenMessage(token: string | Uint8Array = ""): Uint8Array<ArrayBuffer> {
  const bytes = typeof token === "string" ? new TextEncoder().encode(token) : token;
  if (bytes.length > maxToken) throw new RangeError(`the token has ${bytes.length} bytes; the limit is ${maxToken}`);
  return Uint8Array.of(MessageKind.token, version, ...bytes);
}

/** The messages of docs/protocol-transports.md: a verdict, then packets, then a reason. */
export class MessageLink implements Link {
  /** Resolves once the server accepts, and rejects with a {@link Reason} if it does not. */
  readonly admitted: Promise<Link>;
  private verdict: { resolve(link: Link): void; reject(reason: Reason): void } | undefined;
  private receiver: Receiver | undefined;
  private early: Uint8Array[] = [];
  private ended: Reason | undefined;
  private hungUp = false;
  private lingering: ReturnType<typeof setTimeout> | undefined;

  constructor(
    readonly transport: string,
    private readonly wire: Wire,
    signal: AbortSignal | undefined,
  ) {
    this.admitted = new Promise((resolve, reject) => {
      this.verdict = { resolve, reject };
    });
    const giveUp = () => this.verdict && this.end(new Reason("timed out", `${transport} did not open in time`));
    const forget = () => signal?.removeEventListener("abort", giveUp);
    signal?.addEventListener("abort", giveUp);
    this.admitted.then(forget, forget);
    if (signal?.aborted) giveUp();
  }

  takeMessage(message: Uint8Array): void {
    const kind = message.length <= maxMessage ? message[0] : undefined;
    if (kind === MessageKind.data && !this.verdict) {
      this.takePacket(message.subarray(1));
    } else if (kind === MessageKind.accept && this.verdict) {
      this.verdict.resolve(this);
      this.verdict = undefined;
    } else if (kind === MessageKind.close) {
      this.end(new Reason(reasonCodes[message[1]] ?? "broken", new TextDecoder().decode(message.subarray(2))));
    } else {
      this.end(new Reason("broken", "the server sent an unexpected message"));
    }
  }

  takePacket(packet: Uint8Array): void {
    if (this.ended) return;
    if (this.receiver) this.receiver.packet(packet);
    else if (this.early.length < maxEarly) this.early.push(packet);
  }

  /** For when the server or the path has ended the link. */
  end(reason: Reason): void {
    clearTimeout(this.lingering);
    const first = !this.ended;
    this.ended ??= reason;
    this.hangUp();
    this.verdict?.reject(reason);
    if (first) this.receiver?.closed(reason);
  }

  listen(receiver: Receiver): void {
    const { ended } = this;
    this.receiver = receiver;
    while (this.early.length > 0) receiver.packet(this.early.shift() as Uint8Array);
    if (ended) receiver.closed(ended);
  }

  send(packet: Uint8Array): void {
    if (!this.ended) this.wire.sendPacket(packet);
  }

  close(reason: Reason): void {
    this.early = [];
    if (this.ended) return;
    this.ended = reason;
    const text = new Uint8Array(maxReasonText);
    const { written } = new TextEncoder().encodeInto(reason.text, text);
    this.wire.sendMessage(
      Uint8Array.of(MessageKind.close, reasonCodes.indexOf(reason.code), ...text.subarray(0, written)),
    );
    this.lingering = setTimeout(() => this.hangUp(), linger);
  }

  /** Only once: closing a socket may report an error at once, as Node 22's does, and that ends the link again. */
  private hangUp(): void {
    if (this.hungUp) return;
    this.hungUp = true;
    this.wire.hangUp();
  }
}
