import { Reason } from "../reason.ts";
import type { Reporter } from "../reporter.ts";
import type { Channels } from "./channels.ts";
import type { Notifier } from "./notifier.ts";
import { byId, type ReplicaObject } from "./object.ts";
import { Placement } from "./placement.ts";
import type { Reconciler } from "./reconcile.ts";
import type { ReceivedCall } from "./records.ts";
import type { Registry } from "./registry.ts";
import type { LeaveReason } from "./replica.ts";

const maxHeldBytes = 16 << 20;
/** How many torn-off actors may wait to enter. More go unseen. */
const maxLingering = 1 << 14;

/** Lets actors enter, at once or when the game is ready, and holds their calls until then. */
export class Arrivals {
  /** The deferred actors whose stay has ended, and why. */
  readonly lingering = new Map<ReplicaObject, LeaveReason>();
  private heldBytes = 0;
  /** What each held call was on when it came, if its actor had arrived. */
  private readonly targets = new WeakMap<ReceivedCall, ReplicaObject | undefined>();

  constructor(
    private readonly registry: Registry,
    private readonly channels: Channels,
    private readonly reconciler: Reconciler,
    private readonly notifier: Notifier,
    private readonly reporter: Reporter,
    private readonly leave: (replica: ReplicaObject, reason: LeaveReason) => void,
  ) {}

  /** Has an actor that has just arrived enter, unless the game defers it. */
  admit(actor: ReplicaObject): void {
    if (actor.unknown) return;
    try {
      const wait = this.notifier.callbacksOf(actor).wait?.(actor);
      if (wait && wait !== true) {
        Promise.resolve(wait)
          .catch((error) => this.reporter.report(error))
          .then(() => actor.resume());
      }
      if (wait) return;
    } catch (error) {
      this.reporter.caught(error);
    }
    this.announce(actor);
  }

  /** Has an actor and its subobjects enter, and delivers the calls that it held. */
  announce(actor: ReplicaObject): void {
    for (const replica of [actor, ...actor.sortedParts()]) this.enter(replica);
    const placement = Placement.of(actor);
    if (placement) this.reconciler.destroyMissingParts(placement);
    if (actor.status.kept) this.notifier.note({ type: "stale", replica: actor });
    this.deliverHeld(actor);
  }

  /** A subobject that has left since its call came enters for the sake of that, and leaves again. */
  deliverHeld(actor: ReplicaObject): void {
    const departed = new Map<number, ReplicaObject>();
    for (const call of actor.heldCalls) {
      for (let part = this.targets.get(call); part?.parent && !actor.parts?.has(part.id); part = part.parent) {
        departed.set(part.id, part);
      }
    }
    const parts = [...departed.values()].sort(byId);
    for (const part of parts) this.enter(part);
    for (const call of actor.heldCalls) this.deliver(call, targetOf(call, actor) ?? departed.get(call.part));
    for (const part of parts.reverse()) this.leave(part, "destroyed");
    this.dropCalls(actor);
  }

  enter(replica: ReplicaObject): void {
    if (replica.unknown) return;
    replica.phase = "entered";
    this.registry.entered[replica.definition.number].add(replica);
    this.notifier.noteEnter(replica);
  }

  /** Keeps a deferred actor that leaves, if it has calls or a torn-off copy to hand over. Returns whether it did. */
  linger(actor: ReplicaObject, reason: LeaveReason): boolean {
    const owed = actor.heldCalls.length > 0 || (reason === "torn off" && this.lingering.size < maxLingering);
    if (actor.phase !== "deferred" || actor.unknown || reason === "disconnected" || !owed) return false;
    this.lingering.set(actor, reason);
    return true;
  }

  /** Delivers a call, or holds a reliable one until its actor has entered. */
  takeCall(channel: number, call: ReceivedCall, reliable: boolean): void {
    const actor = this.channels.peek(channel)?.actor;
    if (actor?.unknown) return;
    if (call.fault) this.notifier.note({ type: "fault", fault: call.fault });
    else if (channel === 0 || actor?.phase === "entered") this.deliver(call, targetOf(call, actor));
    else if (reliable) this.hold(call, channel, actor);
  }

  private hold(call: ReceivedCall, channel: number, actor: ReplicaObject | undefined): void {
    this.heldBytes += call.size;
    if (this.heldBytes > maxHeldBytes) {
      throw new Reason(
        "overflow",
        `over ${maxHeldBytes} bytes of calls wait for actors to enter, the last being ${call.definition.name}`,
      );
    }
    this.targets.set(call, targetOf(call, actor));
    (actor ?? this.channels.at(channel)).heldCalls.push(call);
  }

  private deliver({ definition, args }: ReceivedCall, replica: ReplicaObject | undefined): void {
    if (replica?.className === definition.class && !replica?.unknown)
      this.notifier.note({ type: "call", replica, name: definition.name, args });
  }

  dropCalls(holder: { heldCalls: ReceivedCall[] }): void {
    for (const call of holder.heldCalls.splice(0)) this.heldBytes -= call.size;
  }

  clear(): void {
    this.heldBytes = 0;
  }
}

/** Returns the actor, or the subobject of it that a call is on if it has that. */
function targetOf(call: ReceivedCall, actor: ReplicaObject | undefined): ReplicaObject | undefined {
  return call.part === 0 ? actor : actor?.parts?.get(call.part);
}
