import { copy, type Struct } from "../values/plain.ts";
import type { ClassDefinition } from "./catalog.ts";
import { keyOf } from "./digests.ts";
import type { Glossary } from "./glossary.ts";
import { checkName, type Levels } from "./levels.ts";
import type { ReplicaObject } from "./object.ts";
import { type Level, type LevelData, levelDataOf, Placement } from "./placement.ts";
import type { Reconciler } from "./reconcile.ts";
import type { ObjectState } from "./records.ts";
import type { Registry } from "./registry.ts";
import type { LeaveReason } from "./replica.ts";
import type { PlacedAt } from "./replicas.ts";

/** The game's copies of the level data, by key. It decides which replica serves each name. */
export class Placements {
  private readonly byKey = new Map<bigint, Placement>();
  /** The placed actors that came with no copy to take their state. */
  private readonly uncopied = new Map<bigint, ReplicaObject>();

  constructor(
    private readonly levels: Levels,
    private readonly registry: Registry,
    private readonly glossary: Glossary,
    private readonly reconciler: Reconciler,
  ) {}

  place(definition: ClassDefinition, { name, level: levelName = "" }: PlacedAt, state: Struct): ReplicaObject {
    checkName(name, "a placed actor");
    if (levelName !== "") checkName(levelName, "a level");
    const data = levelDataOf(definition, state);
    const key = keyOf(levelName, name);
    const level = this.levels.named(levelName);
    const placement = this.byKey.get(key) ?? this.add(key, level, data);
    if (placement.data.definition !== definition) this.changeClass(placement, data);
    placement.data = data;
    if (placement.replica.phase === "absent") {
      placement.shown = undefined;
      this.reconciler.restart(placement);
    }
    if (level.loaded) this.levels.withNewCopies.add(level);
    return placement.replica;
  }

  private add(key: bigint, level: Level, data: LevelData): Placement {
    const placement = new Placement(key, level, data, this.newCopy(data));
    placement.id = this.glossary.idOf(key);
    this.byKey.set(key, placement);
    level.copies.push(placement);
    this.adoptArrival(placement);
    return placement;
  }

  private changeClass(placement: Placement, data: LevelData): void {
    this.disown(placement);
    placement.parts.clear();
    placement.bound = 0;
    const id = this.glossary.idOf(placement.key);
    if (id >= placement.id) {
      placement.id = id;
      placement.gone = false; // it may have been gone only for being of another class
    }
    placement.adopt(this.newCopy(data));
    this.adoptArrival(placement);
  }

  private newCopy({ definition, baseline }: LevelData): ReplicaObject {
    return this.registry.create(definition, copy(baseline));
  }

  /** Swaps a new copy for the replica that the server has already sent for its name, if there is one. */
  private adoptArrival(placement: Placement): void {
    const arrival = this.uncopied.get(placement.key);
    if (arrival?.definition !== placement.replica.definition) return;
    this.uncopied.delete(placement.key);
    placement.adopt(arrival);
    placement.id = placement.bound = arrival.id;
    placement.gone = placement.tombstone = false;
  }

  /** The parent and its actor must be placed. */
  placePart(definition: ClassDefinition, parent: ReplicaObject, name: string, state: Struct): ReplicaObject {
    const actor = Placement.of(parent.actor) as Placement;
    const data = levelDataOf(definition, state);
    const key = keyOf("", name);
    const old = actor.parts.get(key);
    if (old?.data.definition === definition) {
      old.data = data;
      if (old.replica.phase === "absent") {
        old.shown = undefined;
        old.replica.parent = parent;
        this.reconciler.reset(old);
      }
      return old.replica;
    }
    if (old) this.disown(old);
    const arrival = parent.actor.sortedParts().find((part) => part.key === key && part.definition === definition);
    const replica = arrival ?? Object.assign(this.newCopy(data), { parent, actor: parent.actor });
    actor.parts.set(key, new Placement(key, actor, data, replica));
    return replica;
  }

  /** Makes ordinary replicas of a placement's, and of its subobjects'. */
  private disown({ parts, replica, key, actor }: Placement): void {
    for (const part of parts.values()) this.disown(part);
    replica.place = undefined;
    if (replica.phase === "absent") this.reconciler.unregister(replica);
    else if (!actor) this.uncopied.set(key, replica);
  }

  /** Leaves a placement's replicas to the game, and gives it new ones. */
  private renew(placement: Placement): void {
    this.disown(placement);
    const successors = new Map<ReplicaObject | undefined, ReplicaObject>();
    for (const each of [placement, ...placement.parts.values()]) {
      const old = each.replica;
      each.adopt(this.newCopy(each.data));
      each.shown = undefined;
      each.replica.parent = old.parent;
      successors.set(old, each.replica);
    }
    for (const { replica } of placement.parts.values()) {
      replica.actor = placement.replica;
      replica.parent = successors.get(replica.parent) ?? placement.replica;
    }
  }

  /** Has a level's copies follow its loading or unloading. */
  followLevel({ copies, loaded }: Level): void {
    for (const placement of copies) {
      if (placement.replica.phase !== "absent") continue;
      if (loaded) {
        placement.id = Math.max(placement.id, this.glossary.idOf(placement.key));
        this.reconciler.restart(placement);
      }
      this.reconciler.notePresence(placement);
    }
  }

  forgetLevel(name: string): void {
    for (const placement of this.levels.remove(name)) {
      this.disown(placement);
      this.reconciler.dismiss(placement);
      this.byKey.delete(placement.key);
    }
  }

  /** For a new connection, on which the old IDs may name other actors. */
  restart(): void {
    for (const placement of this.byKey.values()) {
      placement.id = 0;
      placement.gone = false;
      this.reconciler.restart(placement);
    }
  }

  copyOf(key: bigint): ReplicaObject | undefined {
    return this.byKey.get(key)?.replica;
  }

  /** Notes that the server has, or had, the actor with an ID under a key. */
  hear(key: bigint, id: number, gone = false): void {
    const placement = this.byKey.get(key);
    if (placement) this.reconciler.hear(placement, id, gone);
  }

  /** Gives an open and its steps the placed states that they build on, and returns whether the client has them all. */
  supplyBaselines(key: bigint, open: ObjectState, steps: readonly ObjectState[]): boolean {
    const actor = this.byKey.get(key);
    const partOf = (step: ObjectState) => (step.key === undefined ? undefined : actor?.parts.get(step.key));
    return supplyBaseline(open, actor) && steps.every((step) => supplyBaseline(step, partOf(step)));
  }

  /** Returns the replica for the open of a placed actor: the game's copy or, if it has none of that class, a new one. */
  claimActor(key: bigint, { definition, id }: ObjectState): ReplicaObject {
    this.hear(key, id);
    const placement = this.byKey.get(key);
    // An earlier actor of the name may still be deferred, with calls to deliver.
    if (placement && placement.replica.phase !== "absent") this.renew(placement);
    if (placement?.data.definition === definition) {
      if (placement.bound !== id) this.reconciler.rebind(placement, id);
      placement.tombstone = false;
      return placement.replica;
    }
    if (placement?.id === id) {
      // What the game placed is not what stands there.
      this.reconciler.unbind(placement);
      placement.bound = placement.id;
      placement.gone = true;
    }
    const replica = Object.assign(this.registry.create(definition), { key });
    this.uncopied.set(key, replica);
    return replica;
  }

  /** The same for a placed subobject. */
  claimPart(key: bigint, { definition }: ObjectState, actor: ReplicaObject): ReplicaObject {
    const placement = Placement.of(actor)?.parts.get(key);
    if (placement?.data.definition !== definition || placement.replica.phase !== "absent") {
      return Object.assign(this.registry.create(definition), { key });
    }
    this.reconciler.unregister(placement.replica);
    placement.tombstone = false;
    return placement.replica;
  }

  /** Readies an actor's name for its next stay. The game has `seen` an actor that had entered. */
  release(actor: ReplicaObject, reason: LeaveReason, seen: boolean): void {
    const placement = Placement.of(actor);
    if (!placement) {
      if (actor.key !== undefined && this.uncopied.get(actor.key) === actor) this.uncopied.delete(actor.key);
      return;
    }
    actor.parts = undefined;
    actor.status.kept = false;
    if (!seen && placement.tombstone) this.reconciler.destroy(placement);
    if (reason === "torn off") this.renew(placement); // the copy is the game's own from here on
    this.reconciler.noteLeave(placement);
  }
}

function supplyBaseline(state: ObjectState, placement: Placement | undefined): boolean {
  const { number, layout } = state.definition;
  if (state.checksum === undefined || (number < 0 && layout.fields.length === 0)) return true;
  if (state.definition.bridge) return false; // the checksum is of another layout
  if (placement?.data.definition !== state.definition || placement.data.checksum !== state.checksum) return false;
  state.baseline = placement.data.baseline;
  return true;
}
