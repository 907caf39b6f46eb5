import { Flag, parsePacket } from "../src/packets/packet.ts";
import { Reason } from "../src/reason.ts";
import type { Link, Receiver } from "../src/transport/link.ts";

/** What a Go client's transport gave it in one frame. Packets are in base64. */
export interface Input {
  connect?: boolean;
  packets?: string[];
  closed?: boolean;
  /** It closed in a way that leaves its connection open to a resume. */
  dropped?: boolean;
}

/** A link on which the test plays the server. */
export class FakeLink implements Link {
  readonly transport = "fake";
  readonly sent: Uint8Array[] = [];
  closedFor: Reason | undefined;
  receiver: Receiver = { packet() {}, closed() {} };

  listen(receiver: Receiver): void {
    this.receiver = receiver;
  }

  send(packet: Uint8Array): void {
    this.sent.push(packet);
  }

  close(reason: Reason): void {
    this.closedFor = reason;
  }
}

/** Returns a recorded packet without its acks, which are of another client's packets. */
export function withoutAcks(base64: string): Uint8Array {
  const bytes = Uint8Array.from(Buffer.from(base64, "base64"));
  if (bytes[0] & Flag.reserved) return bytes; // the refusal of a resume has none
  const body = bytes.subarray(parsePacket(bytes).payload.byteOffset);
  return Uint8Array.of(bytes[0] & ~Flag.bitmap, bytes[1], bytes[2], 0, 0, 0, ...body);
}

/** Returns a function that gives a client one frame's input, and has it receive that. */
export function player(client: { attach(link: Link): void; receive(): void }, prepare = withoutAcks) {
  let link = new FakeLink();
  return ({ connect, packets = [], closed, dropped }: Input) => {
    if (connect) {
      link = new FakeLink();
      client.attach(link);
    }
    for (const packet of packets) link.receiver.packet(prepare(packet));
    if (closed) link.receiver.closed(new Reason(dropped ? "broken" : "shutdown"));
    client.receive();
  };
}
