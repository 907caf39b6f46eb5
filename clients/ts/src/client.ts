import type { Unsubscribe } from "./listeners.ts";
import { Reason } from "./reason.ts";
import type { LeaveReason, Replica } from "./replica.ts";
import type { Replicas } from "./replicas.ts";
import type { CallTypes, Schema, SchemaTypes } from "./schema.ts";
import { Session } from "./session.ts";
import type { Link } from "./transport/link.ts";
import type { Struct } from "./values/plain.ts";
import { Catalog } from "./world/catalog.ts";
import { maxChannelBits } from "./world/decoder.ts";
import type { Note } from "./world/notifier.ts";
import { World } from "./world/world.ts";

const maxCommandArguments = 256 << 10;

/** Times are in milliseconds. */
export interface ClientOptions {
  /** How far in the past `smooth` shows actors. About three of their periods rides out a lost packet. Off by default. */
  interpolationDelay?: number;
  /** How long the server may be silent. The default is 10,000. */
  timeout?: number;
  /** How long one `receive` may take, listeners included. The packets left wait for the next. No limit by default. */
  timeLimit?: number;
  /** How many actors and subobjects to hold. A server that sends more is left, with "overflow". The default is 4,194,304. */
  maxReplicas?: number;
  /** A clock that never goes back. The default is `performance.now`. */
  now?: () => number;
  /** Gets what a listener throws. The default is `console.error`. */
  onError?: (error: unknown) => void;
}

/** The counts of the present connection, or the last. Times are in milliseconds. */
export interface ClientStats {
  roundTrip: number;
  jitter: number;
  packetsSent: number;
  bytesSent: number;
  /** Those with reliable commands that had to be sent again. */
  packetsLost: number;
  packetsReceived: number;
  bytesReceived: number;
  duplicates: number;
  malformed: number;
  /** Of reliable commands that are not yet acked. */
  queuedBytes: number;
  /** Those that wait to be applied. */
  queuedPackets: number;
  replicas: number;
}

type Names<T> = keyof T & string;

/** A replica of any class of a schema, or of some. Its `className` narrows it. */
export type ReplicaOf<T extends SchemaTypes, Name = Names<T["classes"]>> =
  Name extends Names<T["classes"]> ? Replica<T["classes"][Name]["state"], Name> : never;

type ActorOf<T extends SchemaTypes, Call extends CallTypes> = [Call["actor"]] extends [undefined]
  ? []
  : [actor: ReplicaOf<T, Call["actor"]>];

export type ClientEvent<T extends SchemaTypes = SchemaTypes> =
  | { type: "connect" | "complete" }
  | { type: "disconnect"; reason: Reason }
  | { type: "enter" | "change" | "stale"; replica: ReplicaOf<T> }
  | { type: "leave"; replica: ReplicaOf<T>; reason: LeaveReason }
  | {
      [Name in Names<T["calls"]>]: {
        type: "call";
        name: Name;
        args: T["calls"][Name]["args"];
        replica: ReplicaOf<T> | undefined;
      };
    }[Names<T["calls"]>];

/**
 * Holds the part of a server's world that is relevant to it. It owns no socket and no timer: `connect` gives it
 * both, or the game calls `attach`, `receive` and `flush` itself.
 */
export class Client<T extends SchemaTypes = SchemaTypes> {
  /** Each class's replicas and events. */
  readonly classes: { readonly [Name in Names<T["classes"]>]: Replicas<T["classes"][Name], Name> };

  private readonly world: World;
  private readonly timeout: number;
  private readonly timeLimit: number;
  private session: Session | undefined;
  private lastSession: Session | undefined;
  private busy = false;

  constructor(schema: Schema<T>, options: ClientOptions = {}) {
    const {
      interpolationDelay = 0,
      timeout = 10_000,
      timeLimit = Infinity,
      maxReplicas = 2 ** maxChannelBits,
      now = () => performance.now(),
      onError = console.error,
    } = options;
    const limitsFit = timeout > 0 && timeLimit > 0 && maxReplicas > 0;
    if (!(limitsFit && Number.isFinite(interpolationDelay) && interpolationDelay >= 0)) {
      throw new RangeError(
        "timeout, timeLimit and maxReplicas must be above zero, and interpolationDelay not below; leave one out for its default",
      );
    }
    this.timeout = timeout;
    this.timeLimit = timeLimit;
    this.world = new World(new Catalog(schema), onError, now, interpolationDelay, maxReplicas);
    this.classes = Object.fromEntries(this.world.rosters.map((roster) => [roster.name, roster])) as never;
  }

  /** Whether the server has welcomed the client, and the connection has not ended since. */
  get connected(): boolean {
    return this.session?.welcomed ?? false;
  }

  /** Whether all that was relevant when the client joined has arrived. */
  get complete(): boolean {
    return this.session?.complete ?? false;
  }

  /** Why the last connection ended, unless there has been none or it goes on. */
  get reason(): Reason | undefined {
    return this.session ? undefined : this.lastSession?.ending;
  }

  /** The name of the present link's transport. */
  get transport(): string | undefined {
    return this.session?.link.transport;
  }

  /** The newest server frame heard from, or 0. */
  get frame(): number {
    return this.session?.frame ?? 0;
  }

  /** The server's frames a second, or 30 until that is known. */
  get tickRate(): number {
    return this.world.clock.tickRate;
  }

  /** An estimate of the server's game time now, in milliseconds, or 0. It jumps only after a stall. */
  get time(): number {
    return this.session?.time ?? 0;
  }

  get stats(): ClientStats {
    const { flow, counts, inbox } = this.lastSession ?? {};
    return {
      roundTrip: flow?.roundTrip.mean ?? 0,
      jitter: flow?.roundTrip.deviation ?? 0,
      packetsSent: flow?.sent ?? 0,
      bytesSent: flow?.bytesSent ?? 0,
      packetsLost: flow?.lost ?? 0,
      ...(counts ?? { packetsReceived: 0, bytesReceived: 0, duplicates: 0, malformed: 0 }),
      queuedBytes: flow?.outbox.queued ?? 0,
      queuedPackets: inbox?.length ?? 0,
      replicas: this.world.rosters.reduce((sum, roster) => sum + roster.size, 0),
    };
  }

  /** Returns the replica with an ID, if it is present. */
  replica(id: number): ReplicaOf<T> | undefined {
    return this.world.present(id) as never;
  }

  /** Yields every replica that has entered and not left, class by class. */
  *replicas(): Generator<ReplicaOf<T>> {
    for (const roster of this.world.rosters) yield* roster.entered as Set<never>;
  }

  /** Listens to everything, in order, each after its own listeners. */
  onEvent(listener: (event: ClientEvent<T>) => void): Unsubscribe {
    return this.world.notifier.all.add((note) => listener(eventOf(note) as never));
  }

  onConnect(listener: () => void): Unsubscribe {
    return this.world.notifier.session.add((note) => note.type === "connect" && listener());
  }

  /** Listens for the moment to take down a loading screen. */
  onComplete(listener: () => void): Unsubscribe {
    return this.world.notifier.session.add((note) => note.type === "complete" && listener());
  }

  /** The connection's replicas have left by then. */
  onDisconnect(listener: (reason: Reason) => void): Unsubscribe {
    return this.world.notifier.session.add((note) => note.type === "disconnect" && listener(note.reason));
  }

  onCall<Name extends Names<T["calls"]>>(
    name: Name,
    listener: (args: T["calls"][Name]["args"], ...actor: ActorOf<T, T["calls"][Name]>) => void,
  ): Unsubscribe {
    this.world.catalog.call(name, "call");
    const run = listener as (args: unknown, actor: unknown) => void;
    return this.world.notifier.session.add(
      (note) => note.type === "call" && note.name === name && run(note.args, note.replica),
    );
  }

  /**
   * Queues a command for the next flush, and returns its number. Numbers count from 1 on each connection, and a
   * pawn's `handled` field holds the highest that the server has run. It throws if there is no connection, or if an
   * argument is outside its range.
   */
  send<Name extends Names<T["commands"]>>(
    name: Name,
    args: T["commands"][Name]["args"],
    ...on: ActorOf<T, T["commands"][Name]>
  ): number {
    const definition = this.world.catalog.call(name, "command");
    const [actor] = on as [Replica?];
    if (!this.session) throw new Error(`${name}: the client is not connected`);
    if (definition.class && !(actor?.present && actor.className === definition.class)) {
      throw new TypeError(`${name} needs a ${definition.class} that is present`);
    }
    const data = definition.layout.write(args as Struct);
    if (data.length > maxCommandArguments) {
      throw new RangeError(`${name}: ${data.length} bytes of arguments are above the limit of ${maxCommandArguments}`);
    }
    return this.session.command(definition, actor?.id ?? 0, data);
  }

  /** Tells the server, now and on each later connection, that a level's replicas are placed and it is ready. */
  loadLevel(name: string): void {
    if (this.world.placements.setLoaded(name, true)) this.session?.tellLevel(name, true);
  }

  /** The level's actors leave once the server has heard. */
  unloadLevel(name: string): void {
    if (this.world.placements.setLoaded(name, false)) this.session?.tellLevel(name, false);
  }

  /** Starts a connection on a link. Every replica from an earlier one leaves first. */
  attach(link: Link): void {
    if (this.busy) throw new Error("a listener cannot attach a link; use queueMicrotask");
    this.close("the client has a new connection");
    this.world.placements.forgetIds();
    this.session = this.lastSession = new Session(link, this.world, this.timeout);
    link.listen(this.session);
  }

  /** Applies what has arrived, and runs the listeners. */
  receive(): void {
    this.exclusively(() => {
      this.world.arrivals.admitResumed();
      this.session?.receive(this.timeLimit);
    });
  }

  /** Sends the commands and the acks. */
  flush(): void {
    this.session?.flush();
  }

  /** Ends the connection, if there is one, and every replica leaves. The client can connect again. */
  close(text = ""): void {
    if (!this.session) return;
    this.session.flush();
    this.session.ending ??= new Reason("left", text);
    this.exclusively(() => {});
  }

  /** Does some work, unless a listener is running, and then empties the world if the connection has ended. */
  private exclusively(work: () => void): void {
    if (this.busy) return;
    this.busy = true;
    try {
      work();
      const { session, world } = this;
      if (!session?.ending) return;
      this.session = undefined;
      session.link.close(session.ending);
      session.inbox.length = 0;
      world.clear();
      world.notifier.note({ type: "disconnect", reason: session.ending });
      world.notifier.dispatch();
    } finally {
      this.busy = false;
    }
  }
}

function eventOf(note: Note): object {
  return note.type === "enter" || note.type === "change" ? { type: note.type, replica: note.replica } : note;
}
