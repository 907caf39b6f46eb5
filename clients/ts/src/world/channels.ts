import type { ReceivedCall } from "./decoder.ts";
import type { Entity } from "./entity.ts";
import type { Roster } from "./roster.ts";

/** A channel outlives its actor, so that late packets can be read and ignored. */
export class Channel {
  /** That of the last record applied. */
  frame = 0;
  roster: Roster | undefined = undefined;
  actor: Entity | undefined = undefined;
  /** Those that came before their actor's open. */
  readonly heldCalls: ReceivedCall[] = [];
}

/** A connection's channels by number. Engines keep the array sparse if the numbers are. */
export class Channels {
  private readonly all: (Channel | undefined)[] = [];

  peek(number: number): Channel | undefined {
    return this.all[number];
  }

  at(number: number): Channel {
    this.all[number] ??= new Channel();
    return this.all[number];
  }
}
