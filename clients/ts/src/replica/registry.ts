import { Smoother } from "../smooth/smoother.ts";
import type { Height } from "../values/motion.ts";
import type { Struct } from "../values/plain.ts";
import type { Catalog, ClassDefinition } from "./catalog.ts";
import type { Channels } from "./channels.ts";
import type { FrameClock } from "./clock.ts";
import { type Host, ReplicaObject } from "./object.ts";

/** Makes a client's replicas, and finds them by ID and by class. */
export class Registry implements Host {
  readonly byId = new Map<number, ReplicaObject>();
  /** Those that have entered and not left, by the number of their class. */
  readonly entered: readonly Set<ReplicaObject>[];
  readonly resumed = new Set<ReplicaObject>();
  readonly smoother: Smoother;
  height: Height = 2;
  /** The actor that the client possesses, which may have yet to enter. */
  private possessed: ReplicaObject | undefined;
  /** That of the open which said so. */
  private possessedFrame = 0;

  constructor(
    catalog: Catalog,
    readonly clock: FrameClock,
    channels: Channels,
  ) {
    this.entered = catalog.classes.map(() => new Set());
    this.smoother = new Smoother(catalog, this, channels);
  }

  create(definition: ClassDefinition, state: Struct = definition.layout.zero()): ReplicaObject {
    return new ReplicaObject(definition, state, this);
  }

  present(id: number): ReplicaObject | undefined {
    const replica = this.byId.get(id);
    return replica?.present ? replica : undefined;
  }

  get pawn(): ReplicaObject | undefined {
    return this.possessed?.phase === "entered" ? this.possessed : undefined;
  }

  possesses(actor: ReplicaObject): boolean {
    return this.possessed === actor;
  }

  /** Takes what an open says. The new pawn's and the old one's may arrive in either order. */
  possess(actor: ReplicaObject, frame: number): void {
    if (frame < this.possessedFrame) return;
    this.possessed = actor;
    this.possessedFrame = frame;
  }

  unpossess(actor: ReplicaObject): void {
    if (this.possessed === actor) this.possessed = undefined;
  }

  clear(): void {
    this.byId.clear();
    this.resumed.clear();
    this.smoother.clear();
    this.possessedFrame = 0;
  }
}
