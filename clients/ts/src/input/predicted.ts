import type { ClassDefinition } from "../replica/catalog.ts";
import type { Replica } from "../replica/replica.ts";
import { type Path, pairFloats, setAt } from "../values/floats.ts";
import type { Struct } from "../values/plain.ts";
import { type Confirmation, maxPredicted } from "./receipt.ts";

/** What this needs of a replica. */
interface Actor extends Pick<Replica, "id" | "parent" | "role" | "stale"> {
  readonly definition: ClassDefinition;
  readonly phase: string;
  readonly stateFrame: number;
}

interface Predicted {
  /** Where the client keeps each of the floats that the server confirms, if it has that one. */
  readonly floats: readonly (Path | undefined)[];
  last: Confirmation | undefined;
}

/** The actors that the server is asked to confirm. */
export class PredictedActors {
  /** Oldest first. */
  private readonly all = new Map<Actor, Predicted>();

  /**
   * Gives a copy of an actor's state its exact floats and returns their frame, if that state is confirmed. It also has
   * the server asked for more.
   */
  makeExact(actor: Actor, state: Struct): number | undefined {
    if (!isPlayed(actor)) return undefined;
    const { floats, last } = this.all.get(actor) ?? this.add(actor);
    if (!last || !hasStateOf(actor, last)) return undefined;
    for (const [i, path] of floats.entries()) {
      const value = last.floats[i];
      if (path && value !== undefined) setAt(state, path, value);
    }
    return last.frame;
  }

  private add(actor: Actor): Predicted {
    const [oldest] = this.all.keys();
    if (this.all.size === maxPredicted) this.all.delete(oldest);
    const { layout, bridge } = actor.definition;
    const predicted = { floats: pairFloats((bridge ?? layout).fields, layout.fields), last: undefined };
    this.all.set(actor, predicted);
    return predicted;
  }

  /** Takes a confirmation, if its record has come. */
  take(confirmation: Confirmation): void {
    for (const [actor, predicted] of this.all) {
      if (hasStateOf(actor, confirmation)) predicted.last = confirmation;
    }
  }

  /** Forgets those that the client no longer plays, and lists the rest. */
  ids(): number[] {
    for (const actor of this.all.keys()) {
      if (!isPlayed(actor)) this.all.delete(actor);
    }
    return [...this.all.keys()].map(({ id }) => id);
  }
}

export function isPlayed(replica: Actor): boolean {
  return replica.phase === "entered" && !replica.parent && replica.role === "autonomous" && !replica.stale;
}

/** Whether an actor's last record had the state that was confirmed. */
function hasStateOf(actor: Actor, { id, frame, still }: Confirmation): boolean {
  return id === actor.id && actor.stateFrame <= frame && frame - actor.stateFrame <= still;
}
