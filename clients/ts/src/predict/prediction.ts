import type { InputFrame } from "../input/inputs.ts";
import { isPlayed } from "../input/predicted.ts";
import type { InputName, InputOf } from "../replica/api.ts";
import { ReplicaClass } from "../replica/class.ts";
import type { Client } from "../replica/client.ts";
import type { ReplicaObject } from "../replica/object.ts";
import type { Frozen, Replica } from "../replica/replica.ts";
import type { SchemaTypes } from "../schema.ts";
import { Handover } from "./handover.ts";
import { Timeline } from "./timeline.ts";

export type ClassName<T extends SchemaTypes> = keyof T["classes"] & string;
export type StateOf<T extends SchemaTypes, Name extends ClassName<T>> = T["classes"][Name]["state"];

export function classOf<T extends SchemaTypes>(client: Client<T>, name: ClassName<T>): ReplicaClass {
  const found: unknown = client.classes[name];
  if (found instanceof ReplicaClass) return found;
  throw new TypeError(`there is no class "${name}"; the schema has: ${Object.keys(client.classes).join(", ")}`);
}

/**
 * Predicts the replica of a class that a client plays: its pawn, or else one whose role is autonomous. It follows the
 * client from one such actor to the next, and over later connections. Each member first catches up with the inputs.
 */
export class Prediction<T extends SchemaTypes, Name extends ClassName<T>, Input extends InputName<T> = InputName<T>> {
  private readonly replicas: ReplicaClass;
  private readonly future: Timeline;
  private readonly handover: Handover;
  /** In whose terms the timeline is. */
  private carrier = 0;
  private played: ReplicaObject | undefined;
  /** The timeline starts from the server's own floats, so a difference is real. */
  private exact = false;
  private readonly counts = new Map<string, number>();

  /** `step` must do what the server does with a frame's input. It may be called many times for a frame. */
  constructor(
    readonly client: Client<T>,
    className: Name,
    input: Input,
    step: (state: StateOf<T, Name>, input: InputFrame<InputOf<T, Input>>) => void,
  ) {
    client.inputAt(input, 0); // for the error, if there is no such input
    this.replicas = classOf(client, className);
    this.handover = new Handover(this.replicas.definition.layout);
    this.future = new Timeline(client, this.replicas.definition, "autonomous", (state, frame, replayed) =>
      step(state, { ...client.inputAt(input, frame), replayed }),
    );
  }

  /** The one that is predicted, if the client plays any. */
  get replica(): Replica<StateOf<T, Name>, Name> | undefined {
    return this.update() as never;
  }

  /** The state after the client's last input, for the game's logic. */
  get state(): Frozen<StateOf<T, Name>> | undefined {
    return (this.update() && this.future.newest) as never;
  }

  /**
   * The state to draw. It moves evenly from frame to frame, and eases corrections out unless they are teleports. A
   * rider's is in the world's terms.
   */
  smooth(): Frozen<StateOf<T, Name>> | undefined {
    const state = this.update()?.toWorld(this.future.smooth());
    return (state && this.handover.draw(state, this.future.now / this.client.tickRate)) as never;
  }

  /** For each field, the times that the server's value has differed from the one predicted by more than a step. */
  get corrections(): ReadonlyMap<string, number> {
    this.update();
    return this.counts;
  }

  /** The frame whose input the game is making or acting on. */
  get inputFrame(): Pick<InputFrame, "frame" | "replayed"> {
    return this.future.stepping ?? { frame: Math.floor(this.client.inputClock()) + 1, replayed: false };
  }

  private update(): ReplicaObject | undefined {
    const { future, client, played: before } = this;
    if (future.stepping) return before; // the step function is asking
    const now = client.inputClock();
    this.played = this.findPlayed();
    if (!this.played) return undefined;
    const confirmed = client.confirmed(this.played);
    if (this.played !== before || confirmed.teleported !== future.taken.teleported) this.handover.clear();
    const boards = this.played.carrierId !== this.carrier;
    if (boards) {
      this.carrier = this.played.carrierId;
      this.handover.due = true;
      this.exact = false;
    }
    if (this.played !== before || !future.isRunning(now)) {
      // If its last record is old, the actor has been at rest.
      future.start(confirmed.state, Math.max(confirmed.frame, client.frame), now);
      future.taken = confirmed;
      this.exact = false;
    }
    const wrong = future.confirm(confirmed);
    if (wrong) {
      for (const { name } of this.exact ? wrong : []) this.counts.set(name, (this.counts.get(name) ?? 0) + 1);
      this.exact = confirmed.exact || (this.exact && wrong.length === 0);
    }
    if (boards) future.easing.clear();
    future.advance(now);
    return this.played;
  }

  private findPlayed(): ReplicaObject | undefined {
    const likely = [this.replicas.pawn, this.played].find((replica) => replica && isPlayed(replica));
    return likely ?? [...this.replicas].find(isPlayed);
  }
}
