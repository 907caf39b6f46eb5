import { BitReader, Malformed } from "../bits/reader.ts";
import type { BitWriter } from "../bits/writer.ts";
import type { Timing } from "../input/clock.ts";
import type { InputOutbox } from "../input/outbox.ts";
import { Flow } from "../packets/flow.ts";
import { type Packet, parsePacket } from "../packets/packet.ts";
import { messageOf, Reason, reasonFor } from "../reason.ts";
import type { Link, Receiver } from "../transport/link.ts";
import type { CallDefinition } from "./catalog.ts";
import { Decoder, readHeader } from "./decoder.ts";
import { readKey } from "./digests.ts";
import { maxSymbols, readDefinition } from "./glossary.ts";
import { Inbox } from "./inbox.ts";
import { maxName } from "./levels.ts";
import { readLimits } from "./limits.ts";
import { FromServer, helloMessage, lacksMessage, levelMessage, rejoinMessage } from "./messages.ts";
import type { Level } from "./placement.ts";
import { type Header, maxChannelBits, type ReceivedCall, RecordKind } from "./records.ts";
import { CallLog, tagBits } from "./rejoin.ts";
import { Requests } from "./requests.ts";
import { Resumption } from "./resume.ts";
import { ServerSchema } from "./server.ts";
import { Uplink } from "./uplink.ts";
import { View } from "./view.ts";
import type { World } from "./world.ts";

const maxTickRate = 1000;
/** Stands in for the header of a packet with no payload. */
const noHeader: Header = { frame: 0, settled: 0, width: 0, height: 2 };

/**
 * One connection of a client, or its time with one gateway. Nothing in it passes to another connection, so nothing from
 * an old server is trusted.
 */
export class Session implements Receiver {
  readonly flow: Flow;
  readonly uplink: Uplink;
  readonly resumption: Resumption<Session>;
  server: ServerSchema;
  readonly view: View;
  readonly inbox = new Inbox();
  requests = new Requests();
  readonly counts = { packetsReceived: 0, bytesReceived: 0, duplicates: 0, malformed: 0 };
  /** Set once the session must end. */
  ending: Reason | undefined;
  welcomed = false;
  /** The server's frame before the session's first. */
  origin = 0;

  private decoder: Decoder;
  private calls = new CallLog();
  private rejoined = false;
  /** It has ended for the game, though its link may linger. */
  private finished = false;
  /** These count from the origin. */
  private newest = 0;
  private newestPayload = 0;
  private settled = 0;
  /** Counts its Level messages. */
  private levelsTold = 0;
  /** For each loaded level, the number of the message that told of its present load. */
  private readonly loadMessages = new Map<string, number>();
  /** The reliable commands that were sent before the client knew whether the server's schema is its own. */
  private early: { definition: CallDefinition; target: number; args: Uint8Array; number: number }[] = [];

  constructor(
    link: Link,
    private readonly world: World,
    private readonly timeout: number,
    /** Set if it is to ask for a connection that the client has. */
    rejoin?: { server: ServerSchema; message: BitWriter },
  ) {
    this.flow = new Flow(timeout, world.clock.now());
    this.uplink = new Uplink(link, this.flow, world.clock.now);
    this.resumption = new Resumption<Session>(this, world, timeout);
    this.view = new View(world);
    this.server = rejoin?.server ?? new ServerSchema(world.catalog);
    this.decoder = new Decoder(this.server, world.channels, world.glossary);
    if (rejoin) this.uplink.addMessage(rejoin.message);
    this.greet();
  }

  /** Returns a session that asks, on this one's link, to go on with its connection. */
  successor(proof: Uint8Array): Session {
    const message = rejoinMessage(proof, this.calls.count);
    this.view.rebuilding = true;
    return new Session(this.link, this.world, this.timeout, { server: this.server, message });
  }

  /** Goes on with the connection that another had. Frames count from the same origin, so all that is drawn goes on. */
  takeOver(old: Session): void {
    const { origin, newest, newestPayload, requests, calls } = old;
    Object.assign(this, { origin, newest, newestPayload, requests, calls, welcomed: true, rejoined: true });
    this.resumption.takeOver(old.resumption);
    this.uplink.takeOver(old.uplink);
    this.view.takeOver(old.view);
    // A call whose actor never came is wanted again.
    for (const { tag = 0 } of this.world.orphanAll()) calls.tags.delete(tag);
  }

  /** Is for a session that has asked to rejoin, and is to be a first join instead. */
  startAfresh(): void {
    if (this.inbox.firstMessage() !== FromServer.schema) return;
    const { catalog, channels, glossary } = this.world;
    this.server = new ServerSchema(catalog);
    this.decoder = new Decoder(this.server, channels, glossary);
  }

  private greet(): void {
    const { catalog, levels } = this.world;
    this.levelsTold = 0;
    this.view.lastLoad = 0;
    this.uplink.addMessage(helloMessage(this.server.hash, catalog.schema.description.build ?? 0));
    for (const level of levels.loaded()) this.tellLoaded(level);
  }

  /** Queues a command that is in the client's own terms, and returns its number. */
  addCommand(
    definition: CallDefinition,
    target: number,
    args: Uint8Array,
    number = this.uplink.lastCommand + 1,
  ): number {
    const { call, args: translated } = this.server.translate(definition, args);
    const reliable = this.uplink.addCommand(number, call, target, translated);
    if (reliable && !this.welcomed && !this.server.differs) this.early.push({ definition, target, args, number });
    return number;
  }

  /** Adapts to a server whose schema differs. That server has ignored all since the hello, so the client starts again. */
  private takeDescription(reader: BitReader): void {
    if (this.welcomed || this.server.differs) throw new Malformed("the server's description came late, or twice");
    this.server.adapt(reader.text(Infinity), this.finished);
    this.uplink.restart(readLimits(reader));
    this.greet();
    for (const { definition, target, args, number } of this.early.splice(0)) {
      try {
        this.addCommand(definition, target, args, number);
      } catch (cause) {
        const fault = Object.assign(new Error(messageOf(cause), { cause }), { className: definition.name });
        this.world.notifier.note({ type: "fault", fault });
        this.requests.fail(number);
      }
    }
  }

  /** It is closed while the session waits for another. */
  get link(): Link {
    return this.uplink.link;
  }

  get frame(): number {
    return this.welcomed && this.newest > 0 ? this.origin + this.newest : 0;
  }

  get inputs(): InputOutbox {
    return this.uplink.inputs;
  }

  get timing(): Timing {
    const { clock } = this.world;
    const newest = clock.started ? this.newest : 0;
    return { arriving: clock.advance(), newest, roundTrip: this.flow.roundTrip.mean, tickRate: clock.tickRate };
  }

  get time(): number {
    const { clock } = this.world;
    if (!this.welcomed || !clock.started) return 0;
    return this.world.smoother.timeline.timeAt(clock.advance()) + this.flow.roundTrip.mean / 2;
  }

  packet(packet: Uint8Array): void {
    this.counts.packetsReceived++;
    this.counts.bytesReceived += packet.length;
    if (this.finished) this.uplink.linger(packet);
    else this.inbox.add(packet);
  }

  closed(reason: Reason): void {
    this.inbox.closed = reason;
    if (this.finished) this.uplink.close(this.ending ?? reason);
  }

  /** Applies packets until there are none, or `timeLimit` milliseconds are up. */
  receive(timeLimit: number): void {
    const { inbox, newestPayload } = this;
    const { clock } = this.world;
    const { timeline } = this.world.smoother;
    const start = clock.now();
    const limited = timeLimit < Infinity && !inbox.closed;
    this.flow.advance(start);
    clock.advance();
    timeline.advance();
    const obsolete = inbox.obsoleteFrame(clock.tickRate);
    let done = 0;
    // The time is not up before one packet is applied, or every frame could be spent on dropping obsolete ones.
    let applied = false;
    const timeUp = () => limited && applied && clock.now() - start >= timeLimit;
    try {
      while (done < inbox.packets.length && !this.ending && !timeUp()) {
        if (this.apply(inbox.packets[done++], Math.max(obsolete, this.settled))) applied = true;
      }
      if (inbox.closed) this.resumption.loseLink(inbox.closed);
      this.flow.checkTimeout();
      this.flow.resendOverdue();
    } catch (error) {
      const reason = reasonFor(error);
      if (reason.code === "timed out") this.resumption.loseLink(reason);
      else this.ending ??= reason;
    }
    inbox.drop(done);
    if (!this.ending) this.requests.expire(start);
    // A snapshot may have been long on its way, so it can start the clock but not correct it.
    if (!clock.started && this.newest > 0) clock.observe(this.newest);
    else if (this.newestPayload !== newestPayload) clock.observe(this.newestPayload);
    timeline.losses.roundTrip = this.flow.roundTrip.mean;
    timeline.advance();
  }

  /** Parses a whole packet, or returns nothing if it is to be dropped. Its records are then the decoder's. */
  private parse(bytes: Uint8Array, obsolete: number): { packet: Packet; number: number; header: Header } | undefined {
    try {
      const packet = parsePacket(bytes);
      const number = this.flow.numberOf(packet);
      if (number === 0) {
        this.counts.duplicates++;
        return undefined;
      }
      const reader = new BitReader(packet.payload);
      const header = packet.payload.length > 0 ? readHeader(reader) : noHeader;
      // The channel numbers in so old a packet may mean other actors.
      if (header.frame > 0 && header.frame <= obsolete) return undefined;
      this.decoder.readPayload(reader, header);
      return { packet, number, header };
    } catch (error) {
      if (error instanceof Reason) throw error; // it would only come again
      this.counts.malformed++;
      this.world.reporter.warn(`dropped a malformed packet: ${messageOf(error)}`);
      return undefined;
    }
  }

  /**
   * Finds the placed states that the payload's opens build on. If the client lacks one, it says so and returns false.
   * The server will take the packet for lost, and by then have heard to send that level's actors in full.
   */
  private supplyBaselines(frame: number): boolean {
    const { channels, placements, reporter } = this.world;
    const { records, count } = this.decoder;
    for (let i = 0; i < count; i++) {
      if (records[i].kind !== RecordKind.open) continue;
      const { channel, open, extension } = records[i];
      if (open?.key === undefined || frame <= channels.frameOf(channel)) continue;
      if (placements.supplyBaselines(open.key, open, extension?.steps ?? [])) continue;
      this.uplink.addUrgent(lacksMessage(open.key));
      if (this.server.differs) return false;
      reporter.warn(
        `the server placed ${open.definition.name} ${open.id}, and this client did not, or not alike; ` +
          "its level will come in full",
      );
      return false;
    }
    return true;
  }

  /** Applies a packet whole and only then tells the game, or returns false. What it throws ends the session. */
  private apply(bytes: Uint8Array, obsolete: number): boolean {
    const parsed = this.parse(bytes, obsolete);
    if (!parsed || !this.supplyBaselines(parsed.header.frame)) return false;
    const { packet, number, header } = parsed;
    const { world, flow } = this;
    const { records, count, receipt } = this.decoder;
    const fragmented = flow.accept(packet, number);
    this.newestPayload = Math.max(this.newestPayload, header.frame);
    this.takeHeader(header);
    world.smoother.timeline.notePacket(number, header.frame, count);
    for (let i = 0; this.rejoined && i < count; i++) world.closeSucceeded(records[i]);
    let hasCalls = false;
    for (let i = 0; i < count; i++) {
      const record = records[i];
      if (record.kind === RecordKind.call) hasCalls = true;
      else if (record.kind === RecordKind.symbol) world.hearOf(record.symbol?.placed);
      else world.apply(record, header);
    }
    for (const message of fragmented) this.takeLargeRecord(new BitReader(message));
    if (packet.chunks.length > 0) {
      for (let next = flow.messages.next(); next; next = flow.messages.next()) this.takeMessage(new BitReader(next));
    }
    for (const { kind, channel, call } of hasCalls ? records.slice(0, count) : []) {
      if (kind === RecordKind.call && call) world.arrivals.takeCall(channel, call, false);
    }
    if (receipt) this.inputs.takeReceipt(receipt);
    world.dispatch();
    return true;
  }

  private takeHeader({ frame, settled }: Header): void {
    this.newest = Math.max(this.newest, frame);
    this.settled = Math.max(this.settled, settled);
    this.world.smoother.timeline.noteFrame(frame);
  }

  private takeLargeRecord(reader: BitReader): void {
    const { world } = this;
    const { header, symbols, record } = this.decoder.readLargeRecord(reader);
    for (const { placed } of symbols) world.hearOf(placed);
    if (!record) return;
    this.takeHeader(header);
    world.closeSucceeded(record);
    if (record.kind === RecordKind.call) this.takeCall(record.channel, record.call);
    else world.apply(record, header);
  }

  /** No message can be skipped, so it throws for one that is malformed. */
  private takeMessage(reader: BitReader): void {
    const { world } = this;
    const kind = reader.bits(8);
    switch (kind) {
      case FromServer.clock:
        this.takeClock(reader);
        break;
      case FromServer.ticket:
        this.resumption.ticket.refill(reader);
        break;
      case FromServer.pass:
        this.resumption.pass.refill(reader);
        break;
      case FromServer.rejoined:
        if (!this.rejoined) throw new Malformed("the server granted a rejoin that was not asked for");
        break;
      case FromServer.confirmed:
        this.uplink.kept.confirm(reader.uvar());
        break;
      case FromServer.tag:
        world.channels.at(reader.uvar(2 ** maxChannelBits - 1)).tag = reader.wide(tagBits);
        break;
      case FromServer.rollback:
        world.notifier.note({ type: "rollback" });
        break;
      case FromServer.schema:
        this.takeDescription(reader);
        break;
      case FromServer.symbol: {
        const definition = readDefinition(reader);
        world.glossary.define(definition);
        world.hearOf(definition.placed);
        break;
      }
      case FromServer.forget:
        this.takeForget(reader);
        break;
      case FromServer.fate:
        this.takeFate(reader);
        break;
      case FromServer.call: {
        const { channel, call } = this.decoder.readCallMessage(reader);
        this.takeCall(channel, call);
        break;
      }
      case FromServer.state:
        this.takeLargeRecord(reader);
        break;
      case FromServer.rewound:
        world.smoother.lags.add(this.server.classes[reader.uvar(this.server.classes.length - 1)]);
        break;
      case FromServer.complete:
        this.view.begin();
        break;
      case FromServer.view:
        this.view.take(reader);
        break;
      case FromServer.refusal:
        this.takeRefusal(reader.text(maxName), reader.uvar());
        break;
      default:
        throw new Malformed(`a message is of the unknown kind ${kind}`);
    }
  }

  /** Takes a call that came reliably. */
  private takeCall(channel: number, call: ReceivedCall | undefined): void {
    if (channel === 0 && this.decoder.lastCallReliable) this.calls.count++;
    const on = this.world.channels.peek(channel);
    if (on?.tag) {
      const { tag } = on;
      on.tag = 0;
      if (!this.calls.addTag(tag)) return; // it came through an earlier gateway
      if (call) call.tag = tag;
    }
    if (!call) return;
    if (call.outcome) this.requests.settle(call.outcome, call);
    if (!call.outcome || call.fault) this.world.arrivals.takeCall(channel, call, true);
  }

  private takeClock(reader: BitReader): void {
    this.origin = reader.uvar();
    const tickRate = reader.uvar(maxTickRate);
    if (tickRate === 0) throw new Malformed("the tick rate is zero");
    this.world.clock.tickRate = tickRate;
    this.world.smoother.timeline.setEpoch(this.origin, { frame: reader.uvar(), time: reader.uvar() / 1000, tickRate });
    const limits = readLimits(reader);
    this.uplink.welcome(limits);
    if (this.welcomed) return;
    this.welcomed = true;
    this.early = [];
    this.world.notifier.note({ type: "connect" });
  }

  /** Drops some symbols, and the late packets that may have used them. */
  private takeForget(reader: BitReader): void {
    this.settled = Math.max(this.settled, reader.uvar());
    let number = 0;
    for (let left = reader.count(maxSymbols); left > 0; left--) {
      number += reader.uvar();
      this.world.glossary.forget(number);
    }
  }

  private takeFate(reader: BitReader): void {
    const key = readKey(reader);
    const id = reader.id();
    const gone = reader.bool();
    if (id === 0) throw new Malformed("a placed actor has no ID");
    this.world.glossary.takeFate(key, id, gone);
    this.world.placements.hear(key, id, gone);
  }

  /** Unloads a level, unless its present load came after the Level messages that the server had heard. */
  private takeRefusal(name: string, heard: number): void {
    if ((this.loadMessages.get(name) ?? 0) > heard) return;
    const level = this.world.setLoaded(name, false);
    if (!level) return;
    this.tellLoaded(level);
    this.world.notifier.note({ type: "level refused", level: name });
  }

  /** Tells the server that a level has been loaded or unloaded. */
  tellLoaded(level: Level): void {
    this.resumption.successor?.tellLoaded(level);
    this.tellLevel(level);
    if (level.loaded) this.loadMessages.set(level.name, this.levelsTold);
    else this.loadMessages.delete(level.name);
    if (level.loaded && level.name !== "") this.view.lastLoad = this.levelsTold;
  }

  private tellLevel(level: Level): void {
    this.levelsTold++;
    this.world.levels.withNewCopies.delete(level);
    this.uplink.addMessage(levelMessage(level.name, level.loaded, level.copies.length > 0));
  }

  flush(): void {
    if (this.ending) return;
    // Saying again that a level is loaded has the server tell of its tombstones.
    for (const level of this.world.levels.withNewCopies) (this.resumption.successor ?? this).tellLevel(level);
    this.uplink.flush();
    this.resumption.ask();
    const { lags, timeline } = this.world.smoother;
    lags.send(this.uplink, timeline.drawn);
  }

  /** Ends the session for the game. If the client chose to go, the link lingers until its last commands arrive. */
  finish(reason: Reason): void {
    this.finished = true;
    this.requests.cut(reason);
    this.inbox.drop(Infinity);
    if (reason.code !== "left" || this.inbox.closed || this.resumption.away) this.uplink.close(reason);
    else this.uplink.leave(reason, this.early.length > 0 ? (message) => this.takeLateAnswer(message) : undefined);
  }

  /** Returns whether a message answers the hello. The early commands are repeated if they must be. */
  private takeLateAnswer(message: Uint8Array): boolean {
    const [kind] = message;
    if (kind === FromServer.schema) this.takeDescription(new BitReader(message.subarray(1)));
    return kind === FromServer.schema || kind === FromServer.clock;
  }
}
