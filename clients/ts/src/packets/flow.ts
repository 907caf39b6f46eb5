import { Malformed } from "../bits/reader.ts";
import { Reason } from "../reason.ts";
import { Assembly } from "./assembly.ts";
import { FragmentedMessages } from "./fragments.ts";
import { messageWindow, Outbox } from "./outbox.ts";
import { ChunkKind, Flag, maxPacket, type Packet } from "./packet.ts";
import { ReceivedPacketTracker } from "./received.ts";
import { RoundTrip } from "./roundtrip.ts";

const maxMessage = 1 << 20;
const maxLead = 65535;
// These are in milliseconds.
const keepAlive = 250;
const ackRepeat = 50;
const maxHold = 70;
const reordering = 20;

/** A client's end of the layer in docs/protocol-packets.md. */
export class Flow {
  readonly roundTrip = new RoundTrip();
  readonly outbox = new Outbox();
  readonly messages = new Assembly(messageWindow, maxMessage);
  /** How many packets have left, and so the number of the last. */
  sent = 0;
  bytesSent = 0;
  lost = 0;
  /** It has no link, so it must be given no packet, and asked for none. */
  paused = false;

  private readonly received = new ReceivedPacketTracker();
  private readonly fragmented = new FragmentedMessages();
  private readonly sentAt = new Float64Array(1024);
  private acked = 0;
  private ackOwed = false;

  private heardAt: number;
  private newestAt: number;
  private dueAt: number;
  /** When a packet last left. */
  private roundAt = -Infinity;

  /** Times are in milliseconds, and never go back. */
  constructor(
    private readonly timeout: number,
    private now: number,
  ) {
    this.heardAt = this.newestAt = this.dueAt = now;
  }

  advance(now: number): void {
    this.now = now;
  }

  /** Is for a link that has dropped. The messages that were on their way wait for the next. */
  pause(): void {
    this.paused = true;
    this.outbox.giveUp(Infinity);
  }

  /** Goes on over a new link, with a packet due at once. */
  resume(now: number): void {
    this.paused = false;
    this.heardAt = this.dueAt = now;
    this.roundTrip.changePath();
  }

  /** Returns a packet's number, or 0 for a duplicate. It changes nothing. */
  numberOf(packet: Packet): number {
    const number = this.received.numberOf(packet.lowNumber);
    const ack = this.ackOf(packet);
    if (number > this.received.newest && (ack > this.sent || packet.run > ack)) {
      throw new Malformed("it acks a packet that was never sent");
    }
    return number;
  }

  private ackOf(packet: Packet): number {
    return this.acked + ((packet.lowAck - this.acked) & 0xffff);
  }

  /** Takes a packet's acks and chunks, and returns the fragmented messages that it completes. */
  accept(packet: Packet, number: number): Uint8Array[] {
    const whole: Uint8Array[] = [];
    for (const chunk of packet.chunks) {
      if (chunk.kind === ChunkKind.messages) {
        this.messages.put(chunk);
        continue;
      }
      const message = this.fragmented.put(chunk);
      if (message) whole.push(message);
    }
    if (number > this.received.newest) this.takeAcks(packet);
    this.received.add(number);
    this.heardAt = this.now;
    this.ackOwed ||= packet.payload.length > 0 || packet.chunks.length > 0;
    return whole;
  }

  private takeAcks(packet: Packet): void {
    const ack = this.ackOf(packet);
    const remembered = ack > this.acked && this.sent - ack < this.sentAt.length;
    const leftAt = this.sentAt[ack % this.sentAt.length];
    if (remembered && !packet.held) this.roundTrip.sample(this.now - leftAt);
    this.acked = ack;
    this.newestAt = this.now;
    if (this.outbox.queued === 0) return;
    this.outbox.acknowledge((number) => {
      const bit = ack - number - packet.run;
      return number <= ack && (bit < 0 || ((packet.bitmap[bit >>> 3] ?? 0) & (1 << (bit & 7))) !== 0);
    });
    if (remembered) this.lost += this.outbox.giveUp(leftAt - reordering);
  }

  /** Throws once the server has timed out. */
  checkTimeout(): void {
    if (this.paused) return;
    if (this.now - this.heardAt >= this.timeout)
      throw new Reason("timed out", `nothing heard for ${this.timeout / 1000}s`);
    if (this.sent - this.acked >= maxLead)
      throw new Reason("timed out", `none of the last ${maxLead} packets was acked`);
  }

  /** Gives up on the packets that have waited too long, so that their messages are sent again. */
  resendOverdue(): void {
    const lost = this.outbox.queued > 0 ? this.outbox.giveUp(this.now - this.roundTrip.patience) : 0;
    if (lost > 0) this.roundTrip.backOff();
    this.lost += lost;
  }

  /**
   * Returns the next packet, unless there is nothing to send and no ack is due. `fill` gives a payload of at most so
   * many bytes, and may add to the outbox.
   */
  nextPacket(fill: (room: number) => Uint8Array, withMessages: boolean): Uint8Array | undefined {
    const number = this.sent + 1;
    const writable = this.sent - this.acked < maxLead / 2;
    const packet = this.received.header(number);
    const headerSize = packet.length;
    if (writable) packet.push(...fill(maxPacket - headerSize));
    const chunks = writable && withMessages ? this.outbox.chunks(maxPacket - packet.length - 2, number, this.now) : [];
    if (chunks.length > 0) {
      packet[0] |= Flag.chunks;
      packet.push(...chunks, chunks.length & 255, chunks.length >>> 8);
    }
    if (packet.length === headerSize && !this.ackOwed && this.now < this.dueAt) return undefined;
    if (this.now - this.newestAt > maxHold) packet[0] |= Flag.held;
    this.sent = number;
    this.bytesSent += packet.length;
    this.sentAt[number % this.sentAt.length] = this.now;
    if (this.ackOwed || this.now > this.roundAt) this.startRound();
    return Uint8Array.from(packet);
  }

  /** Packets that leave together count as one telling of the acks. */
  private startRound(): void {
    this.roundAt = this.now;
    this.dueAt = this.now + (this.ackOwed ? ackRepeat : keepAlive);
    this.ackOwed = false;
    this.received.told();
  }
}
