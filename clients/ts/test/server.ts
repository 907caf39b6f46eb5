import type { ClientOptions } from "@repgraph/client";
import { BitWriter } from "../src/bits/writer.ts";
import { Flag, varint } from "../src/packets/packet.ts";
import { FakeLink } from "./playback.ts";
import { newClient } from "./zoo.ts";

const channelBits = 4;
/** One for each field of a door. */
export const doorMaskBits = 4;

/** Writes packets by hand, for a client of the zoo. */
export class FakeServer extends FakeLink {
  frame = 0;
  private number = 0;
  private offset = 0;

  packet(payload: Uint8Array, chunks: number[] = []): void {
    const n = ++this.number;
    const footer = chunks.length > 0 ? [chunks.length & 255, chunks.length >> 8] : [];
    const flags = chunks.length > 0 ? Flag.chunks : 0;
    this.receiver.packet(Uint8Array.of((n << 4) | flags, n >> 4, n >> 12, 0, 0, 0, ...payload, ...chunks, ...footer));
  }

  message({ data }: BitWriter): void {
    const bytes = [...varint(data.length), ...data];
    this.packet(new Uint8Array(0), [0, ...varint(this.offset), ...varint(bytes.length), ...bytes]);
    this.offset += bytes.length;
  }

  welcome(): void {
    this.message(new BitWriter().bits(1, 8).uvar(0).uvar(30).uvar(0).uvar(0));
  }

  /** Sends the next frame, in which all but the last few are settled. */
  update(records: (writer: BitWriter) => unknown = () => {}): void {
    const writer = new BitWriter()
      .uvar(++this.frame)
      .uvar(Math.min(this.frame, 4))
      .bits(channelBits, 5);
    records(writer);
    this.packet(writer.data);
  }

  /** Opens a door, which is not a placed one, on channel 1. */
  openDoor(): void {
    this.update((w) =>
      w
        .bits(0, channelBits)
        .bits(1, 3)
        .bits(1, channelBits)
        .bool(false)
        .uvar(1)
        .id(1024)
        .bits(0, 3 + doorMaskBits),
    );
  }

  moveDoor(x: number): void {
    this.update((w) =>
      w
        .bits(1, channelBits)
        .bits(1, doorMaskBits)
        .bits(7, 3)
        .svar(4 * x)
        .svar(0),
    );
  }
}

/** Returns a client on a clock of its own, welcomed by a fake server. */
export function joined(options: ClientOptions = {}) {
  const clock = { now: 0 };
  const client = newClient({ now: () => clock.now, ...options });
  const server = new FakeServer();
  client.attach(server);
  server.welcome();
  client.receive();
  return { client, server, clock, doors: client.classes.Door };
}
