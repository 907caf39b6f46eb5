import type { ClassDefinition } from "./catalog.ts";
import type { ReplicaObject } from "./object.ts";
import type { ReceivedCall } from "./records.ts";

/** A channel outlives its actor, so that late packets can be read and ignored. */
export class Channel {
  /** That of the last record applied. */
  frame = 0;
  /** The class of the last open applied. */
  definition: ClassDefinition | undefined = undefined;
  actor: ReplicaObject | undefined = undefined;
  /** Those that came before their actor's open. */
  readonly heldCalls: ReceivedCall[] = [];
  /** That of its next call in order, or 0. */
  tag = 0;
}

/** A connection's channels by number. Engines keep the array sparse if the numbers are. */
export class Channels {
  private all: (Channel | undefined)[] = [];

  peek(number: number): Channel | undefined {
    return this.all[number];
  }

  frameOf(number: number): number {
    return this.all[number]?.frame ?? 0;
  }

  at(number: number): Channel {
    this.all[number] ??= new Channel();
    return this.all[number];
  }

  values(): Channel[] {
    return Object.values(this.all) as Channel[];
  }

  clear(): void {
    this.all = [];
  }
}
