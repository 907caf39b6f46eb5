import type { Course } from "../smooth/course.ts";
import { drawnState, toDrawnWorld } from "../smooth/picture.ts";
import type { Smoother } from "../smooth/smoother.ts";
import type { Track } from "../smooth/track.ts";
import type { Field } from "../values/field.ts";
import { Mirror } from "../values/mirror.ts";
import type { Height } from "../values/motion.ts";
import type { Struct } from "../values/plain.ts";
import { apply, identity, inverse, type Point, type Transform } from "../values/transform.ts";
import type { ClassDefinition } from "./catalog.ts";
import type { FrameClock } from "./clock.ts";
import type { ReceivedCall } from "./records.ts";
import type { Replica, Role } from "./replica.ts";
import { Ride } from "./ride.ts";

/** A deferred replica's state is kept up, but the game has not been told of it. */
export type Phase = "absent" | "deferred" | "entered";

/** What a replica needs of its client. */
export interface Host {
  readonly clock: FrameClock;
  readonly smoother: Smoother;
  /** The deferred actors that the game is ready for. */
  readonly resumed: Set<ReplicaObject>;
  readonly byId: ReadonlyMap<number, ReplicaObject>;
  /** The axis that points up, as the server last said. */
  readonly height: Height;
}

/** What a replica needs of its place in the level data. */
export interface Place {
  /** Whether the replica is there even without the server. */
  readonly standing: boolean;
  /** The state that the game last knew it in. */
  readonly lastShown: Struct;
}

/** An ID that one of a replica's fields holds. */
export interface Reference {
  readonly field: Field;
  readonly target: number;
  /** The game has been notified since the target last appeared. */
  told: boolean;
}

/** One {@link Replica}, with all that the client keeps about it. */
export class ReplicaObject implements Replica {
  id = 0;
  data: unknown = undefined;
  readonly mirror: Mirror;
  phase: Phase = "absent";
  /** The client's build lacks its class, or that of an object which it is attached to. So it stays deferred. */
  unknown: boolean;
  parent: ReplicaObject | undefined = undefined;
  /** Itself, unless it is a subobject. */
  actor: ReplicaObject = this;
  /** Set if either side placed it. */
  key: bigint | undefined = undefined;
  /** Set while it is the game's copy of a placed name. */
  place: Place | undefined = undefined;
  references: Reference[] = [];
  track: Track | undefined = undefined;

  // The rest is an actor's.
  /** 0 once the server has closed it. */
  channel = 0;
  /** The frames of its last record, and of the last to tell of a jump. */
  stateFrame = 0;
  teleportFrame = 0;
  status: { kept: boolean; owned: boolean; role: Role } = { kept: false, owned: false, role: "simulated" };
  /** All its subobjects, at any depth. */
  parts: Map<number, ReplicaObject> | undefined = undefined;
  course: Course | undefined = undefined;
  heldCalls: ReceivedCall[] = [];
  ride: Ride<ReplicaObject> | undefined = undefined;

  constructor(
    readonly definition: ClassDefinition,
    readonly state: Struct,
    private readonly host: Host,
  ) {
    this.unknown = definition.number < 0;
    this.mirror = new Mirror(definition.layout, state);
  }

  get className(): string {
    return this.definition.name;
  }

  get present(): boolean {
    return this.phase === "entered" || (this.phase === "absent" && this.place?.standing === true);
  }

  get stale(): boolean {
    return this.actor.status.kept || (this.place !== undefined && this.phase === "absent");
  }

  get owned(): boolean {
    return this.actor.status.owned;
  }

  get role(): Role {
    return this.actor.status.role;
  }

  get subobjects(): ReplicaObject[] {
    return this.actor.sortedParts().filter((part) => part.parent === this && !part.unknown);
  }

  /** Returns an actor's subobjects, each after its parent. */
  sortedParts(): ReplicaObject[] {
    return [...(this.parts?.values() ?? [])].sort(byId);
  }

  edit(): Struct {
    return this.mirror.edit();
  }

  smooth(): Struct {
    this.host.smoother.timeline.beginPicture();
    return drawnState(this.host, this);
  }

  get drawnTime(): number {
    const { timeline } = this.host.smoother;
    timeline.beginPicture();
    return Math.max(this.actor.course?.drawnTime ?? timeline.drawn, 0);
  }

  get carrierId(): number {
    return this.ride?.id ?? 0;
  }

  get rides(): boolean {
    return this.ride !== undefined;
  }

  get carrier(): ReplicaObject | undefined {
    const carrier = this.ride && this.host.byId.get(this.ride.id);
    return carrier?.present ? carrier : undefined;
  }

  /** Has an actor get on a carrier or, with 0, off. `change` puts its state in the new terms. */
  changeCarrier(id: number, change: () => void): void {
    const before = this.worldTransform();
    change();
    const boarded = this.phase === "entered" ? apply(before, inverse(this.transform())) : identity;
    this.ride = id === 0 ? undefined : new Ride(id, boarded, this.host.byId);
    this.host.smoother.noteRide(this);
  }

  transform(): Transform {
    return this.definition.transform.read(this.state, this.host.height);
  }

  worldTransform(): Transform {
    return this.ride ? apply(this.ride.basis(), this.transform()) : this.transform();
  }

  worldPosition(): Point {
    return this.actor.worldTransform().position;
  }

  toWorld(state: Struct): Struct {
    this.host.smoother.timeline.beginPicture();
    return toDrawnWorld(this.host, this, state);
  }

  inWorld(): Struct {
    const { layout, transform } = this.definition;
    const state = layout.shallowCopy(this.state);
    if (this.ride) transform.rebase(state, this.ride.basis(), this.host.height);
    return state;
  }

  resume(): void {
    if (!this.parent && this.phase === "deferred") this.host.resumed.add(this);
  }
}

export function byId(a: { id: number }, b: { id: number }): number {
  return a.id - b.id;
}
