import type { InputName } from "../replica/api.ts";
import type { ReplicaObject } from "../replica/object.ts";
import type { Frozen, Replica } from "../replica/replica.ts";
import type { SchemaTypes } from "../schema.ts";
import type { Struct } from "../values/plain.ts";
import { type ClassName, classOf, type Prediction, type StateOf } from "./prediction.ts";
import { type Host, Timeline } from "./timeline.ts";

/** One of some {@link PredictedSpawns}. It stays the same one when the server's actor arrives. */
export interface Spawned<State = unknown> {
  /** The server's actor, once that has arrived. */
  readonly replica: Replica<State> | undefined;
  /** Whether it has been given up, since the server spawned no such actor. */
  readonly withdrawn: boolean;
  /** The state as of the client's last input. */
  readonly state: Frozen<State>;
  /** The game's own, for such things as its model. */
  data: unknown;
  /** The state to draw. */
  smooth(): Frozen<State>;
}

class Spawn implements Spawned<Struct> {
  replica: ReplicaObject | undefined = undefined;
  over = false;
  data: unknown = undefined;

  constructor(
    /** That of its input. */
    readonly frame: number,
    private readonly future: Timeline,
    private readonly host: Host,
  ) {}

  get withdrawn(): boolean {
    return this.over && !this.replica;
  }

  get state(): Struct {
    return this.update().newest;
  }

  smooth(): Struct {
    return this.update().smooth();
  }

  private update(): Timeline {
    const { future, replica } = this;
    if (this.over || future.stepping) return future;
    const now = this.host.inputClock();
    if (replica?.present) {
      const confirmed = this.host.confirmed(replica);
      if (!future.isRunning(now)) future.start(confirmed.state, confirmed.frame, now);
      future.confirm(confirmed);
    }
    if (future.isRunning(now)) future.advance(now);
    return future;
  }
}

/**
 * The actors of one class that a client's inputs have led to, such as its rockets. Each is shown from the moment of its
 * input, ahead of the server as the player is. The class must embed Go's `predict.Origin`.
 *
 * It yields those to draw, oldest first: the ones that await the server, and those of the server's that have the
 * client's origin, predicted or not. Draw the class's other replicas as usual.
 */
export class PredictedSpawns<T extends SchemaTypes, Name extends ClassName<T>>
  implements Iterable<Spawned<StateOf<T, Name>>>
{
  private all: Spawn[] = [];
  private readonly definition;
  private readonly origin;

  /** `step` must do what the server does with one of them in each frame after that of its spawn. */
  constructor(
    private readonly player: Pick<Prediction<T, ClassName<T>, InputName<T>>, "client" | "inputFrame"> & {
      readonly replica: unknown;
    },
    className: Name,
    private readonly step: (state: StateOf<T, Name>, seconds: number) => void,
  ) {
    const replicas = classOf(player.client, className);
    this.definition = replicas.definition;
    [this.origin] = this.definition.layout.lookup("Origin.InputFrame");
    replicas.onEnter((replica) => this.match(replica));
    player.client.onDisconnect(() => this.withdraw(() => true));
  }

  [Symbol.iterator](): Iterator<Spawned<StateOf<T, Name>>> {
    this.catchUp();
    return [...this.all].values() as never;
  }

  /**
   * Shows an actor that the server will spawn for the present input. A field that is left out is zero. Call it from the
   * player's step function, or from the one that makes the input. While a frame is being replayed, it does nothing.
   */
  add(state: Partial<StateOf<T, Name>>): Spawned<StateOf<T, Name>> | undefined {
    const { frame, replayed } = this.player.inputFrame;
    if (replayed) return undefined;
    this.prune();
    return this.start({ ...this.definition.layout.zero(), ...state, Origin: { InputFrame: frame } }, frame) as never;
  }

  /** Adds one that has a state at the end of a frame. */
  private start(state: Struct, frame: number): Spawn {
    const { client } = this.player;
    const future = new Timeline(client, this.definition, "simulated", (next) => this.step(next, 1 / client.tickRate));
    future.start(state, frame, client.inputClock());
    const spawn = new Spawn(this.origin.get(state) as number, future, client);
    this.all.push(spawn);
    return spawn;
  }

  /** Gives a replica to the first spawn of its frame that has none, or else to a new one. */
  private match(replica: ReplicaObject): void {
    const origin = this.origin.get(replica.state);
    if (origin === 0) return;
    this.catchUp();
    const { state, frame } = this.player.client.confirmed(replica);
    const spawn = this.all.find((one) => one.frame === origin && !one.replica) ?? this.start(state, frame);
    spawn.replica = replica;
  }

  private catchUp(): void {
    void this.player.replica; // its step function may add some
    this.prune();
  }

  /** Forgets those whose replicas have left, and withdraws those that should have come. */
  private prune(): void {
    const { stats, tickRate, frame: heard } = this.player.client;
    // This leaves time for a lost packet to be sent again.
    const patience = Math.ceil(((2 * stats.roundTrip + 100) * tickRate) / 1000);
    this.withdraw(({ replica, frame }) => (replica ? !replica.present : heard > frame + patience));
  }

  private withdraw(isOver: (spawn: Spawn) => boolean): void {
    for (const spawn of this.all) spawn.over = isOver(spawn);
    this.all = this.all.filter(({ over }) => !over);
  }
}
