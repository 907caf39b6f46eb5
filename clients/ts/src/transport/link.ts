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
  /** Starts delivery. Packets from before may be dropped, but the end of the link may not. */
  listen(receiver: Receiver): void;
  /** Never blocks or throws: a packet that cannot go is lost. */
  send(packet: Uint8Array): void;
  /** Tells the server why, unless the link has already ended. The receiver hears nothing more. */
  close(reason: Reason): void;
}
