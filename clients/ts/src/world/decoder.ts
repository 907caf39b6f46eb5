import { type BitReader, Malformed } from "../bits/reader.ts";
import type { LeaveReason, Role } from "../replica.ts";
import { Patch } from "../values/patch.ts";
import type { Struct } from "../values/plain.ts";
import type { CallDefinition } from "./catalog.ts";
import type { Roster } from "./roster.ts";
import type { Symbols } from "./symbols.ts";
import type { World } from "./world.ts";

export const maxChannelBits = 22;
export const maxArguments = (1 << 20) - 64;

export const RecordKind = { update: 0, open: 1, extended: 2, close: 3, keep: 4, call: 5 } as const;
export const StepKind = { end: 0, open: 1, update: 2, remove: 3 } as const;
const leaveReasons: readonly LeaveReason[] = ["destroyed", "relevancy", "level unloaded", "torn off"];

/** Its frames count from the start of the connection. */
export interface Header {
  readonly frame: number;
  /** No packet of this frame or before is still awaited. */
  readonly settled: number;
  /** The bits of a channel number. */
  readonly width: number;
}

/** An open or an update of an actor or a subobject, with what names it. */
export interface ObjectState {
  readonly roster: Roster;
  readonly id: number;
  /** Its name, if it is placed. */
  readonly placed: string;
  readonly patch: Patch;
}

export interface Open extends ObjectState {
  readonly owned: boolean;
  readonly role: Role;
}

/** An open or an update of a subobject. Its parent is 0 if that is the actor. */
export interface Step extends ObjectState {
  readonly parent: number;
}

export interface Extension {
  /** How many frames ago the actor last teleported, if it is told. */
  readonly teleportAge: number;
  readonly steps: Step[];
  readonly removed: number[];
}

export interface ReceivedCall {
  readonly definition: CallDefinition;
  readonly args: Struct;
  /** Roughly what it costs to hold, in bytes. */
  readonly size: number;
}

/** What a packet says of one channel. Its kind tells which of the rest are set. Records are reused. */
export class StateRecord {
  kind = 0;
  channel = 0;
  readonly patch = new Patch();
  roster: Roster | undefined = undefined;
  open: Open | undefined = undefined;
  extension: Extension | undefined = undefined;
  reason: LeaveReason = "destroyed";
  call: ReceivedCall | undefined = undefined;
}

export function contradiction(): Malformed {
  return new Malformed("the server's state contradicts what it sent before");
}

export function readHeader(reader: BitReader): Header {
  const frame = reader.uvar();
  const lag = reader.uvar(frame);
  const width = reader.bits(5);
  if (lag === 0 || width === 0 || width > maxChannelBits) throw new Malformed("a payload's header is wrong");
  return { frame, settled: frame - lag, width };
}

/** Parses and checks what the server sends, as docs/protocol.md lays it out. It changes nothing. */
export class Decoder {
  /** The first `count` are those of the last payload. */
  readonly records: StateRecord[] = [];
  count = 0;

  constructor(
    private readonly world: World,
    private readonly symbols: Symbols,
  ) {}

  readRecords(reader: BitReader, width: number): void {
    for (this.count = 0; !reader.done; this.count++) {
      if (this.count === this.records.length) this.records.push(new StateRecord());
      this.readStart(reader, width, this.records[this.count]);
      this.readBody(reader, this.records[this.count]);
    }
  }

  /** Returns a parcel's one record, unless its channel has newer state. */
  readParcel(reader: BitReader, { frame, width }: Header): StateRecord | undefined {
    const record = new StateRecord();
    this.readStart(reader, width, record);
    if (record.kind > RecordKind.extended) throw new Malformed("a parcel holds no state");
    if (frame <= (this.world.channels.peek(record.channel)?.frame ?? 0)) return undefined;
    this.readBody(reader, record);
    return record;
  }

  private readStart(reader: BitReader, width: number, record: StateRecord): void {
    record.kind = RecordKind.update;
    record.extension = undefined;
    record.channel = reader.bits(width);
    if (record.channel !== 0) return;
    const kind = reader.bits(3);
    record.kind = kind;
    record.channel = reader.bits(width);
    if (kind === RecordKind.update || kind > RecordKind.call || (record.channel === 0 && kind !== RecordKind.call)) {
      throw new Malformed("a record is of no known kind");
    }
  }

  private readBody(reader: BitReader, record: StateRecord): void {
    switch (record.kind) {
      case RecordKind.update:
      case RecordKind.extended:
        record.roster = this.world.channels.peek(record.channel)?.roster;
        if (!record.roster) throw new Malformed("an update is for a channel that was never opened");
        record.patch.read(reader, record.roster.layout, false, this.symbols);
        if (record.kind === RecordKind.extended) record.extension = this.readExtension(reader, false);
        break;
      case RecordKind.open: {
        const owned = reader.bool();
        const role = owned && reader.bool() ? "autonomous" : "simulated";
        record.open = { owned, role, ...this.readObject(reader, false, true, record.patch) };
        if (reader.bool()) record.extension = this.readExtension(reader, true);
        break;
      }
      case RecordKind.close:
        record.reason = leaveReasons[reader.bits(3) - 1];
        if (!record.reason) throw new Malformed("a close has no known reason");
        break;
      case RecordKind.call:
        record.call = this.readCall(reader, record.channel);
        if (record.call.definition.reliable) throw new Malformed("a reliable call is outside the messages");
    }
  }

  private readObject(reader: BitReader, subobject: boolean, open: boolean, patch: Patch): ObjectState {
    const { rosters } = this.world;
    const roster = rosters[reader.uvar(rosters.length - 1)];
    const id = reader.id();
    if (id === 0 || roster.definition.subobject !== subobject)
      throw new Malformed("an object has the wrong class or no ID");
    let placed = "";
    if (open && reader.bool()) {
      const symbol = this.symbols.get(reader.uvar());
      if (symbol.text === "" || (!subobject && symbol.placed !== id))
        throw new Malformed("a placed object has another's name");
      placed = symbol.text;
    }
    patch.read(reader, roster.layout, open, this.symbols);
    return { roster, id, placed, patch };
  }

  private readExtension(reader: BitReader, inOpen: boolean): Extension {
    const extension: Extension = { teleportAge: reader.bool() ? reader.uvar() : Infinity, steps: [], removed: [] };
    for (let kind = reader.bits(2); kind !== StepKind.end; kind = reader.bits(2)) {
      const open = kind === StepKind.open;
      if (inOpen && !open) throw new Malformed("an open holds more than opens");
      if (kind === StepKind.remove) {
        extension.removed.push(reader.id());
      } else {
        const parent = open && reader.bool() ? reader.id() : 0;
        extension.steps.push({ parent, ...this.readObject(reader, true, open, new Patch()) });
      }
    }
    // Each step may copy a large collection, so repeats would buy much work for few bits.
    if (new Set(extension.steps.map(({ id }) => id)).size < extension.steps.length)
      throw new Malformed("a subobject appears twice");
    return extension;
  }

  readCall(reader: BitReader, channel: number): ReceivedCall {
    const { calls } = this.world.catalog;
    const definition = calls[reader.uvar(calls.length - 1)];
    if (definition.command) throw new Malformed("a command came from the server");
    if ((channel === 0) !== !definition.class)
      throw new Malformed(`${definition.name} is on the wrong kind of channel`);
    const data = reader.bytes(maxArguments);
    return { definition, args: definition.layout.read(data, this.symbols), size: data.length + 128 };
  }
}
