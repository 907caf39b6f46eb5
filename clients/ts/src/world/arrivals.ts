import { Reason } from "../reason.ts";
import type { LeaveReason } from "../replica.ts";
import type { ReceivedCall } from "./decoder.ts";
import type { Entity } from "./entity.ts";
import type { World } from "./world.ts";

const maxHeldBytes = 16 << 20;
/** How many torn-off actors may wait to enter. More go unseen. */
const maxLingering = 1 << 14;

/** Lets actors enter, at once or when the game is ready, and holds their calls until then. */
export class Arrivals {
  /** The deferred actors whose stay has ended, and why. */
  readonly lingering = new Map<Entity, LeaveReason>();
  private resumed: Entity[] = [];
  private heldBytes = 0;

  constructor(private readonly world: World) {}

  /** Has an actor that has just arrived enter, unless the game defers it. */
  admit(actor: Entity): void {
    try {
      const wait = actor.roster.wait?.(actor);
      if (wait && wait !== true) {
        Promise.resolve(wait)
          .catch(this.world.report)
          .then(() => this.resume(actor));
      }
      if (wait) return;
    } catch (error) {
      this.world.report(error);
    }
    this.announce(actor);
  }

  resume(actor: Entity): void {
    if (!actor.parent && actor.phase === "deferred") this.resumed.push(actor);
  }

  admitResumed(): void {
    const { notifier } = this.world;
    for (const actor of this.resumed.splice(0)) {
      if (actor.phase !== "deferred") continue;
      this.announce(actor);
      notifier.dispatch();
      const reason = this.lingering.get(actor);
      if (reason) this.world.close(actor, reason);
    }
    notifier.dispatch();
  }

  /** Keeps a deferred actor that leaves, if it has calls or a torn-off copy to hand over. Returns whether it did. */
  linger(actor: Entity, reason: LeaveReason): boolean {
    const owed = actor.heldCalls.length > 0 || (reason === "torn off" && this.lingering.size < maxLingering);
    if (actor.phase !== "deferred" || reason === "disconnected" || !owed) return false;
    this.lingering.set(actor, reason);
    return true;
  }

  private announce(actor: Entity): void {
    const { world } = this;
    for (const entity of [actor, ...actor.sortedParts()]) world.enter(entity);
    if (actor.placement) world.placements.buryParts(actor.placement);
    if (actor.stale) world.notifier.note({ type: "stale", replica: actor });
    for (const call of actor.heldCalls) this.deliver(call, actor);
    this.dropCalls(actor);
  }

  /** Delivers a call, or holds a reliable one until its actor has entered. */
  takeCall(number: number, call: ReceivedCall, reliable: boolean): void {
    const actor = this.world.channels.peek(number)?.actor;
    if (number === 0 || actor?.phase === "entered") this.deliver(call, actor);
    else if (reliable) this.hold(call, actor ?? this.world.channels.at(number));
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

  private deliver({ definition, args }: ReceivedCall, replica: Entity | undefined): void {
    if (!replica || replica.className === definition.class)
      this.world.notifier.note({ type: "call", replica, name: definition.name, args });
  }

  dropCalls(actor: Entity): void {
    for (const call of actor.heldCalls.splice(0)) this.heldBytes -= call.size;
  }

  clear(): void {
    this.resumed = [];
    this.heldBytes = 0;
  }
}
