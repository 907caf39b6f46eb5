import type { ClientOptions } from "@repgraph/client";
import { BitWriter } from "../src/bits/writer.ts";
import { Flag, varint } from "../src/packets/packet.ts";
import { RecordKind, StepKind } from "../src/world/decoder.ts";
import { FakeLink } from "./playback.ts";
import { newClient } from "./zoo.ts";

const channelBits = 4;
/** One for each field of a door. */
export const doorMaskBits = 4;
const doorId = 1024;

const startRecord = (w: BitWriter, kind: number) => w.bits(0, channelBits).bits(kind, 3).bits(1, channelBits);
const startDoor = (w: BitWriter) => startRecord(w, RecordKind.open).bool(false).uvar(1).id(doorId);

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
      startDoor(w)
        .bool(false)
        .bits(0, 2 + doorMaskBits),
    );
  }

  /** Gives the door's ID to a placed actor's name, and opens that on channel 1. */
  openPlacedDoor(name: string): void {
    this.message(new BitWriter().bits(4, 8).uvar(1).bytes(new TextEncoder().encode(name)).id(doorId));
    this.update((w) =>
      startDoor(w)
        .bool(true)
        .uvar(1)
        .bits(0, 2 + doorMaskBits),
    );
  }

  /** Gives the door a subobject for each ID, in one record. */
  attachGear(...ids: number[]): void {
    this.update((w) => {
      startRecord(w, RecordKind.extended).bits(0, doorMaskBits + 1);
      for (const id of ids) w.bits(StepKind.open, 2).bool(false).uvar(2).id(id).bits(0, 4);
      w.bits(StepKind.end, 2);
    });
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
