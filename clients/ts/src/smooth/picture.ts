// What a replica looks like at its drawn moment. A rider is drawn on its carrier as that is drawn.

import { maxCarriers, type Ride } from "../replica/ride.ts";
import type { Height } from "../values/motion.ts";
import type { Struct } from "../values/plain.ts";
import { add, apply, type Transform, toward } from "../values/transform.ts";
import { still } from "./course.ts";
import type { Placing } from "./handover.ts";
import type { Smoother } from "./smoother.ts";
import type { Drawable } from "./track.ts";

interface Scene {
  readonly smoother: Smoother;
  readonly height: Height;
}

/** Returns a replica's state at its drawn moment. A rider's comes in the world's terms. */
export function drawnState(scene: Scene, replica: Drawable): Struct {
  scene.smoother.smooth(replica.definition);
  const { track, actor, definition } = replica;
  const { course } = actor;
  if (!course || !track?.samples.length) return replica.inWorld();
  const { moment } = course;
  const { next, share, guess } = course.at(moment);
  const [from, to] = track.around(moment, next);
  const state = definition.layout.blend(from.state, to.state, share);
  if (replica.parent) return state;
  if (course.handover) definition.transform.write(state, drawnPlace(scene, actor, 0), scene.height);
  else if (guess !== still) definition.transform.shift(state, guess);
  return state;
}

function drawnPlace(scene: Scene, actor: Drawable, depth: number): Placing {
  const { smoother, height } = scene;
  smoother.smooth(actor.definition);
  const { track, course } = actor;
  const { transform } = actor.definition;
  const moment = smoother.momentOf(actor);
  const placeOn = (ride: Ride<Drawable> | undefined, own: Transform): Placing => {
    if (!ride) return { ...own, ride, moment, skew: 0 };
    const carrier = depth < maxCarriers ? ride.find() : undefined;
    const basis = carrier ? drawnPlace(scene, carrier, depth + 1) : { ...ride.boarded, moment, skew: 0 };
    return { ...apply(basis, own), ride, moment, skew: basis.skew + Math.abs(moment - basis.moment) };
  };
  if (!course || !track?.samples.length) return placeOn(undefined, actor.worldTransform());

  const { next, share, guess } = course.at(moment);
  const [from, to] = track.around(moment, next);
  const [start, end] = [transform.read(from.state, height), transform.read(to.state, height)];
  const { position, rotation } = from.ride === to.ride ? toward(start, end, share) : start;
  const own = { position: add(position, transform.inSpace(guess, height)), rotation };

  const { handover, lastJump } = course;
  if (!handover) return placeOn(undefined, own);
  handover.last ??= placeOn(from.ride, own);
  // States in two carriers' terms cannot be blended.
  if (from.ride !== to.ride && share > 0) return handover.ease(placeOn(to.ride, end), to.frame, lastJump);
  return handover.ease(placeOn(from.ride, own), from.frame, lastJump);
}

/** Returns a copy of a state that is in a replica's terms, on its carrier as that is drawn. */
export function toDrawnWorld(scene: Scene, { definition, ride }: Drawable, relative: Struct): Struct {
  const state = definition.layout.shallowCopy(relative);
  const carrier = ride?.find();
  if (ride) definition.transform.rebase(state, carrier ? drawnPlace(scene, carrier, 1) : ride.boarded, scene.height);
  return state;
}
