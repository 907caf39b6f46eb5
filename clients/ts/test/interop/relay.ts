// The client's side of checks/tsinterop's relay: a Go server whose time passes only when the test says.
import { readSync, writeSync } from "node:fs";
import { type Client, Reason, type SchemaTypes } from "@repgraph/client";
import { FakeLink } from "../playback.ts";
import { newClient, type schema } from "../zoo.ts";
import { parse } from "./trace.ts";

/** The server's settings and the link's. Those left out have their defaults. */
export interface Setup {
  /** In place of the zoo, and of all the rest. */
  rink?: boolean;
  tickRate?: number;
  packets?: number;
  bytes?: number;
  commands?: number;
  timeout?: number;
  loss?: number;
  duplication?: number;
  statues?: number;
}

interface Reply {
  packets?: string[];
  closed?: string;
  ran?: number[];
  statues?: object[];
}

const [requests, replies] = [3, 4];
const buffer = Buffer.alloc(1 << 16);

function ask(request: object): Reply {
  writeSync(requests, JSON.stringify(request));
  const parts: Buffer[] = [];
  while (parts.at(-1)?.at(-1) !== 10) {
    const size = readSync(replies, buffer);
    if (size === 0) throw new Error("the server has gone");
    parts.push(Buffer.from(buffer.subarray(0, size)));
  }
  return parse(Buffer.concat(parts).toString());
}

export class Lockstep<T extends SchemaTypes> {
  readonly client: Client<T>;
  /** The values of the beasts that the server has placed. */
  readonly statues: object[];
  /** The argument of each Step and Feed that the server has run. */
  readonly ran: number[] = [];
  /** Is added to the client's clock alone. */
  clockError = 0;
  private now = 0;
  private link = new FakeLink();

  constructor(setup: Setup, makeClient: (now: () => number) => Client<T>) {
    this.statues = ask({ start: { tickRate: 30, ...setup } }).statues ?? [];
    this.client = makeClient(() => this.now + this.clockError);
    this.client.attach(this.link);
  }

  /** Runs the client for some milliseconds, with the game's own work in each frame. */
  run(time: number, framesPerSecond = 60, work: () => unknown = () => {}): void {
    for (const end = this.now + time; this.now < end; this.pause(1000 / framesPerSecond)) {
      this.client.receive();
      work();
      this.client.flush();
    }
  }

  /** Has the server's game do something that it has a name for. */
  act(act: string): void {
    this.take(ask({ now: this.now, act }));
  }

  /** Gives the client a new link. */
  redial(): void {
    this.link = new FakeLink();
    this.client.attach(this.link);
    this.act("dial");
  }

  /** Sends what the client has flushed, and lets time pass for the server. */
  pause(time: number): void {
    const packets = this.link.sent.splice(0).map((packet) => Buffer.from(packet).toString("base64"));
    const close = this.link.closedFor !== undefined;
    if (packets.length > 0 || close) this.take(ask({ now: this.now, packets, close }));
    this.now += time;
    this.take(ask({ now: this.now }));
  }

  private take({ packets = [], closed, ran = [] }: Reply): void {
    this.ran.push(...ran);
    for (const packet of packets) this.link.receiver.packet(Uint8Array.from(Buffer.from(packet, "base64")));
    if (closed) this.link.receiver.closed(new Reason(closed.startsWith("broken") ? "broken" : "shutdown", closed));
  }
}

/** A client of the zoo. */
export class Relay extends Lockstep<NonNullable<typeof schema.types>> {
  constructor(setup: Setup = {}, make = newClient) {
    super(setup, (now) => make({ now }));
  }

  /** Runs the client until it has all that is relevant, and returns its pawn. */
  join() {
    const { client } = this;
    while (!client.complete && !client.reason) this.run(100);
    const { pawn } = client.classes.Beast;
    if (!pawn) throw new Error(`there is no pawn: ${client.reason}`);
    return pawn;
  }
}
