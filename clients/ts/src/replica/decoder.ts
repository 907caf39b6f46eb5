import { BitReader, Malformed } from "../bits/reader.ts";
import { type Receipt, readReceipt } from "../input/receipt.ts";
import { codecFault, type Fault } from "../reporter.ts";
import type { Height } from "../values/motion.ts";
import { Patch } from "../values/patch.ts";
import type { CallDefinition } from "./catalog.ts";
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
import { readOutcome } from "./requests.ts";
import type { ServerSchema } from "./server.ts";

const maxArguments = (1 << 20) - 64;
const leaveReasons: readonly LeaveReason[] = ["destroyed", "relevancy", "level unloaded", "torn off"];

export function readHeader(reader: BitReader): Header {
  const frame = reader.uvar();
  const lag = reader.uvar(frame);
  const width = reader.bits(5);
  if (lag === 0 || width === 0 || width > maxChannelBits) throw new Malformed("a payload's header is wrong");
  return { frame, settled: frame - lag, width, height: reader.bool() ? 1 : 2 };
}

/** Reads what follows a record's kind. A symbol has no channel, and a run has its count in that place. */
function readChannel(reader: BitReader, kind: number, width: number): number {
  if (kind === RecordKind.symbol) return 0;
  const channel = reader.bits(width);
  if (channel === 0 && kind !== RecordKind.call) throw new Malformed("a record has no channel");
  return channel;
}

/** Reads a gap, and returns the channel that lies so far past another. */
function readGap(reader: BitReader, last: number, width: number): number {
  let digits = 0;
  while (digits < width && !reader.bool()) digits++;
  const channel = last + (1 << digits) + reader.bits(digits);
  if (channel >= 1 << width) throw new Malformed("a run goes past the last channel");
  return channel;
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
  /** That of the last payload, if it had one. */
  receipt: Receipt | undefined;
  /** Whether the last call read is, even if the client's build lacks it. */
  lastCallReliable = false;
  private names = new Scope();
  private height: Height = 2;

  constructor(
    private readonly server: ServerSchema,
    private readonly channels: Channels,
    private readonly glossary: Glossary,
  ) {}

  /** Is for a payload or a message, which may use a glossary's names. */
  private begin(reader: BitReader, glossary: Glossary | undefined): void {
    this.names = new Scope(glossary);
    this.server.budget.reset(reader.size);
  }

  readPayload(reader: BitReader, { width, height }: Header): void {
    this.begin(reader, this.glossary);
    this.height = height;
    this.count = 0;
    this.receipt = undefined;
    while (!reader.done) {
      const kind = reader.bits(3);
      const channel = readChannel(reader, kind, width);
      if (kind === RecordKind.run) {
        this.readRun(reader, channel, width);
        continue;
      }
      const record = this.addRecord(kind, channel);
      this.readBody(reader, record);
      if (record.kind === RecordKind.call && record.call?.reliable)
        throw new Malformed("a reliable call is in a payload");
    }
  }

  readLargeRecord(reader: BitReader): LargeRecord {
    this.begin(reader, undefined);
    const header = readHeader(reader);
    this.height = header.height;
    const symbols: Definition[] = [];
    const record = new StateRecord();
    for (record.kind = reader.bits(3); record.kind === RecordKind.symbol; record.kind = reader.bits(3)) {
      symbols.push(this.readSymbol(reader));
    }
    record.channel = readChannel(reader, record.kind, header.width);
    if (record.kind === RecordKind.close || record.kind === RecordKind.keep || record.kind === RecordKind.run)
      throw new Malformed("a snapshot is not one actor's state");
    if (record.kind !== RecordKind.call && header.frame <= this.channels.frameOf(record.channel))
      return { header, symbols, record: undefined };
    this.readBody(reader, record);
    if (isRelative(record.open) || record.extension?.steps.some(isRelative))
      throw new Malformed("a snapshot builds on a placed state");
    return { header, symbols, record };
  }

  readCallMessage(reader: BitReader): { channel: number; call: ReceivedCall | undefined } {
    this.begin(reader, this.glossary);
    const channel = reader.uvar(2 ** maxChannelBits - 1);
    return { channel, call: this.readCall(reader, channel) };
  }

  /** Parses the updates of a run, each as a record of its own. */
  private readRun(reader: BitReader, count: number, width: number): void {
    let channel = 0;
    for (let left = count; left > 0; left--) {
      channel = readGap(reader, channel, width);
      this.readBody(reader, this.addRecord(RecordKind.update, channel));
    }
  }

  private addRecord(kind: number, channel: number): StateRecord {
    if (this.count === this.records.length) this.records.push(new StateRecord());
    const record = this.records[this.count++];
    record.kind = kind;
    record.channel = channel;
    record.extension = undefined;
    return record;
  }

  private readBody(reader: BitReader, record: StateRecord): void {
    switch (record.kind) {
      case RecordKind.update:
      case RecordKind.extended:
        record.definition = this.channels.peek(record.channel)?.definition;
        if (!record.definition) throw new Malformed("an update is for a channel that was never opened");
        record.patch.readUpdate(reader, record.definition.bridge ?? record.definition.layout, this.names, this.height);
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
    const { classes } = this.server;
    const definition = classes[reader.uvar(classes.length - 1)];
    const id = reader.id();
    if (id === 0 || definition.subobject !== subobject) throw new Malformed("an object has the wrong class or no ID");
    const key = open && reader.bool() ? readKey(reader) : undefined;
    const checksum = key !== undefined && reader.bool() ? reader.wide(32) : undefined;
    const layout = definition.bridge ?? definition.layout;
    if (open) patch.readOpen(reader, layout, this.names);
    else patch.readUpdate(reader, layout, this.names, this.height);
    return { definition, id, patch, key, checksum, baseline: undefined };
  }

  /** It is given the actor's open, if it is part of one. */
  private readExtension(reader: BitReader, actor: ObjectState | undefined): Extension {
    const teleportAge = reader.bool() ? reader.uvar() : Infinity;
    const carrier = reader.bool() ? reader.id() : undefined;
    const extension: Extension = { teleportAge, carrier, steps: [], removed: [] };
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

  /** It returns nothing for a receipt, or for a call that the client's build lacks. */
  private readCall(reader: BitReader, channel: number): ReceivedCall | undefined {
    const { calls } = this.server;
    const call = calls[reader.uvar(calls.length - 1)];
    const { own: definition, plan, reliable = false, command, input, class: target, onSubobject } = call;
    if (command && !input) throw new Malformed("a command came from the server");
    if ((channel === 0) !== !target) throw new Malformed("a call is on the wrong kind of channel");
    const data = reader.bytes(maxArguments);
    const part = onSubobject ? reader.id() : 0;
    if (input) this.receipt = readReceipt(new BitReader(data));
    this.lastCallReliable = reliable;
    if (input || !definition) return undefined;
    const argsReader = new BitReader(data);
    const outcome = definition.answers ? readOutcome(argsReader) : undefined;
    if (outcome?.failure) return { definition, reliable, args: {}, part, fault: undefined, outcome, size: 0 };
    const { args, fault } = plan ? plan.read(argsReader, this.names) : this.readArguments(argsReader, definition);
    return { definition, reliable, args, part, fault, outcome, size: data.length + 128 };
  }

  private readArguments(reader: BitReader, { name, layout }: CallDefinition): Pick<ReceivedCall, "args" | "fault"> {
    let fault: Fault | undefined;
    const args = layout.make((field) => {
      const value = field.type.read(reader, this.names);
      const thrown = reader.takeThrown();
      if (thrown) fault ??= codecFault({ className: name, field: field.name }, thrown.error);
      return value;
    });
    return { args, fault };
  }
}

function isRelative(state: ObjectState | undefined): boolean {
  return state?.checksum !== undefined;
}
