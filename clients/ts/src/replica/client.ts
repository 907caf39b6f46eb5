import { type InputFrame, Inputs } from "../input/inputs.ts";
import { Listeners, type Unsubscribe } from "../listeners.ts";
import { Reason } from "../reason.ts";
import { type Fault, Reporter } from "../reporter.ts";
import type { Schema, SchemaTypes } from "../schema.ts";
import type { Link } from "../transport/link.ts";
import type { Struct } from "../values/plain.ts";
import { maxCommandArguments } from "../values/weight.ts";
import type {
  ActorOf,
  ClientEvent,
  ClientOptions,
  ClientStats,
  InputName,
  InputOf,
  Names,
  ReplicaOf,
  RequestsOf,
} from "./api.ts";
import { type CallDefinition, Catalog } from "./catalog.ts";
import { ReplicaClass } from "./class.ts";
import { FrameClock, SteadyClock } from "./clock.ts";
import type { Note } from "./notifier.ts";
import { maxChannelBits } from "./records.ts";
import type { Confirmed, Replica } from "./replica.ts";
import type { Replicas } from "./replicas.ts";
import { RequestError } from "./requests.ts";
import { Session } from "./session.ts";
import type { Uplink } from "./uplink.ts";
import { World } from "./world.ts";

/**
 * Holds the part of a server's world that is relevant to it. It owns no socket and no timer: `connect` gives it
 * both, or the game calls `attach`, `receive` and `flush` itself.
 */
export class Client<T extends SchemaTypes = SchemaTypes> {
  /** Each class's replicas and events. */
  readonly classes: { readonly [Name in Names<T["classes"]>]: Replicas<T["classes"][Name], Name> };

  private readonly world: World;
  private readonly inputs: Inputs;
  private readonly timeout: number;
  private readonly timeLimit: number;
  private session: Session | undefined;
  /** The next, while the listeners hear of the end of one whose rejoin was refused. It has said hello already. */
  private joining: Session | undefined;
  private lastSession: Session | undefined;
  /** Those of closed connections that wait for their last commands to arrive. */
  private lingering: Uplink[] = [];
  private busy = false;
  /** Counts the game's calls of `close`. */
  private closes = 0;

  constructor(schema: Schema<T>, options: ClientOptions = {}) {
    const {
      interpolationDelay = 0,
      timeout = 10_000,
      timeLimit = Infinity,
      maxReplicas = 2 ** maxChannelBits,
      now = () => performance.now(),
      onError,
    } = options;
    const limitsFit = timeout > 0 && timeLimit > 0 && maxReplicas > 0;
    if (!(limitsFit && Number.isFinite(interpolationDelay) && interpolationDelay >= 0)) {
      throw new RangeError(
        "timeout, timeLimit and maxReplicas must be above zero, and interpolationDelay not below; leave one out for its default",
      );
    }
    this.timeout = timeout;
    this.timeLimit = timeLimit;
    const catalog = new Catalog(schema);
    const steady = new SteadyClock(now, timeout);
    const clock = new FrameClock(steady.now, interpolationDelay);
    this.world = new World(catalog, clock, new Reporter(steady.now, onError), maxReplicas);
    const open = () => (this.session?.welcomed && !this.session.ending ? this.session : undefined);
    this.inputs = new Inputs(open, () => this.drawnTime, this.world.reporter);
    const classes = catalog.classes.map((definition) => [definition.name, new ReplicaClass(this.world, definition)]);
    this.classes = Object.fromEntries(classes);
  }

  /** Whether the server has welcomed the client, and the connection has not ended since. */
  get connected(): boolean {
    return this.session?.welcomed ?? false;
  }

  /**
   * Whether the link has dropped, and the server's grace period has not run out. The client is still `connected` and
   * keeps its replicas, and its reliable commands wait. It resumes on the next link.
   */
  get away(): boolean {
    return this.session?.resumption.away ?? false;
  }

  /** How many milliseconds a client that is away has left in which to resume, or 0. */
  get graceLeft(): number {
    return this.session?.resumption.graceLeft ?? 0;
  }

  /** Whether all that was relevant when the client joined has arrived. */
  get complete(): boolean {
    return this.session?.view.began ?? false;
  }

  /** As `complete`, but false again for a while after a jump, a change of scope or of gateway, or `loadLevel`. */
  get viewComplete(): boolean {
    return this.session?.view.complete ?? false;
  }

  /** Whether a closed connection still waits for its last commands to arrive. It waits for two seconds at most. */
  get closing(): boolean {
    return this.lingering.some((uplink) => !uplink.closed);
  }

  /** The replica of the actor that the client possesses, once it has entered. */
  get pawn(): ReplicaOf<T> | undefined {
    return this.world.registry.pawn as never;
  }

  /** Why the last connection ended, unless there has been none or it goes on. */
  get reason(): Reason | undefined {
    return this.session ? undefined : this.lastSession?.ending;
  }

  /** The name of the present link's transport. */
  get transport(): string | undefined {
    return this.session?.resumption.waitsForLink ? undefined : this.session?.link.transport;
  }

  /** The number of the server's build, from its `Schema.SetBuild`. It is 0 unless the client is connected. */
  get serverBuild(): number {
    return this.session?.welcomed ? this.session.server.build : 0;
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

  /** The server's game time that the client draws now, in milliseconds, or 0. It never runs backwards on one connection. */
  get drawnTime(): number {
    const { timeline } = this.world.smoother;
    timeline.beginPicture();
    return Math.max(timeline.drawn, 0);
  }

  get stats(): ClientStats {
    const { flow, uplink, counts, inbox } = this.lastSession ?? {};
    return {
      roundTrip: flow?.roundTrip.mean ?? 0,
      jitter: flow?.roundTrip.deviation ?? 0,
      packetsSent: flow?.sent ?? 0,
      bytesSent: flow?.bytesSent ?? 0,
      packetsLost: flow?.lost ?? 0,
      ...(counts ?? { packetsReceived: 0, bytesReceived: 0, duplicates: 0, malformed: 0 }),
      queuedBytes: uplink?.queuedBytes ?? 0,
      queuedPackets: inbox?.packets.length ?? 0,
      replicas: this.world.registry.entered.reduce((sum, replicas) => sum + replicas.size, 0),
    };
  }

  /** Returns the replica with an ID, if it is present. */
  replica(id: number): ReplicaOf<T> | undefined {
    return this.world.registry.present(id) as never;
  }

  /** Yields every replica that has entered and not left, class by class. */
  *replicas(): Generator<ReplicaOf<T>> {
    for (const replicas of this.world.registry.entered) yield* replicas as Set<never>;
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

  /** Listens for each change of `viewComplete` while the client is connected, from the first view on. */
  onViewChange(listener: (complete: boolean) => void): Unsubscribe {
    return this.world.notifier.session.add((note) => {
      if (note.type === "view incomplete") listener(false);
      else if (note.type === "view complete" || (note.type === "complete" && note.viewComplete)) listener(true);
    });
  }

  /** Listens for a link that has dropped, if the connection can be resumed. Either "back" or "disconnect" follows. */
  onAway(listener: (reason: Reason) => void): Unsubscribe {
    return this.world.notifier.session.add((note) => note.type === "away" && listener(note.reason));
  }

  /** Listens for a resume. What the client has missed is applied after it. */
  onBack(listener: () => void): Unsubscribe {
    return this.world.notifier.session.add((note) => note.type === "back" && listener());
  }

  /** Listens for a cluster's game server that has died. The client stays connected, but some actors go back in time. */
  onRollback(listener: () => void): Unsubscribe {
    return this.world.notifier.session.add((note) => note.type === "rollback" && listener());
  }

  /** The connection's replicas have left by then. */
  onDisconnect(listener: (reason: Reason) => void): Unsubscribe {
    return this.world.notifier.session.add((note) => note.type === "disconnect" && listener(note.reason));
  }

  /** Listens for levels that the server refuses or takes back. They are then unloaded. With no listener, that is a fault. */
  onLevelRefused(listener: (level: string) => void): Unsubscribe {
    return this.world.notifier.refused.add(listener);
  }

  /** Listens for faults. With no listener, they and any warnings go to the console, at most 20 of each in 10 s. */
  onFault(listener: (fault: Fault) => void): Unsubscribe {
    return this.world.reporter.listeners.add(listener);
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

  /** Is `onCall`, but waits until the frame in which the call came is drawn. Its actor may have left by then. */
  onDrawnCall<Name extends Names<T["calls"]>>(
    name: Name,
    listener: (args: T["calls"][Name]["args"], ...actor: ActorOf<T, T["calls"][Name]>) => void,
  ): Unsubscribe {
    const { catalog, notifier, smoother, reporter } = this.world;
    catalog.call(name, "call");
    const waiting = new Listeners<[args: unknown, actor: unknown]>(reporter.caught);
    const stopWaiting = waiting.add(listener as (args: unknown, actor: unknown) => void);
    const stopListening = notifier.session.add((note) => {
      if (note.type !== "call" || note.name !== name) return;
      smoother.delay(note.replica, () => waiting.emit(note.args, note.replica));
    });
    return () => {
      stopListening();
      stopWaiting();
    };
  }

  /**
   * Queues a command for the next flush, and returns its number. Numbers count from 1 on each connection, and the
   * server runs commands in that order. Up to the number in a pawn's `handled` field each has run or never will, and
   * after it none has. It throws if there is no connection, an argument is outside its range, or the queue is full.
   * It throws a `ServerLacksError` for a command that the server's build does not have.
   */
  send<Name extends Names<T["commands"]>>(
    name: Name,
    args: T["commands"][Name]["args"],
    ...on: ActorOf<T, T["commands"][Name]>
  ): number {
    const [actor] = on as [Replica?];
    return this.command(this.world.catalog.call(name, "command"), args as Struct, actor);
  }

  /**
   * Sends a request, which runs in order with the commands, and resolves to its reply. It rejects with a
   * `RequestError` if the server gives none, and otherwise with what `send` would throw.
   */
  async request<Name extends Names<RequestsOf<T>>>(
    name: Name,
    args: RequestsOf<T>[Name]["args"],
    ...on: ActorOf<T, RequestsOf<T>[Name]>
  ): Promise<RequestsOf<T>[Name]["reply"]> {
    const definition = this.world.catalog.call(name, "request");
    const [actor] = on as [Replica?];
    if (!this.session) throw new RequestError(name, "disconnected", "", this.reason);
    return this.session.requests.add(definition, this.world.clock.now(), () =>
      this.command(definition, args as Struct, actor),
    );
  }

  private command(definition: CallDefinition, args: Struct, actor: Replica | undefined): number {
    const { name } = definition;
    if (!this.session) throw new Error(`${name}: the client is not connected`);
    if (definition.class && !(actor?.present && actor.className === definition.class)) {
      throw new TypeError(`${name} needs a ${definition.class} that is present`);
    }
    const data = definition.layout.write(args);
    if (data.length > maxCommandArguments) {
      throw new RangeError(`${name}: ${data.length} bytes of arguments are above the limit of ${maxCommandArguments}`);
    }
    return this.session.addCommand(definition, actor?.id ?? 0, data);
  }

  /**
   * Calls `sampler` once for each of the server's frames, on this connection and later ones, and sends what it returns.
   * It replaces the input's last sampler.
   */
  sample<Name extends InputName<T>>(name: Name, sampler: () => InputOf<T, Name>): Unsubscribe {
    return this.inputs.sample(this.world.catalog.call(name, "input"), sampler as () => Struct);
  }

  /** Returns the input for a frame of the last few seconds, as the server has it unless it comes too late. */
  inputAt<Name extends InputName<T>>(name: Name, frame: number): InputFrame<InputOf<T, Name>> {
    return this.inputs.at(this.world.catalog.call(name, "input"), frame, this.tickRate) as never;
  }

  /**
   * Makes the inputs that are due, and returns their last frame plus the share of the next that has passed. It runs
   * ahead of the server, and is 0 until a connected client samples an input.
   */
  inputClock(): number {
    return this.inputs.clock();
  }

  /**
   * Returns what the server has last said of a replica. If the client samples an input and the replica is autonomous,
   * this asks the server to confirm the state even while that does not change, and to send its floats exactly.
   */
  confirmed<State>(replica: Replica<State>): Confirmed<State> {
    return this.inputs.confirmed(replica as never) as Confirmed<State>;
  }

  /** Tells the server, now and on each later connection, that a level's replicas are placed and it is ready. */
  loadLevel(name: string): void {
    this.setLoaded(name, true);
  }

  /** The level's actors leave once the server has heard. Its placed replicas are kept for the next load. */
  unloadLevel(name: string): void {
    this.setLoaded(name, false);
  }

  /** Unloads a level, and lets go of the replicas that were placed in it. */
  forgetLevel(name: string): void {
    this.setLoaded(name, false);
    this.world.placements.forgetLevel(name);
  }

  private setLoaded(name: string, loaded: boolean): void {
    const level = this.world.setLoaded(name, loaded);
    if (level) (this.session ?? this.joining)?.tellLoaded(level);
  }

  /** Resumes the connection on a link if that can be done, and otherwise closes it and starts another. */
  attach(link: Link): void {
    if (this.busy) throw new Error("a listener cannot attach a link; use queueMicrotask");
    this.runListeners(() => {
      if (this.session?.resumption.resumeOn(link)) return;
      this.leave("the client has a new connection");
      this.finishSession();
      link.listen(this.startSession(link));
    });
  }

  private startSession(link: Link): Session {
    this.world.placements.restart();
    this.session = this.lastSession = new Session(link, this.world, this.timeout);
    return this.session;
  }

  /** Acts on the answer to a request to resume or rejoin. After a refusal, the client joins anew on the same link. */
  private reviewAbsence(): void {
    const { closes, session, world } = this;
    const succession = session?.resumption.review();
    if (!session || !succession) return;
    if (succession.type === "rejoined") {
      succession.next.takeOver(session);
      this.session = this.lastSession = succession.next;
      world.notifier.note({ type: "back" });
      world.dispatch();
      return;
    }
    this.joining = succession.type === "refused" ? undefined : succession.next;
    this.finishSession();
    this.joining = undefined;
    if (this.closes !== closes) {
      session.link.close(new Reason("left"));
    } else if (succession.type === "refused") {
      succession.receiver.session = this.startSession(session.link);
    } else {
      world.placements.restart();
      succession.next.startAfresh();
      this.session = this.lastSession = succession.next;
    }
  }

  /**
   * Applies what has arrived, and runs the listeners. If one throws, it reports a fault, finishes its work, and then
   * throws the same. A game that catches that can go on.
   */
  receive(): void {
    this.runListeners(() => {
      this.world.beginFrame();
      this.reviewAbsence();
      if (this.session?.view.review()) this.world.dispatch(); // the game has loaded a level
      this.session?.receive(this.timeLimit);
      this.inputs.makeDue();
      this.world.smoother.runCalls(false);
      this.world.smoother.forgetDeparted();
      this.finishSession();
    });
  }

  /** Sends the commands and the acks, as fast as the server allows. What does not fit waits for a later flush. */
  flush(): void {
    this.session?.flush();
    for (const uplink of this.lingering) uplink.linger();
    this.lingering = this.lingering.filter((uplink) => !uplink.closed);
  }

  /**
   * Ends the connection, if there is one, and every replica leaves. Commands that were accepted get two seconds to
   * arrive, so go on flushing while the client is `closing`. It can connect again at once.
   */
  close(text = ""): void {
    this.closes++;
    this.leave(text);
    this.runListeners(() => this.finishSession());
  }

  /** Ends a connection that is away, with the reason why no link will come for it. */
  giveUp(reason: Reason): void {
    if (!this.session?.resumption.away) return;
    this.session.ending ??= reason;
    this.runListeners(() => this.finishSession());
  }

  private leave(text: string): void {
    if (this.session) this.session.ending ??= new Reason("left", text);
  }

  /** Empties the world if the connection has ended. */
  private finishSession(): void {
    const { session, world } = this;
    const reason = session?.ending;
    if (!reason) return;
    this.session = undefined;
    session.finish(reason);
    if (!session.uplink.closed) this.lingering.push(session.uplink);
    // A game that leaves wants no more.
    if (reason.code !== "left") {
      world.resumeOwed();
      world.smoother.runCalls(true);
    }
    world.clear();
    world.notifier.note({ type: "disconnect", reason });
    world.dispatch();
  }

  /** Does work that may run listeners, unless one is running, and then passes on the first exception. */
  private runListeners(work: () => void): void {
    if (this.busy) return;
    const { reporter } = this.world;
    this.busy = true;
    try {
      work();
    } catch (error) {
      reporter.caught(error);
    }
    this.busy = false;
    reporter.rethrow();
  }
}

function eventOf(note: Note): object {
  if (note.type === "complete") return { type: note.type };
  return note.type === "enter" || note.type === "change" ? { type: note.type, replica: note.replica } : note;
}
