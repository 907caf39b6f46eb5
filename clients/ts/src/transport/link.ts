import type { Reason } from "../reason.ts";

/** Takes what arrives on a {@link Link}. */
export interface Receiver {
  /** The receiver keeps the bytes, so the link must not reuse them. */
  packet(packet: Uint8Array): void;
  closed(reason: Reason): void;
}

/** The path to a server that has admitted the client. It may lose, repeat and reorder packets. */
export interface Link {
  /** Such as "WebSocket". */
  readonly transport: string;
  /** Starts delivery, with what has arrived so far. The end of the link comes after its packets. */
  listen(receiver: Receiver): void;
  /** Never blocks or throws: a packet that cannot go is lost. */
  send(packet: Uint8Array): void;
  /** Tells the server why, after the packets already sent, unless the link has ended. The receiver hears no more. */
  close(reason: Reason): void;
}
