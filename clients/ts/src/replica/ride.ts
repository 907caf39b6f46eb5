// Each actor's state arrives by itself, so a client may have a rider without its carrier, or two actors that each
// ride on the other. A ride always has some basis to offer meanwhile.

import { apply, identity, type Transform } from "../values/transform.ts";

export const maxCarriers = 32;

/** What a ride needs of an actor. */
export interface Carrier {
  readonly phase: string;
  readonly ride: Ride | undefined;
  /** Its own, which is relative if it rides. */
  transform(): Transform;
}

/** One actor's stay on one carrier. */
export class Ride<Actor extends Carrier = Carrier> {
  /** As last found, even if it has left since. */
  private carrier: Actor | undefined = undefined;

  constructor(
    readonly id: number,
    /** The basis that leaves the rider where it was just before it got on. */
    readonly boarded: Transform,
    private readonly actors: ReadonlyMap<number, Actor>,
  ) {
    this.find();
  }

  /** Returns the carrier as the client has it, or last had it. */
  find(): Actor | undefined {
    const carrier = this.actors.get(this.id);
    if (carrier && carrier.phase !== "absent") this.carrier = carrier;
    return this.carrier;
  }

  /** Returns where the carrier is in the world. */
  basis(): Transform {
    let basis = identity;
    let next: Ride = this;
    for (let depth = 0; depth < maxCarriers; depth++) {
      const carrier = next.find();
      if (!carrier) return apply(next.boarded, basis);
      basis = apply(carrier.transform(), basis);
      if (!carrier.ride) return basis;
      next = carrier.ride;
    }
    return this.boarded;
  }
}
