import { add, apply, identity, inverse, subtract, type Transform, toward } from "../values/transform.ts";

/** Where an actor is drawn in the world. */
export interface Placing extends Transform {
  /** The ride in whose terms its state is. */
  readonly ride: object | undefined;
  readonly moment: number;
  /** The sum of the frames between each rider's moment and its carrier's. */
  readonly skew: number;
}

const framesPerSkew = 3;

/** Takes an actor that gets on or off from where it was last drawn to its new place. */
export class Handover {
  last: Placing | undefined = undefined;
  /** A shift and a turn, which shrink to nothing between two frames. */
  private gap = identity;
  private start = 0;
  private end = 0;

  /**
   * Adds what is left of the gap to a placing by the record of some frame. Where a carrier is drawn at another moment
   * than its rider the gap is wider, and takes longer to close.
   */
  ease(placing: Placing, frame: number, lastJump: number): Placing {
    const { last = placing } = this;
    const { position, moment } = placing;
    if (last.moment < lastJump && lastJump <= moment) {
      this.end = 0;
    } else if (placing.ride !== last.ride) {
      this.gap = { position: subtract(last.position, position), rotation: apply(last, inverse(placing)).rotation };
      this.start = last.moment;
      this.end = frame + framesPerSkew * Math.max(placing.skew, last.skew);
    }
    this.last = placing;
    if (this.start <= moment && moment < this.end) {
      const left = toward(identity, this.gap, (this.end - moment) / (this.end - this.start));
      this.last = { ...placing, position: add(position, left.position), rotation: apply(left, placing).rotation };
    }
    return this.last;
  }
}
