import type { Layout } from "../values/layout.ts";
import type { Struct } from "../values/plain.ts";
import { Easing } from "./easing.ts";

/**
 * Draws an actor with no jump as it gets on or off a carrier. Its timeline cannot ease that, since the states before and
 * after are in different terms, so this works in the world's.
 */
export class Handover {
  /** The carrier has changed since the last draw. */
  due = false;
  /** What was drawn, before the easing, and the seconds on the input clock then. */
  private last: { state: Struct; at: number } | undefined;
  private readonly easing: Easing;

  constructor(private readonly layout: Layout) {
    this.easing = new Easing(layout);
  }

  clear(): void {
    this.last = undefined;
    this.easing.clear();
  }

  /** Takes the state to draw, in the world's terms, and adds what is left of the gap. */
  draw(state: Struct, now: number): Struct {
    if (this.last && this.due) this.easing.add(this.last.state, state);
    if (this.last) this.easing.decay(Math.max(now - this.last.at, 0));
    this.due = false;
    this.last = { state: this.layout.shallowCopy(state), at: now };
    this.easing.apply(state);
    return state;
  }
}
