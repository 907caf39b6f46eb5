import { BitReader, Malformed } from "../bits/reader.ts";
import { codecFault, type Fault } from "../reporter.ts";
import { Patch } from "../values/patch.ts";
import type { Catalog } from "./catalog.ts";
import type { Channels } from "./channels.ts";
import { readKey } from "./digests.ts";
import { type Definition, type Glossary, readDefinition, Scope } from "./glossary.ts";
import {
  type Extension,
  type Header,
  maxChannelBits,
  type ObjectState,
  type ReceivedCall,
  RecordKind,
  StateRecord,
  StepKind,
} from "./records.ts";
import type { LeaveReason } from "./replica.ts";

const maxArguments = (1 << 20) - 64;
const leaveReasons: readonly LeaveReason[] = ["destroyed", "relevancy", "level unloaded", "torn off"];

export function readHeader(reader: BitReader): Header {
  const frame = reader.uvar();
  const lag = reader.uvar(frame);
  const width = reader.bits(5);
  if (lag === 0 || width === 0 || width > maxChannelBits) throw new Malformed("a payload's header is wrong");
  return { frame, settled: frame - lag, width };
}

/** What a fragmented message holds: a snapshot, which is a record frozen at its frame, or a large call. */
export interface LargeRecord {
  readonly header: Header;
  readonly symbols: readonly Definition[];
  /** Unset for a snapshot whose channel has newer state. */
  readonly record: StateRecord | undefined;
}

/** Parses and checks what the server sends. It changes nothing. */
export class Decoder {
  /** The first `count` are those of the last payload. */
  readonly records: StateRecord[] = [];
  count = 0;
  private names = new Scope();

  constructor(
    private readonly catalog: Catalog,
    private readonly channels: Channels,
    private readonly glossary: Glossary,
  ) {}

  readPayload(reader: BitReader, width: number): void {
    this.names = new Scope(this.glossary);
    for (this.count = 0; !reader.done; this.count++) {
      if (this.count === this.records.length) this.records.push(new StateRecord());
      const record = this.records[this.count];
      this.readStart(reader, width, record);
      this.readBody(reader, record);
      if (record.kind === RecordKind.call && record.call?.definition.reliable)
        throw new Malformed("a reliable call is in a payload");
    }
  }

  readLargeRecord(reader: BitReader): LargeRecord {
    this.names = new Scope();
    const header = readHeader(reader);
    const symbols: Definition[] = [];
    const record = new StateRecord();
    this.readStart(reader, header.width, record);
    while (record.kind === RecordKind.symbol) {
      symbols.push(this.readSymbol(reader));
      this.readStart(reader, header.width, record);
    }
    if (record.kind === RecordKind.close || record.kind === RecordKind.keep)
      throw new Malformed("a snapshot holds no state");
    if (record.kind !== RecordKind.call && header.frame <= this.channels.frameOf(record.channel))
      return { header, symbols, record: undefined };
    this.readBody(reader, record);
    if (isRelative(record.open) || record.extension?.steps.some(isRelative))
      throw new Malformed("a snapshot builds on a placed state");
    return { header, symbols, record };
  }

  readCallMessage(reader: BitReader): { channel: number; call: ReceivedCall } {
    this.names = new Scope(this.glossary);
    const channel = reader.uvar(2 ** maxChannelBits - 1);
    return { channel, call: this.readCall(reader, channel) };
  }

  private readStart(reader: BitReader, width: number, record: StateRecord): void {
    record.kind = RecordKind.update;
    record.extension = undefined;
    record.channel = reader.bits(width);
    if (record.channel !== 0) return;
    const kind = reader.bits(3);
    record.kind = kind;
    if (kind === RecordKind.symbol) return;
    record.channel = reader.bits(width);
    if (kind === RecordKind.update || kind > RecordKind.call || (record.channel === 0 && kind !== RecordKind.call)) {
      throw new Malformed("a record is of no known kind");
    }
  }

  private readBody(reader: BitReader, record: StateRecord): void {
    switch (record.kind) {
      case RecordKind.update:
      case RecordKind.extended:
        record.definition = this.channels.peek(record.channel)?.definition;
        if (!record.definition) throw new Malformed("an update is for a channel that was never opened");
        record.patch.read(reader, record.definition.layout, false, this.names);
        if (record.kind === RecordKind.extended) record.extension = this.readExtension(reader, undefined);
        break;
      case RecordKind.open: {
        const owned = reader.bool();
        const autonomous = owned && reader.bool();
        const pawn = autonomous && reader.bool();
        const role = autonomous ? "autonomous" : "simulated";
        record.open = { owned, role, pawn, ...this.readObject(reader, false, true, record.patch) };
        if (reader.bool()) record.extension = this.readExtension(reader, record.open);
        break;
      }
      case RecordKind.close:
        record.reason = leaveReasons[reader.bits(3) - 1];
        if (!record.reason) throw new Malformed("a close has no known reason");
        break;
      case RecordKind.call:
        record.call = this.readCall(reader, record.channel);
        break;
      case RecordKind.symbol:
        record.symbol = this.readSymbol(reader);
    }
  }

  private readSymbol(reader: BitReader): Definition {
    const definition = readDefinition(reader);
    this.names.define(definition);
    return definition;
  }

  private readObject(reader: BitReader, subobject: boolean, open: boolean, patch: Patch): ObjectState {
    const { classes } = this.catalog;
    const definition = classes[reader.uvar(classes.length - 1)];
    const id = reader.id();
    if (id === 0 || definition.subobject !== subobject) throw new Malformed("an object has the wrong class or no ID");
    const key = open && reader.bool() ? readKey(reader) : undefined;
    const checksum = key !== undefined && reader.bool() ? reader.wide(32) : undefined;
    patch.read(reader, definition.layout, open, this.names);
    return { definition, id, patch, key, checksum, baseline: undefined };
  }

  /** It is given the actor's open, if it is part of one. */
  private readExtension(reader: BitReader, actor: ObjectState | undefined): Extension {
    const extension: Extension = { teleportAge: reader.bool() ? reader.uvar() : Infinity, steps: [], removed: [] };
    for (let kind = reader.bits(2); kind !== StepKind.end; kind = reader.bits(2)) {
      const open = kind === StepKind.open;
      if (actor && !open) throw new Malformed("an open holds more than opens");
      if (kind === StepKind.remove) {
        extension.removed.push(reader.id());
      } else {
        const parent = open && reader.bool() ? reader.id() : 0;
        extension.steps.push({ parent, ...this.readObject(reader, true, open, new Patch()) });
      }
    }
    if (actor?.key === undefined && extension.steps.some(isRelative))
      throw new Malformed("a subobject builds on a placed state outside a placed actor's open");
    // Each step may copy a large collection, so repeats would buy much work for few bits.
    if (new Set(extension.steps.map(({ id }) => id)).size < extension.steps.length)
      throw new Malformed("a subobject appears twice");
    return extension;
  }

  private readCall(reader: BitReader, channel: number): ReceivedCall {
    const { calls } = this.catalog;
    const definition = calls[reader.uvar(calls.length - 1)];
    if (definition.command) throw new Malformed("a command came from the server");
    if ((channel === 0) !== !definition.class)
      throw new Malformed(`${definition.name} is on the wrong kind of channel`);
    const data = reader.bytes(maxArguments);
    const argsReader = new BitReader(data);
    let fault: Fault | undefined;
    const args = definition.layout.make((field) => {
      const value = field.type.read(argsReader, this.names);
      const thrown = argsReader.takeThrown();
      if (thrown) fault ??= codecFault({ className: definition.name, field: field.name }, thrown.error);
      return value;
    });
    return { definition, args, fault, size: data.length + 128 };
  }
}

function isRelative(state: ObjectState | undefined): boolean {
  return state?.checksum !== undefined;
}
