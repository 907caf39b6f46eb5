import type { Report } from "../listeners.ts";
import { Reason } from "../reason.ts";
import type { LeaveReason } from "../replica.ts";
import type { Changes } from "../values/mirror.ts";
import type { Patch } from "../values/patch.ts";
import { copy } from "../values/plain.ts";
import { Arrivals } from "./arrivals.ts";
import type { Catalog } from "./catalog.ts";
import { type Channel, Channels } from "./channels.ts";
import { FrameClock } from "./clock.ts";
import {
  contradiction,
  type Extension,
  type ObjectState,
  type Open,
  RecordKind,
  type StateRecord,
  type Step,
} from "./decoder.ts";
import { byId, Entity } from "./entity.ts";
import { Notifier } from "./notifier.ts";
import { Placements } from "./placements.ts";
import { References } from "./references.ts";
import { Roster } from "./roster.ts";
import { Trail } from "./trail.ts";

/** A client's replicas. It applies records to them, and throws if the server contradicts itself. */
export class World {
  readonly rosters: readonly Roster[];
  readonly byId = new Map<number, Entity>();
  readonly notifier: Notifier;
  readonly arrivals = new Arrivals(this);
  readonly placements = new Placements(this);
  readonly references = new References(this);
  channels = new Channels();
  clock = new FrameClock();

  constructor(
    readonly catalog: Catalog,
    readonly report: Report,
    readonly now: () => number,
    private readonly interpolationDelay: number,
    private readonly maxReplicas: number,
  ) {
    this.notifier = new Notifier(this);
    this.rosters = catalog.classes.map((definition) => new Roster(this, definition));
  }

  get delayFrames(): number {
    return (this.interpolationDelay * this.clock.tickRate) / 1000;
  }

  arrivingFrame(): number {
    this.clock.advance(this.now());
    return this.clock.frame;
  }

  present(id: number): Entity | undefined {
    const entity = this.byId.get(id);
    return entity?.present ? entity : undefined;
  }

  /** Acts on a record of state, unless its channel has a newer one. */
  apply(record: StateRecord, frame: number): void {
    const channel = this.channels.at(record.channel);
    const { actor, frame: previous } = channel;
    if (frame <= previous) return;
    channel.frame = frame;
    if (record.kind === RecordKind.update || record.kind === RecordKind.extended) {
      if (!actor || actor.roster !== record.roster) throw contradiction();
      this.change(actor, record.patch, false);
      if (this.interpolationDelay > 0) this.trace(actor, frame, teleported(record, frame - previous));
      if (record.extension) this.changeParts(actor, record.extension);
    } else if (record.kind === RecordKind.open) {
      this.open(channel, record, record.open as Open, previous);
    } else if (actor && record.kind === RecordKind.close) {
      this.detach(actor);
      this.close(actor, record.reason);
    } else if (actor && !actor.stale) {
      actor.status.stale = true;
      if (actor.phase === "entered") this.notifier.note({ type: "stale", replica: actor });
    }
  }

  private open(channel: Channel, record: StateRecord, open: Open, previous: number): void {
    const actor = channel.actor ?? this.entityFor(open, undefined);
    if (actor.id !== open.id || actor.roster !== open.roster) throw contradiction();
    channel.actor = actor;
    channel.roster = actor.roster;
    actor.channel = record.channel;
    actor.heldCalls = actor.heldCalls.concat(channel.heldCalls.splice(0));

    const { owned, role } = open;
    // However a kept actor got to where it is, the client did not see it move.
    const jump = actor.stale || teleported(record, channel.frame - previous);
    const arriving = actor.phase === "absent";
    if (arriving) actor.phase = "deferred";
    const status = actor.stale || actor.owned !== owned || actor.role !== role;
    actor.status = { stale: false, owned, role };
    this.change(actor, open.patch, status);
    if (this.interpolationDelay > 0) this.trace(actor, channel.frame, jump);
    const steps = record.extension?.steps ?? [];
    const listed = new Set(steps.map((step) => step.id));
    this.changeParts(actor, { steps, removed: [...(actor.parts?.keys() ?? [])].filter((id) => !listed.has(id)) });
    if (arriving) this.arrivals.admit(actor);
  }

  private detach(actor: Entity): void {
    this.channels.at(actor.channel).actor = undefined;
    actor.channel = 0;
  }

  /** Returns the replica that an open is for: one that left while deferred, one that was placed, or a new one. */
  private entityFor(state: ObjectState, parent: Entity | undefined): Entity {
    const known = this.byId.get(state.id);
    if (known && !parent && this.arrivals.lingering.delete(known)) return known;
    if (known?.channel && !parent) {
      // Its old channel's close has yet to arrive, and need not be waited for.
      this.detach(known);
      this.close(known, "relevancy");
      return this.entityFor(state, undefined);
    }
    if (known && known.phase !== "absent") throw contradiction();
    // A placed replica that is known has its room already.
    if (!known && this.byId.size >= this.maxReplicas) {
      throw new Reason("overflow", `over ${this.maxReplicas} replicas; raise the client's maxReplicas`);
    }
    const entity = state.placed
      ? this.placements.match(state, parent)
      : new Entity(state.roster, state.roster.layout.zero());
    entity.mirror.reset();
    entity.id = state.id;
    this.byId.set(entity.id, entity);
    if (parent) {
      entity.parent = parent;
      entity.actor = parent.actor;
      entity.actor.parts = (entity.actor.parts ?? new Map()).set(entity.id, entity);
    }
    return entity;
  }

  /** Applies a patch to one replica, and notes what the game must be told. With no listener, it notes nothing. */
  private change(replica: Entity, patch: Patch, status: boolean): void {
    const { roster, mirror } = replica;
    let changes: Changes | undefined;
    if ((roster.watched || this.notifier.all.any) && replica.phase === "entered") {
      changes = { fields: [], old: roster.wantsOld ? roster.layout.snapshot(replica.state) : undefined };
    }
    if (patch.open) mirror.open(patch, replica.baseline, changes);
    else mirror.update(patch, changes);
    if (!changes || (changes.fields.length === 0 && !status)) return;
    if (roster.layout.hasRefs) {
      const fields = changes.fields.map((change) => change.field);
      this.references.track(replica, fields);
    }
    this.notifier.note({ type: "change", replica, changes, status });
  }

  private trace(actor: Entity, frame: number, jump: boolean): void {
    const { tracks } = actor.roster;
    if (tracks.length === 0) return;
    actor.trail ??= new Trail(tracks);
    actor.trail.add(actor.mirror.received, frame, jump, this.delayFrames);
  }

  /** A parent's ID is lower than its children's, so removals go from the highest and the rest from the lowest. */
  private changeParts(actor: Entity, { steps, removed }: Pick<Extension, "steps" | "removed">): void {
    for (const id of removed.sort((a, b) => b - a)) {
      const part = actor.parts?.get(id);
      if (!part) continue;
      if (part.placement) part.placement.gone = true; // first, so that references to it unresolve
      this.leave(part, "destroyed");
      actor.parts?.delete(id);
    }
    for (const step of steps.sort(byId)) this.changePart(actor, step);
  }

  private changePart(actor: Entity, step: Step): void {
    const known = actor.parts?.get(step.id);
    if (known?.roster === step.roster) {
      this.change(known, step.patch, false);
      return;
    }
    const parent = step.parent === 0 ? actor : actor.parts?.get(step.parent);
    if (known || !parent || !step.patch.open || step.id <= parent.id) throw contradiction();
    const part = this.entityFor(step, parent);
    this.change(part, step.patch, false);
    part.phase = "deferred";
    if (actor.phase === "entered") this.enter(part);
  }

  enter(entity: Entity): void {
    entity.phase = "entered";
    entity.roster.entered.add(entity);
    this.notifier.noteEnter(entity);
  }

  /** Ends an actor's stay. */
  close(actor: Entity, given: LeaveReason): void {
    if (this.arrivals.linger(actor, given)) return;
    const seen = actor.phase === "entered";
    const { placement } = actor;
    const reason = placement?.gone && given !== "disconnected" && given !== "torn off" ? "destroyed" : given;
    const forGood = reason === "destroyed" || reason === "torn off";
    if (placement && forGood) placement.gone = true; // first, so that references to it unresolve
    for (const entity of [actor, ...actor.sortedParts()].reverse()) this.leave(entity, reason);
    if (!placement) return;
    actor.parts = undefined;
    actor.status.stale = false;
    if (forGood && !seen) this.placements.flash(actor);
  }

  private leave(replica: Entity, reason: LeaveReason): void {
    if (replica.roster.entered.delete(replica)) {
      this.notifier.note({ type: "leave", replica, reason });
      if (replica.placement) replica.placement.shown = copy(replica.state);
    }
    if (replica.phase === "deferred" && replica.placement) this.notifier.appeared.push(replica.id); // it is present again
    this.arrivals.lingering.delete(replica);
    this.arrivals.dropCalls(replica);
    this.references.forget(replica);
    replica.phase = "absent";
    replica.trail = undefined;
    if (!replica.placement) this.byId.delete(replica.id);
  }

  /** Has every replica leave, as the connection has ended. */
  clear(): void {
    for (const actor of [...this.byId.values()].filter((entity) => !entity.parent).sort(byId)) {
      actor.channel = 0;
      this.close(actor, "disconnected");
    }
    this.byId.clear();
    this.placements.forgetServer();
    this.arrivals.clear();
    this.channels = new Channels();
    this.clock = new FrameClock();
  }
}

function teleported({ extension }: StateRecord, withinFrames: number): boolean {
  return extension !== undefined && extension.teleportAge < withinFrames;
}
