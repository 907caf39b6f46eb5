import { BitWriter } from "../bits/writer.ts";
import { InputOutbox } from "../input/outbox.ts";
import type { Flow } from "../packets/flow.ts";
import { maxPacket, maxPayload, parsePacket } from "../packets/packet.ts";
import { Reason } from "../reason.ts";
import type { Link } from "../transport/link.ts";
import { Bucket, type Limits, leastLimits, Pacer } from "./limits.ts";
import { FromClient, startMessage } from "./messages.ts";
import { CommandLog } from "./rejoin.ts";
import type { ServerCall } from "./server.ts";

/** Of reliable commands, sent or not, that are unacked. */
const maxQueuedBytes = 4 << 20;
const maxQueuedUnreliable = 4096;
/** A command with more goes in a message, as it might fit in no packet. */
const maxUnreliableArguments = maxPayload - 48;
// These are in milliseconds.
const unreliableWait = 100;
const lingerTime = 2000;

/** A message, or an unreliable command. */
interface Outgoing {
  readonly bits: BitWriter;
  /** That of a message. An unreliable command has none. */
  readonly kind: number | undefined;
  /** When an unreliable command is no longer worth sending. It is set once the command has had to wait. */
  expires: number;
}

/** Sends a client's commands, messages and acks, in order and no faster than the server allows. */
export class Uplink {
  inputs = new InputOutbox();
  lastCommand = 0;
  closed = false;
  kept = new CommandLog();

  private pacer = new Pacer(leastLimits);
  /** Spreads out a long upload, whatever the server allows: a transport queues only so many datagrams. */
  private readonly path = new Bucket(1 << 20, 16 * maxPacket);
  private welcomed = false;
  private queue: Outgoing[] = [];
  private readonly queued = { reliableBytes: 0, reliableCommands: 0, unreliableCommands: 0 };
  private lastReliable = 0;
  /** Where the last command ends in the stream of messages. */
  private commandsEnd = 0;
  private leaving: { reason: Reason; deadline: number } | undefined;
  /** While it leaves, this is given each message until it returns true. */
  private awaited: ((message: Uint8Array) => boolean) | undefined;
  #firstPacket: Uint8Array | undefined;

  constructor(
    public link: Link,
    private readonly flow: Flow,
    private readonly now: () => number,
  ) {}

  /** The bytes of the messages that are not yet acked. */
  get queuedBytes(): number {
    return this.queued.reliableBytes + this.flow.outbox.queued;
  }

  /** Whether nothing waits to be sent. */
  get idle(): boolean {
    return this.queue.length === 0;
  }

  /** Whether any command has yet to be sent or, if it is reliable, to arrive. */
  private get owesCommands(): boolean {
    const { reliableCommands, unreliableCommands } = this.queued;
    if (this.awaited) return true; // the server may have acked them, and yet ignore them
    return reliableCommands + unreliableCommands > 0 || this.commandsEnd > this.flow.outbox.acked;
  }

  welcome(limits: Limits): void {
    if (this.welcomed) return;
    this.pacer = new Pacer(limits);
    this.welcomed = true;
    this.kept.noteWelcome();
  }

  /** Is for a session that has rejoined. The commands that may not have run go again. */
  takeOver({ lastCommand, lastReliable, inputs, kept }: Uplink): void {
    Object.assign(this, { lastCommand, lastReliable, inputs, kept });
    for (const { message } of kept.commands) this.addMessage(message);
    this.queued.reliableCommands += kept.commands.length;
  }

  /** Forgets all that is queued, which a server with another schema would ignore, and takes that server's limits. */
  restart(limits: Limits): void {
    this.pacer = new Pacer(limits);
    this.queue = [];
    this.lastReliable = 0;
    this.kept = new CommandLog();
    Object.assign(this.queued, { reliableBytes: 0, reliableCommands: 0, unreliableCommands: 0 });
  }

  /** Queues a message, after all that is queued. */
  addMessage(message: BitWriter): void {
    this.queue.push(outgoing(message, message.data[0]));
    this.queued.reliableBytes += message.data.length;
  }

  /** Puts a message first, unless one of its kind is there already. */
  addUrgent(message: BitWriter): void {
    const [kind] = message.data;
    if (this.queue[0]?.kind === kind) return;
    this.queue.unshift(outgoing(message, kind));
    this.queued.reliableBytes += message.data.length;
  }

  /** Queues a command, and returns whether it goes reliably. It throws, and queues nothing, if the queue is full. */
  addCommand(number: number, call: ServerCall, target: number, args: Uint8Array): boolean {
    const reliable = call.reliable || call.own?.reliable || args.length > maxUnreliableArguments;
    const gap = this.lastReliable === 0 ? 0 : number - this.lastReliable;
    const command = reliable ? startMessage(FromClient.command).uvar(number) : new BitWriter().uvar(number).uvar(gap);
    command.uvar(call.number);
    if (call.class) command.id(target);
    command.bytes(args);
    if (reliable) this.addReliable(command, number);
    else this.addUnreliable(command);
    this.lastCommand = Math.max(this.lastCommand, number);
    return reliable;
  }

  private addReliable(command: BitWriter, number: number): void {
    if (Math.max(this.queuedBytes, this.kept.bytes) + command.data.length > maxQueuedBytes) {
      throw new Reason("overflow", `more than ${maxQueuedBytes} bytes of reliable commands are unacked`);
    }
    this.addMessage(command);
    this.kept.add(number, command);
    this.queued.reliableCommands++;
    this.lastReliable = number;
  }

  private addUnreliable(command: BitWriter): void {
    if (this.queued.unreliableCommands === maxQueuedUnreliable) {
      throw new Reason("overflow", `${maxQueuedUnreliable} unreliable commands already wait to be sent`);
    }
    this.queue.push(outgoing(command, undefined));
    this.queued.unreliableCommands++;
  }

  /** Sends as many packets as there is cause and allowance for. */
  flush(): void {
    const now = this.now();
    const { pacer, path, flow } = this;
    flow.advance(now);
    this.expire(now);
    while (!flow.paused && pacer.packets.fits(1, now) && pacer.bytes.fits(maxPacket, now)) {
      const packet = flow.nextPacket((room) => this.fill(room, now), path.fits(maxPacket, now));
      if (!packet) break;
      pacer.packets.add(1, now);
      pacer.bytes.add(packet.length, now);
      if (path.fits(packet.length, now)) path.add(packet.length, now);
      this.#firstPacket ??= packet.slice();
      this.link.send(packet);
    }
    for (let i = this.queue.length - 1; i >= 0 && this.queue[i].expires === Infinity; i--) {
      this.queue[i].expires = now + unreliableWait;
    }
  }

  /** Sends its first packet again, unchanged. */
  repeatFirst(): void {
    if (this.#firstPacket) this.link.send(this.#firstPacket);
  }

  /** Drops the unreliable commands that have waited too long, and all of them while the server would not take them. */
  private expire(now: number): void {
    if (this.queued.unreliableCommands === 0) return;
    const before = this.queue.length;
    this.queue = this.queue.filter(({ kind, expires }) => kind !== undefined || (this.welcomed && expires >= now));
    this.queued.unreliableCommands -= before - this.queue.length;
  }

  /** Takes from the front of the queue: messages for the outbox, and commands for a payload of at most `room` bytes. */
  private fill(room: number, now: number): Uint8Array {
    const payload = new BitWriter();
    if (!this.leaving) this.inputs.write(payload, now);
    let taken = 0;
    for (const next of this.queue) {
      if (!this.hasRoom(next, 8 * room - payload.length) || !this.pacer.commands.fits(1, now)) break;
      this.pacer.commands.add(1, now);
      taken++;
      if (next.kind !== undefined) {
        this.post(next);
      } else {
        payload.append(next.bits.data, next.bits.length);
        this.queued.unreliableCommands--;
      }
    }
    this.queue.splice(0, taken);
    return payload.data;
  }

  private hasRoom({ kind, bits }: Outgoing, payloadBits: number): boolean {
    const { outbox } = this.flow;
    // An unreliable command leaves room for the messages before it, without which it could not run.
    if (kind === undefined) return bits.length <= payloadBits - 8 * outbox.roomWanted;
    return kind === FromClient.lacks || outbox.messages < this.pacer.window;
  }

  private post({ kind, bits }: Outgoing): void {
    const end = this.flow.outbox.push(bits.data);
    this.queued.reliableBytes -= bits.data.length;
    if (kind !== FromClient.command) return;
    this.queued.reliableCommands--;
    this.commandsEnd = end;
  }

  /** Closes the link once the last commands have arrived, or their time is up. {@link linger} sees to that. */
  leave(reason: Reason, awaited?: (message: Uint8Array) => boolean): void {
    this.awaited = awaited;
    this.leaving = { reason, deadline: this.now() + lingerTime };
    this.linger();
  }

  /** Takes a step after {@link leave}. Of a packet, it reads only the acks and the messages that it awaits. */
  linger(packet?: Uint8Array): void {
    if (!this.leaving || this.closed) return;
    const { reason, deadline } = this.leaving;
    const now = this.now();
    this.flow.advance(now);
    if (packet) this.takeAcks(packet);
    this.flow.resendOverdue();
    if (this.owesCommands) this.flush();
    if (!this.owesCommands || now >= deadline) this.close(reason);
  }

  private takeAcks(bytes: Uint8Array): void {
    try {
      const packet = parsePacket(bytes);
      const number = this.flow.numberOf(packet);
      if (number !== 0) this.flow.accept(this.awaited ? packet : { ...packet, chunks: [] }, number);
      for (let next = this.flow.messages.next(); next && this.awaited; next = this.flow.messages.next()) {
        if (this.awaited(next)) this.awaited = undefined;
      }
    } catch {
      // A malformed packet acks nothing.
    }
  }

  /** Tells the server why the link ends. */
  close(reason: Reason): void {
    if (this.closed) return;
    this.closed = true;
    this.queue = [];
    this.link.close(reason);
  }
}

function outgoing(bits: BitWriter, kind: number | undefined): Outgoing {
  return { bits, kind, expires: Infinity };
}
