import type { ClientOptions } from "@repgraph/client";
import { BitReader } from "../src/bits/reader.ts";
import { BitWriter } from "../src/bits/writer.ts";
import { Assembly } from "../src/packets/assembly.ts";
import { ChunkKind, Flag, parsePacket, varint } from "../src/packets/packet.ts";
import { keyOf } from "../src/replica/digests.ts";
import { FromClient, FromServer, startMessage } from "../src/replica/messages.ts";
import { RecordKind, StepKind } from "../src/replica/records.ts";
import { FakeLink } from "./playback.ts";
import { newClient, schema } from "./zoo.ts";

export const channelBits = 4;
/** One for each field of a door. */
const doorMaskBits = 4;
export const doorId = 1024;

type Write = (writer: BitWriter) => unknown;

export const utf8 = (text: string) => new TextEncoder().encode(text);
export const callNumber = (name: string) => schema.description.calls.findIndex((call) => call.name === name);

export const startRecord = (w: BitWriter, kind: number, channel = 1) => w.bits(kind, 3).bits(channel, channelBits);

/** Starts an update of a door that has other fields than its usual one, the position. */
export const doorMask = (w: BitWriter, mask: number) => w.bool(false).bits(mask, doorMaskBits);

export interface DoorOpen {
  channel?: number;
  id?: number;
  control?: "owned" | "pawn";
  /** The name that it is placed under, in no level. */
  name?: string;
  /** It is relative, to the placed state with this checksum. */
  checksum?: number;
}

/** Writes the open of a door that has no field sent. */
function writeDoor(w: BitWriter, { channel, id = doorId, control, name, checksum }: DoorOpen): void {
  startRecord(w, RecordKind.open, channel).bool(control !== undefined);
  if (control) w.bool(true).bool(control === "pawn");
  w.uvar(1).id(id);
  w.bool(name !== undefined);
  if (name !== undefined) w.bits(keyOf("", name), 64).bool(checksum !== undefined);
  if (checksum !== undefined) w.bits(checksum, 32);
  w.bits(0, 2 + doorMaskBits);
}

/** Writes packets by hand, for a client of the zoo. */
export class FakeServer extends FakeLink {
  frame = 0;
  private number = 0;
  private offset = 0;
  private generation = 0;
  private acked = 0;

  packet(payload: Uint8Array, chunks: number[] = []): void {
    const n = ++this.number;
    const footer = chunks.length > 0 ? [chunks.length & 255, chunks.length >> 8] : [];
    const flags = chunks.length > 0 ? Flag.chunks : 0;
    const acks = [this.acked, this.acked >> 8, ...varint(this.acked)];
    this.receiver.packet(Uint8Array.of((n << 4) | flags, n >> 4, n >> 12, ...acks, ...payload, ...chunks, ...footer));
  }

  /** Acks the client's first so many packets. */
  acknowledge(count = this.sent.length): void {
    this.acked = count;
    this.packet(new Uint8Array(0));
  }

  message({ data }: BitWriter): void {
    const bytes = [...varint(data.length), ...data];
    this.packet(new Uint8Array(0), [ChunkKind.messages, ...varint(this.offset), ...varint(bytes.length), ...bytes]);
    this.offset += bytes.length;
  }

  welcome(): void {
    this.message(startMessage(FromServer.clock).uvar(0).uvar(30).uvar(0).uvar(0).uvar(500).uvar(256_000).uvar(1000));
  }

  /** Gives proofs, each of which repeats one byte. */
  ticket(grace: number, proofs: number[], kind: number = FromServer.ticket): void {
    const message = startMessage(kind).uvar(grace).uvar(proofs.length);
    for (const byte of proofs) message.append(new Uint8Array(24).fill(byte));
    this.message(message);
  }

  fate(name: string, id: number, gone: boolean): void {
    this.message(startMessage(FromServer.fate).bits(keyOf("", name), 64).id(id).bool(gone));
  }

  /** Refuses a level, having heard so many Level messages. */
  refuse(level: string, heard: number): void {
    this.message(startMessage(FromServer.refusal).bytes(utf8(level)).uvar(heard));
  }

  /** Returns the next frame's payload, in which all but the last few frames are settled. */
  private payload(records: Write): Uint8Array {
    const writer = new BitWriter()
      .uvar(++this.frame)
      .uvar(Math.min(this.frame, 4))
      .bits(channelBits, 5)
      .bool(false);
    records(writer);
    return writer.data;
  }

  update(records: Write = () => {}): void {
    this.packet(this.payload(records));
  }

  /** Sends records as a fragmented message, in one fragment. */
  largeRecord(records: Write): void {
    const data = this.payload(records);
    const bytes = [...varint(data.length), ...data];
    this.packet(new Uint8Array(0), [ChunkKind.fragment, 0, ++this.generation, 0, ...varint(bytes.length), ...bytes]);
  }

  openDoor(open: DoorOpen = {}): void {
    this.update((w) => writeDoor(w, open));
  }

  /** The reason is as on the wire. */
  closeDoor(reason: number): void {
    this.update((w) => startRecord(w, RecordKind.close).bits(reason, 3));
  }

  /** Gives the door a subobject for each ID, in one record. */
  attachGear(...ids: number[]): void {
    this.update((w) => {
      doorMask(startRecord(w, RecordKind.extended), 0).bool(false).bool(false);
      for (const id of ids) w.bits(StepKind.open, 2).bool(false).uvar(2).id(id).bits(0, 4);
      w.bits(StepKind.end, 2);
    });
  }

  moveDoor(x: number): void {
    this.update((w) =>
      startRecord(w, RecordKind.update)
        .bool(true)
        .bits(7, 3)
        .svar(4 * x)
        .svar(0),
    );
  }

  /** Returns a reader for the body of each message of a kind that the client has sent. */
  heard(kind: keyof typeof FromClient): BitReader[] {
    const assembly = new Assembly(1 << 20, 1 << 20);
    for (const chunk of this.sent.flatMap((packet) => parsePacket(packet).chunks)) assembly.put(chunk);
    const messages: Uint8Array[] = [];
    for (let next = assembly.next(); next; next = assembly.next()) messages.push(next);
    return messages.filter(([first]) => first === FromClient[kind]).map((bytes) => new BitReader(bytes.subarray(1)));
  }
}

/** Returns a client on a clock of its own, welcomed by a fake server. */
export function joined(options: ClientOptions = {}, make = newClient) {
  const clock = { now: 0 };
  const client = make({ now: () => clock.now, ...options });
  const server = new FakeServer();
  client.attach(server);
  server.welcome();
  client.receive();
  return { client, server, clock, doors: client.classes.Door };
}
