import { BitReader, Malformed } from "./bits/reader.ts";
import { BitWriter } from "./bits/writer.ts";
import { Flow } from "./packets/flow.ts";
import { maxPayload, parsePacket } from "./packets/packet.ts";
import { Reason, reasonFor } from "./reason.ts";
import type { Link, Receiver } from "./transport/link.ts";
import type { CallDefinition } from "./world/catalog.ts";
import { Decoder, type Header, maxArguments, maxChannelBits, RecordKind, readHeader } from "./world/decoder.ts";
import { maxSymbols, Symbols } from "./world/symbols.ts";
import type { World } from "./world/world.ts";

const protocolVersion = 1;
const FromServer = { clock: 1, schema: 2, name: 3, placed: 4, gone: 5, call: 6, complete: 7 } as const;
const FromClient = { hello: 1, level: 2, command: 3 } as const;

const maxInbox = 4096;
const maxUnreliable = 4096;
const maxTickRate = 1000;

/** One connection of a client. Nothing in it outlives the link, so nothing from an old server is trusted. */
export class Session implements Receiver {
  readonly flow: Flow;
  /** The packets yet to be applied. They are not acked until then, so dropping one is the same as losing it. */
  readonly inbox: Uint8Array[] = [];
  readonly counts = { packetsReceived: 0, bytesReceived: 0, duplicates: 0, malformed: 0 };
  /** Set once the session must end. */
  ending: Reason | undefined;
  welcomed = false;
  complete = false;
  lastCommand = 0;

  private readonly symbols = new Symbols();
  private readonly decoder: Decoder;
  private unreliable: BitWriter[] = [];
  /** The link ended after the last packet of the inbox. */
  private linkEnded: Reason | undefined;
  /** The server's frame before the session's first, from which the next two count. */
  private origin = 0;
  private newest = 0;
  private settled = 0;
  /** The game's time, in milliseconds, at the frame in which the tick rate was last set. */
  private epoch = { frame: 0, time: 0 };

  constructor(
    readonly link: Link,
    private readonly world: World,
    timeout: number,
  ) {
    this.flow = new Flow(timeout, world.now());
    this.decoder = new Decoder(world, this.symbols);
    this.post(message(FromClient.hello).uvar(protocolVersion).append(world.catalog.hash));
    for (const level of world.placements.levels) this.tellLevel(level, true);
  }

  get frame(): number {
    return this.welcomed && this.newest > 0 ? this.origin + this.newest : 0;
  }

  get time(): number {
    const { world, epoch } = this;
    if (!this.welcomed || !world.clock.started) return 0;
    const frames = this.origin + world.arrivingFrame() - epoch.frame;
    return epoch.time + (1000 * frames) / world.clock.tickRate + this.flow.roundTrip.mean / 2;
  }

  packet(packet: Uint8Array): void {
    if (this.inbox.length === maxInbox) this.inbox.splice(0, maxInbox / 4);
    this.inbox.push(packet);
    this.counts.packetsReceived++;
    this.counts.bytesReceived += packet.length;
  }

  closed(reason: Reason): void {
    this.linkEnded = reason;
  }

  /** Applies packets until there are none, or `timeLimit` milliseconds are up. */
  receive(timeLimit: number): void {
    const { inbox, world, newest } = this;
    const start = world.now();
    const limited = timeLimit < Infinity && !this.linkEnded;
    this.flow.advance(start);
    world.clock.advance(start);
    const stale = this.staleFrame();
    let done = 0;
    // The time is not up before one packet is applied, or every frame could be spent on dropping stale ones.
    let applied = false;
    try {
      while (done < inbox.length && !this.ending && !(limited && applied && world.now() - start >= timeLimit)) {
        if (this.apply(inbox[done++], Math.max(stale, this.settled))) applied = true;
      }
      this.ending ??= this.linkEnded;
      this.flow.review();
    } catch (error) {
      this.ending ??= reasonFor(error);
    }
    inbox.splice(0, done);
    if (this.newest !== newest) world.clock.observe(this.newest);
  }

  /**
   * Returns the frame up to which the waiting packets are better treated as lost: the server has made up for them, or
   * they trail the newest by half a second. So after a pause the client goes to the present, with no replay.
   */
  private staleFrame(): number {
    // Once the link has ended, nothing will be sent again.
    const maxAge = this.linkEnded ? Infinity : Math.floor(this.world.clock.tickRate / 2) + 1;
    for (let i = this.inbox.length - 1; i >= 0; i--) {
      try {
        const { payload } = parsePacket(this.inbox[i]);
        if (payload.length === 0) continue;
        const { frame, settled } = readHeader(new BitReader(payload));
        return Math.max(settled, frame - maxAge);
      } catch {
        // It is counted as malformed in its turn.
      }
    }
    return 0;
  }

  /** Parses a whole packet, or returns nothing if it is to be dropped. Its records are then the decoder's. */
  private check(bytes: Uint8Array, stale: number) {
    try {
      const packet = parsePacket(bytes);
      const number = this.flow.numberOf(packet);
      if (number === 0) return void this.counts.duplicates++;
      const reader = new BitReader(packet.payload);
      const header: Header = packet.payload.length > 0 ? readHeader(reader) : { frame: 0, settled: 0, width: 0 };
      // The channel numbers in so old a packet may now mean other actors.
      if (header.frame > 0 && header.frame <= stale) return undefined;
      this.decoder.readRecords(reader, header.width);
      return { packet, number, header };
    } catch {
      return void this.counts.malformed++;
    }
  }

  /** Applies a packet whole and only then tells the game, or returns false. What it throws ends the session. */
  private apply(bytes: Uint8Array, stale: number): boolean {
    const checked = this.check(bytes, stale);
    if (!checked) return false;
    const { packet, number, header } = checked;
    const { world, flow } = this;
    const { records, count } = this.decoder;
    const parcels = flow.accept(packet, number);
    this.newest = Math.max(this.newest, header.frame);
    this.settled = Math.max(this.settled, header.settled);
    let hasCalls = false;
    for (let i = 0; i < count; i++) {
      if (records[i].kind === RecordKind.call) hasCalls = true;
      else world.apply(records[i], header.frame);
    }
    for (const parcel of parcels) this.takeParcel(new BitReader(parcel));
    if (packet.chunks.length > 0) {
      for (let next = flow.messages.next(); next; next = flow.messages.next()) this.takeMessage(new BitReader(next));
    }
    for (const { kind, channel, call } of hasCalls ? records.slice(0, count) : []) {
      if (kind === RecordKind.call && call) world.arrivals.takeCall(channel, call, false);
    }
    world.notifier.dispatch();
    return true;
  }

  private takeParcel(reader: BitReader): void {
    const header = readHeader(reader);
    const record = this.decoder.readParcel(reader, header);
    if (!record) return;
    this.settled = Math.max(this.settled, header.settled);
    this.world.apply(record, header.frame);
  }

  private takeMessage(reader: BitReader): void {
    const { world, symbols } = this;
    const kind = reader.bits(8);
    switch (kind) {
      case FromServer.clock:
        this.takeClock(reader);
        break;
      case FromServer.schema:
        throw new Reason("incompatible", world.catalog.mismatch(reader.text(Infinity)));
      case FromServer.name:
      case FromServer.placed: {
        const number = reader.uvar(maxSymbols - 1);
        const symbol = { text: reader.text(maxArguments), placed: kind === FromServer.placed ? reader.id() : 0 };
        symbols.define(number, symbol);
        if (symbol.placed !== 0) world.placements.identify(symbol.text, symbol.placed);
        break;
      }
      case FromServer.gone: {
        const { text, placed } = symbols.get(reader.uvar());
        if (placed === 0) throw new Malformed("an actor that was never placed is gone");
        world.placements.destroy(text, placed);
        break;
      }
      case FromServer.call: {
        const channel = reader.uvar(2 ** maxChannelBits - 1);
        world.arrivals.takeCall(channel, this.decoder.readCall(reader, channel), true);
        break;
      }
      case FromServer.complete:
        this.complete = true;
        world.notifier.note({ type: "complete" });
        break;
      default:
        throw new Malformed(`a message is of the unknown kind ${kind}`);
    }
  }

  private takeClock(reader: BitReader): void {
    this.origin = reader.uvar();
    const tickRate = reader.uvar(maxTickRate);
    if (tickRate === 0) throw new Malformed("the tick rate is zero");
    this.world.clock.tickRate = tickRate;
    this.epoch = { frame: reader.uvar(), time: reader.uvar() / 1000 };
    if (!this.welcomed) this.world.notifier.note({ type: "connect" });
    this.welcomed = true;
  }

  tellLevel(name: string, loaded: boolean): void {
    this.post(message(FromClient.level).bool(loaded).bytes(new TextEncoder().encode(name)));
  }

  /** Queues a message that the session cannot do without. */
  private post(message: BitWriter): void {
    try {
      this.flow.outbox.push(message.data);
    } catch (error) {
      this.ending ??= reasonFor(error);
    }
  }

  /** Queues a command, and returns its number. It throws, and the session goes on, if the queue is full. */
  command(definition: CallDefinition, target: number, args: Uint8Array): number {
    const headRoom = 32;
    const reliable = definition.reliable || args.length > maxPayload - headRoom;
    const writer = reliable ? message(FromClient.command) : new BitWriter();
    writer.uvar(this.lastCommand + 1).uvar(definition.number);
    if (definition.class) writer.id(target);
    writer.bytes(args);
    if (reliable) this.flow.outbox.push(writer.data);
    else if (this.unreliable.length < maxUnreliable) this.unreliable.push(writer);
    else throw new Reason("overflow", `${maxUnreliable} unreliable commands already wait for a flush`);
    return ++this.lastCommand;
  }

  flush(): void {
    const commands = this.welcomed ? this.unreliable : []; // the server would not yet take them
    this.unreliable = [];
    this.flow.advance(this.world.now());
    if (!this.ending) this.flow.flush(commands, (packet) => this.link.send(packet));
  }
}

function message(kind: number): BitWriter {
  return new BitWriter().bits(kind, 8);
}
