import type { Replica, Role } from "../replica.ts";
import { Mirror } from "../values/mirror.ts";
import type { Struct } from "../values/plain.ts";
import type { ReceivedCall } from "./decoder.ts";
import type { Placement } from "./placement.ts";
import type { Reference } from "./references.ts";
import type { Roster } from "./roster.ts";
import type { Trail } from "./trail.ts";

/** A deferred replica's state is kept up, but the game has not been told of it. */
export type Phase = "absent" | "deferred" | "entered";

/** A {@link Replica}, with all that the client keeps about it. */
export class Entity implements Replica {
  id = 0;
  data: unknown = undefined;
  readonly mirror: Mirror;
  phase: Phase = "absent";
  parent: Entity | undefined = undefined;
  /** Itself, unless it is a subobject. */
  actor: Entity = this;
  placement: Placement | undefined = undefined;
  references: Reference[] = [];

  // The rest is an actor's.
  /** 0 once the server has closed it. */
  channel = 0;
  status: { stale: boolean; owned: boolean; role: Role } = { stale: false, owned: false, role: "simulated" };
  /** All its subobjects, at any depth. */
  parts: Map<number, Entity> | undefined = undefined;
  trail: Trail | undefined = undefined;
  heldCalls: ReceivedCall[] = [];

  constructor(
    readonly roster: Roster,
    readonly state: Struct,
  ) {
    this.mirror = new Mirror(roster.layout, state);
  }

  get className(): string {
    return this.roster.name;
  }

  get present(): boolean {
    return this.phase === "entered" || (this.phase === "absent" && this.placement?.standing === true);
  }

  get stale(): boolean {
    return this.actor.status.stale;
  }

  get owned(): boolean {
    return this.actor.status.owned;
  }

  get role(): Role {
    return this.actor.status.role;
  }

  get subobjects(): Entity[] {
    return this.actor.sortedParts().filter((part) => part.parent === this);
  }

  /** What an open's fields are differences from. */
  get baseline(): Struct {
    return this.placement?.baseline ?? this.roster.definition.defaults;
  }

  /** Returns an actor's subobjects, each after its parent. */
  sortedParts(): Entity[] {
    return [...(this.parts?.values() ?? [])].sort(byId);
  }

  edit(): Struct {
    return this.mirror.edit();
  }

  smooth(): Struct {
    const { layout, world } = this.roster;
    const state = layout.snapshot(this.state);
    this.trail?.pose(state, world.arrivingFrame() - world.delayFrames, Math.max(world.delayFrames, 1));
    return state;
  }

  resume(): void {
    this.roster.world.arrivals.resume(this);
  }
}

export function byId(a: { id: number }, b: { id: number }): number {
  return a.id - b.id;
}
