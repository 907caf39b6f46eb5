import { Malformed } from "../bits/reader.ts";
import { Reason } from "../reason.ts";
import { codecFault, type Reporter } from "../reporter.ts";
import type { Smoother } from "../smooth/smoother.ts";
import type { Changes } from "../values/mirror.ts";
import type { Patch } from "../values/patch.ts";
import { copy, type Struct } from "../values/plain.ts";
import { Arrivals } from "./arrivals.ts";
import type { Catalog } from "./catalog.ts";
import { type Channel, Channels } from "./channels.ts";
import type { FrameClock } from "./clock.ts";
import { type Definition, Glossary } from "./glossary.ts";
import { Levels } from "./levels.ts";
import { Notifier } from "./notifier.ts";
import { byId, type ReplicaObject } from "./object.ts";
import { type Level, Placement } from "./placement.ts";
import { Placements } from "./placements.ts";
import { Reconciler } from "./reconcile.ts";
import {
  type Extension,
  type Header,
  type ObjectState,
  type Open,
  type ReceivedCall,
  RecordKind,
  type StateRecord,
  type Step,
} from "./records.ts";
import { References } from "./references.ts";
import { Registry } from "./registry.ts";
import type { LeaveReason } from "./replica.ts";

/** A client's replicas. It applies records to them, and throws if the server contradicts itself. */
export class World {
  readonly channels = new Channels();
  readonly glossary = new Glossary();
  readonly levels = new Levels();
  readonly registry: Registry;
  readonly smoother: Smoother;
  readonly notifier: Notifier;
  readonly placements: Placements;
  readonly arrivals: Arrivals;
  private readonly references: References;
  private readonly reconciler: Reconciler;
  /**
   * The actors that came on the channels of an earlier gateway, with the frames of their last records. Each stands as
   * it was until the new gateway opens it, or has sent a whole view without it.
   */
  private readonly orphans = new Map<ReplicaObject, number>();

  constructor(
    readonly catalog: Catalog,
    readonly clock: FrameClock,
    readonly reporter: Reporter,
    private readonly maxReplicas: number,
  ) {
    this.registry = new Registry(catalog, clock, this.channels);
    this.smoother = this.registry.smoother;
    this.references = new References(this.registry);
    this.notifier = new Notifier(catalog, this.references, reporter);
    this.reconciler = new Reconciler(this.registry, this.references, this.notifier);
    this.placements = new Placements(this.levels, this.registry, this.glossary, this.reconciler);
    this.arrivals = new Arrivals(
      this.registry,
      this.channels,
      this.reconciler,
      this.notifier,
      reporter,
      this.leave.bind(this),
    );
  }

  /** Lets in the actors that the game has resumed, and tells it what has happened since the last frame. */
  beginFrame(): void {
    const resumed = [...this.registry.resumed];
    this.registry.resumed.clear();
    this.reconciler.beginFrame();
    for (const actor of resumed) {
      if (actor.phase === "deferred") this.resume(actor);
    }
    this.dispatch();
  }

  /** Enters a deferred actor, which then leaves if its stay has ended. */
  private resume(actor: ReplicaObject): void {
    this.arrivals.announce(actor);
    this.dispatch();
    const reason = this.arrivals.lingering.get(actor);
    if (reason) this.close(actor, reason);
  }

  /** Enters those deferred actors that have something to hand over, and cannot wait as the connection has ended. */
  resumeOwed(): void {
    for (const actor of this.actors()) {
      const owed = actor.heldCalls.length > 0 || this.arrivals.lingering.has(actor);
      if (actor.phase === "deferred" && owed && !actor.unknown) this.resume(actor);
    }
  }

  /** Has the placed replicas follow the news, and then tells the game all that has been noted. */
  dispatch(): void {
    this.reconciler.run();
    this.notifier.dispatch();
  }

  /** Returns the level, if that changed it. */
  setLoaded(name: string, loaded: boolean): Level | undefined {
    const level = loaded ? this.levels.load(name) : this.levels.unload(name);
    if (level) this.placements.followLevel(level);
    return level;
  }

  /** Takes the ID that a symbol gives a placed actor, if it stands for one. */
  hearOf(placed: Definition["placed"]): void {
    if (placed) this.placements.hear(placed.key, placed.id);
  }

  /** Acts on a record of state, unless its channel has a newer one. */
  apply(record: StateRecord, { frame, height }: Header): void {
    const channel = this.channels.at(record.channel);
    const { actor, frame: previous } = channel;
    if (frame <= previous) return;
    channel.frame = this.smoother.frame = frame;
    this.registry.height = height;
    if (record.kind === RecordKind.update || record.kind === RecordKind.extended) {
      if (!actor || actor.definition !== record.definition) throw contradiction();
      noteRecord(actor, record, frame, previous);
      const carrier = record.extension?.carrier;
      if (carrier === undefined || carrier === actor.carrierId) this.change(actor, record.patch, undefined, false);
      else actor.changeCarrier(carrier, () => this.change(actor, record.patch, undefined, true));
      if (teleported(record, frame - previous)) actor.course?.jumpTo(frame);
      if (record.extension) this.changeParts(actor, record.extension);
    } else if (record.kind === RecordKind.open) {
      this.open(channel, record, record.open as Open, previous);
    } else if (actor && record.kind === RecordKind.close) {
      this.detach(actor);
      this.close(actor, record.reason);
    } else if (actor && !actor.status.kept) {
      actor.status.kept = true;
      if (actor.phase === "entered") this.notifier.note({ type: "stale", replica: actor });
    }
  }

  private open(channel: Channel, record: StateRecord, open: Open, previous: number): void {
    const actor = channel.actor ?? this.replicaFor(open, undefined);
    if (actor.id !== open.id || actor.definition !== open.definition) throw contradiction();
    const sinceLast = channel.frame - (this.orphans.get(actor) ?? previous);
    this.orphans.delete(actor);
    channel.actor = actor;
    channel.definition = actor.definition;
    actor.channel = record.channel;
    noteRecord(actor, record, channel.frame, previous);
    actor.heldCalls = actor.heldCalls.concat(channel.heldCalls.splice(0));

    const { owned, role, pawn } = open;
    const { kept } = actor.status;
    const statusChanged =
      kept || actor.owned !== owned || actor.role !== role || pawn !== this.registry.possesses(actor);
    this.smoother.noteOpen(actor);
    actor.status = { kept: false, owned, role };
    if (pawn) this.registry.possess(actor, channel.frame);
    else this.registry.unpossess(actor);

    const arriving = actor.phase === "absent";
    if (arriving) actor.phase = "deferred";
    const carrier = record.extension?.carrier ?? 0;
    if (carrier === actor.carrierId) this.change(actor, open.patch, open.baseline, statusChanged);
    else actor.changeCarrier(carrier, () => this.change(actor, open.patch, open.baseline, true));
    if (teleported(record, sinceLast)) actor.course?.jumpTo(channel.frame);
    const steps = record.extension?.steps ?? [];
    const listed = new Set(steps.map((step) => step.id));
    this.changeParts(actor, { steps, removed: [...(actor.parts?.keys() ?? [])].filter((id) => !listed.has(id)) });
    if (arriving) this.arrivals.admit(actor);
    // An orphan's calls may have come ahead of its open.
    else if (actor.phase === "entered" && actor.heldCalls.length > 0) this.arrivals.deliverHeld(actor);
  }

  private detach(actor: ReplicaObject): void {
    this.channels.at(actor.channel).actor = undefined;
    actor.channel = 0;
  }

  /** Returns the replica that an open is for: an orphan, one that left while deferred, a placed one, or a new one. */
  private replicaFor(state: ObjectState, parent: ReplicaObject | undefined): ReplicaObject {
    const { byId: replicas } = this.registry;
    const known = replicas.get(state.id);
    if (known && !parent && (this.orphans.has(known) || this.arrivals.lingering.delete(known))) return known;
    if (known?.channel && !parent) {
      // Its old channel's close has yet to arrive, and need not be waited for.
      this.detach(known);
      this.close(known, "relevancy");
      return this.replicaFor(state, undefined);
    }
    if (known && known.phase !== "absent") throw contradiction();
    // A placed replica that is known has its room already.
    if (!known && replicas.size >= this.maxReplicas) {
      throw new Reason("overflow", `over ${this.maxReplicas} replicas; raise the client's maxReplicas`);
    }
    const replica = this.claim(state, parent);
    replica.mirror.reset();
    replica.id = state.id;
    replicas.set(replica.id, replica);
    if (parent) {
      replica.parent = parent;
      replica.unknown = state.definition.number < 0 || parent.unknown;
      replica.actor = parent.actor;
      replica.actor.parts = (replica.actor.parts ?? new Map()).set(replica.id, replica);
    }
    return replica;
  }

  private claim(state: ObjectState, parent: ReplicaObject | undefined): ReplicaObject {
    if (state.key === undefined) return this.registry.create(state.definition);
    if (parent) return this.placements.claimPart(state.key, state, parent.actor);
    return this.placements.claimActor(state.key, state);
  }

  /** Applies a patch to one replica, and notes what the game must be told. With no listener, it notes nothing. */
  private change(replica: ReplicaObject, patch: Patch, baseline: Struct | undefined, status: boolean): void {
    const { definition, mirror } = replica;
    if (replica.unknown) {
      if (!replica.parent) definition.bridge?.apply(patch, mirror, definition.defaults, undefined); // for its riders
      return;
    }
    const callbacks = this.notifier.callbacksOf(replica);
    let changes: Changes | undefined;
    if ((callbacks.watched || this.notifier.all.any) && replica.phase === "entered") {
      changes = { fields: [], old: callbacks.wantsOld ? definition.layout.shallowCopy(replica.state) : undefined };
    }
    if (definition.bridge) {
      definition.bridge.apply(patch, mirror, Placement.of(replica)?.data.baseline ?? definition.defaults, changes);
    } else if (patch.open) mirror.open(patch, baseline ?? definition.defaults, changes);
    else mirror.update(patch, changes);
    this.smoother.sample(replica, patch);
    if (patch.faults) this.noteFaults(replica, patch);
    if (!changes || (changes.fields.length === 0 && !status)) return;
    if (definition.layout.hasRefs) {
      const fields = changes.fields.map((change) => change.field);
      this.references.track(replica, fields);
    }
    this.notifier.note({ type: "change", replica, changes, status });
  }

  private noteFaults({ className, id }: ReplicaObject, { faults = [] }: Patch): void {
    for (const { field, error } of faults) {
      this.notifier.note({ type: "fault", fault: codecFault({ className, field: field.name, id }, error) });
    }
  }

  /** A parent's ID is lower than its children's, so removals go from the highest and the rest from the lowest. */
  private changeParts(actor: ReplicaObject, { steps, removed }: Pick<Extension, "steps" | "removed">): void {
    for (const id of removed.sort((a, b) => b - a)) {
      const part = actor.parts?.get(id);
      if (!part) continue;
      const placement = Placement.of(part);
      if (placement) placement.tombstone = true; // first, so that references to it unresolve
      this.leave(part, "destroyed");
      actor.parts?.delete(id);
    }
    for (const step of steps.sort(byId)) this.changePart(actor, step);
  }

  private changePart(actor: ReplicaObject, step: Step): void {
    const known = actor.parts?.get(step.id);
    if (known?.definition === step.definition) {
      this.change(known, step.patch, step.baseline, false);
      return;
    }
    const parent = step.parent === 0 ? actor : actor.parts?.get(step.parent);
    if (known || !parent || !step.patch.open || step.id <= parent.id) throw contradiction();
    const part = this.replicaFor(step, parent);
    this.change(part, step.patch, step.baseline, false);
    part.phase = "deferred";
    if (actor.phase === "entered") this.arrivals.enter(part);
  }

  /** Ends an actor's stay. */
  private close(actor: ReplicaObject, given: LeaveReason): void {
    this.orphans.delete(actor);
    if (this.arrivals.linger(actor, given)) return;
    const seen = actor.phase === "entered";
    const reason = Placement.of(actor)?.endStay(given) ?? given; // first, so that references to it unresolve
    for (const replica of [actor, ...actor.sortedParts()].reverse()) this.leave(replica, reason);
    this.placements.release(actor, reason, seen);
  }

  private leave(replica: ReplicaObject, reason: LeaveReason): void {
    const { registry, notifier, arrivals } = this;
    const placement = Placement.of(replica);
    this.smoother.depart(replica, reason);
    if (replica.phase === "entered") {
      registry.entered[replica.definition.number].delete(replica);
      notifier.note({ type: "leave", replica, reason });
      if (placement) placement.shown = copy(replica.state);
    }
    if (replica.phase === "deferred" && placement) notifier.appeared.push(replica.id); // it is present again
    arrivals.lingering.delete(replica);
    arrivals.dropCalls(replica);
    this.references.forget(replica);
    registry.unpossess(replica);
    replica.phase = "absent";
    if (!placement) registry.byId.delete(replica.id);
  }

  /** Returns those that have entered or are deferred, by ID. */
  private actors(): ReplicaObject[] {
    return [...this.registry.byId.values()].filter(({ parent, phase }) => !parent && phase !== "absent").sort(byId);
  }

  /** Forgets all that was a gateway's, as the client has rejoined through another. It returns the calls that it drops. */
  orphanAll(): ReceivedCall[] {
    const channels = this.channels.values();
    const dropped = channels.flatMap(({ heldCalls }) => heldCalls);
    for (const channel of channels) {
      this.arrivals.dropCalls(channel);
      if (!channel.actor) continue;
      channel.actor.channel = 0;
      this.orphans.set(channel.actor, channel.frame);
    }
    this.channels.clear();
    this.glossary.clear();
    this.smoother.changeGateway();
    return dropped;
  }

  /** Returns whether there were any. */
  closeOrphans(): boolean {
    if (this.orphans.size === 0) return false;
    for (const actor of [...this.orphans.keys()].sort(byId)) this.close(actor, "relevancy");
    return true;
  }

  /** A placed orphan whose name a record gives to a later actor leaves first, so that its replica can serve that. */
  closeSucceeded({ kind, open }: StateRecord): void {
    if (this.orphans.size === 0 || kind !== RecordKind.open || open?.key === undefined) return;
    const replica = this.placements.copyOf(open.key);
    if (!replica || !this.orphans.has(replica) || replica.id === open.id) return;
    this.close(replica, "destroyed");
    this.dispatch();
  }

  /** Has every replica leave, as the connection has ended. */
  clear(): void {
    for (const actor of this.actors()) {
      actor.channel = 0;
      this.close(actor, "disconnected");
    }
    this.reconciler.dismiss();
    this.registry.clear();
    this.arrivals.clear();
    this.channels.clear();
    this.glossary.clear();
    this.clock.clear();
  }
}

function contradiction(): Malformed {
  return new Malformed("the server's state contradicts what it sent before");
}

function noteRecord(actor: ReplicaObject, record: StateRecord, frame: number, previous: number): void {
  actor.stateFrame = frame;
  if (teleported(record, frame - previous)) actor.teleportFrame = frame;
}

function teleported({ extension }: StateRecord, withinFrames: number): boolean {
  return extension !== undefined && extension.teleportAge < withinFrames;
}
