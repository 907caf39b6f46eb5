// A placed replica's life, between the game's placing it and the server's news:
//
//              bind              open
//   unbound ─────────▶ standing ─────▶ entered
//      ▲                │    ◀─────────  │
//      │           gone │     irrelevant │ destroyed
//      │                ▼                │
//      └──────────── tombstone ◀─────────┘
//     placed again, by either side, or loaded again
import type { Notifier } from "./notifier.ts";
import type { ReplicaObject } from "./object.ts";
import type { Placement } from "./placement.ts";
import type { References } from "./references.ts";
import type { Registry } from "./registry.ts";

/** Has placed replicas follow the news of their names: once a whole packet is applied, and never during a stay. */
export class Reconciler {
  private frame = 1;
  private pending = new Set<Placement>();
  /** Those that are pending from the next frame. */
  private postponed: Placement[] = [];

  constructor(
    private readonly registry: Registry,
    private readonly references: References,
    private readonly notifier: Notifier,
  ) {}

  beginFrame(): void {
    this.frame++;
    for (const placement of this.postponed.splice(0)) this.pending.add(placement);
  }

  /** Notes that the server has, or had, the actor with an ID under a name. */
  hear(placement: Placement, id: number, gone: boolean): void {
    if (id < placement.id) return;
    placement.gone = gone || (placement.gone && id === placement.id);
    placement.id = id;
    this.pending.add(placement);
  }

  /** Notes the end of a stay, after which the replica may have news to follow. */
  noteLeave(placement: Placement): void {
    placement.leftAt = this.frame;
    this.pending.add(placement);
  }

  /** Drops what is pending for one placement, or for all. */
  dismiss(placement?: Placement): void {
    if (placement) {
      this.pending.delete(placement);
    } else {
      this.pending.clear();
      this.postponed = [];
    }
  }

  run(): void {
    const { pending } = this;
    if (pending.size === 0) return;
    this.pending = new Set();
    for (const placement of pending) {
      const { place, phase } = placement.replica;
      if (place === placement && phase === "absent") this.reconcile(placement);
    }
  }

  private reconcile(placement: Placement): void {
    if (placement.id !== placement.bound) {
      if (placement.bound !== 0 && !placement.tombstone) this.destroy(placement); // another actor has taken its name
      if (placement.leftAt === this.frame) {
        this.postponed.push(placement); // this frame's events must show the old ID
        return;
      }
      this.rebind(placement, placement.id);
      this.register(placement);
    }
    if (placement.gone && !placement.tombstone) this.destroy(placement);
  }

  /** Has a replica stand for another actor or, with 0, for none. */
  rebind(placement: Placement, id: number): void {
    if (placement.bound !== 0) {
      this.unbind(placement);
      this.reset(placement);
    }
    placement.bound = id;
  }

  unbind({ parts, replica }: Placement): void {
    for (const part of parts.values()) this.unbind(part);
    this.unregister(replica);
    replica.id = 0;
  }

  /** Lets references to a placed actor's ID find its replica. */
  private register(placement: Placement): void {
    const { id, replica } = placement;
    if (id === 0 || this.registry.byId.has(id)) return; // it may have come as another class
    replica.id = id;
    this.registry.byId.set(id, replica);
    this.notePresence(placement);
  }

  unregister(replica: ReplicaObject): void {
    if (this.registry.byId.get(replica.id) !== replica) return;
    this.registry.byId.delete(replica.id);
    this.references.unresolve(replica.id);
  }

  /** Gives a replica that has not entered its placed state again. */
  reset(placement: Placement): void {
    for (const part of placement.parts.values()) this.reset(part);
    const { tombstone, actor } = placement;
    if (tombstone || actor?.tombstone) placement.shown = undefined; // the game has done away with what it showed
    if (tombstone && actor) this.unbind(placement);
    placement.tombstone = false;
    placement.replica.ride = undefined;
    placement.replica.mirror.restart(placement.data.baseline);
  }

  /** For a copy that the game has placed or loaded afresh. If its actor is gone, the server will say so again. */
  restart(placement: Placement): void {
    if (placement.gone) {
      placement.id = 0;
      placement.gone = false;
    }
    if (placement.id !== placement.bound) {
      this.rebind(placement, 0);
      this.pending.add(placement);
    }
    this.reset(placement);
  }

  /** Tells the game of a placed replica that was destroyed while it was irrelevant. */
  destroy(placement: Placement): void {
    placement.tombstone = true;
    this.notePresence(placement);
    if (placement.inUnloadedLevel) return; // the game shows nothing of it
    placement.leftAt = this.frame;
    const { replica } = placement;
    this.notifier.note({ type: "enter", replica, changes: undefined });
    this.notifier.note({ type: "leave", replica, reason: "destroyed" });
  }

  /** Tells the game of the placed subobjects that an actor has entered without. */
  destroyMissingParts({ parts }: Placement): void {
    for (const part of [...parts.values()].sort((a, b) => (a.key < b.key ? -1 : 1))) {
      if (part.replica.phase === "absent" && !part.tombstone) this.destroy(part);
    }
  }

  /** Has references follow a copy that may have come or gone. */
  notePresence({ replica, parts }: Placement): void {
    if (replica.id !== 0 && replica.present) this.notifier.appeared.push(replica.id);
    else this.references.unresolve(replica.id);
    for (const part of parts.values()) this.notePresence(part);
  }
}
