import { Reason } from "../reason.ts";
import type { Reporter } from "../reporter.ts";
import type { Channels } from "./channels.ts";
import type { Notifier } from "./notifier.ts";
import type { ReplicaObject } from "./object.ts";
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

  constructor(
    private readonly registry: Registry,
    private readonly channels: Channels,
    private readonly reconciler: Reconciler,
    private readonly notifier: Notifier,
    private readonly reporter: Reporter,
  ) {}

  /** Has an actor that has just arrived enter, unless the game defers it. */
  admit(actor: ReplicaObject): void {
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
    for (const call of actor.heldCalls) this.deliver(call, actor);
    this.dropCalls(actor);
  }

  enter(replica: ReplicaObject): void {
    replica.phase = "entered";
    this.registry.entered[replica.definition.number].add(replica);
    this.notifier.noteEnter(replica);
  }

  /** Keeps a deferred actor that leaves, if it has calls or a torn-off copy to hand over. Returns whether it did. */
  linger(actor: ReplicaObject, reason: LeaveReason): boolean {
    const owed = actor.heldCalls.length > 0 || (reason === "torn off" && this.lingering.size < maxLingering);
    if (actor.phase !== "deferred" || reason === "disconnected" || !owed) return false;
    this.lingering.set(actor, reason);
    return true;
  }

  /** Delivers a call, or holds a reliable one until its actor has entered. */
  takeCall(channel: number, call: ReceivedCall, reliable: boolean): void {
    const actor = this.channels.peek(channel)?.actor;
    if (call.fault) this.notifier.note({ type: "fault", fault: call.fault });
    else if (channel === 0 || actor?.phase === "entered") this.deliver(call, actor);
    else if (reliable) this.hold(call, actor ?? this.channels.at(channel));
  }

  private hold(call: ReceivedCall, holder: { heldCalls: ReceivedCall[] }): void {
    this.heldBytes += call.size;
    if (this.heldBytes > maxHeldBytes) {
      throw new Reason(
        "overflow",
        `over ${maxHeldBytes} bytes of calls wait for actors to enter, the last being ${call.definition.name}`,
      );
    }
    holder.heldCalls.push(call);
  }

  private deliver({ definition, args }: ReceivedCall, replica: ReplicaObject | undefined): void {
    if (!replica || replica.className === definition.class)
      this.notifier.note({ type: "call", replica, name: definition.name, args });
  }

  dropCalls(actor: ReplicaObject): void {
    for (const call of actor.heldCalls.splice(0)) this.heldBytes -= call.size;
  }

  clear(): void {
    this.heldBytes = 0;
  }
}
