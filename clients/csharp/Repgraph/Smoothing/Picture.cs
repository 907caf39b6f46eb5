using System;

namespace Repgraph
{
    /// <summary>What a replica looks like at its drawn moment. A rider is drawn on its carrier as that is drawn.</summary>
    internal static class Picture
    {
        /// <summary>Sets a state to a replica's at its drawn moment. A rider's comes in the world's terms.</summary>
        public static Cell[] Draw(Replica replica, Cell[] state)
        {
            replica.World.Smoother.Smooth(replica.Class);
            if (replica.Actor.Course is not { } course || replica.Track is not { Samples: { Count: > 0 } } track)
            {
                return replica.CopyInWorld(state);
            }
            double moment = course.Moment;
            var (next, share, guess) = course.At(moment);
            var (from, to) = track.Around(moment, next);
            replica.Class.Layout.Blend(state, from.State, to.State, share);
            if (replica.Parent != null) return state;
            TransformFields fields = replica.Class.Layout.Transform;
            if (course.Handover != null) fields.Write(state, Place(replica, 0).Transform, replica.World.Height);
            else if (guess.Dot(guess) > 0) fields.SetAxes(state, fields.AxesOf(state) + guess);
            return state;
        }

        /// <summary>Puts a state that is in the terms of an actor's carrier in the world's, on that carrier as it is drawn.</summary>
        public static void ToWorld(Replica actor, Cell[] state)
        {
            if (actor.Ride == null) return;
            Transform basis = PlaceOn(actor.Ride, Transform.Identity, 0, 0).Transform;
            actor.Class.Layout.Transform.Rebase(state, basis, actor.World.Height);
        }

        private static Placing Place(Replica actor, int depth)
        {
            World world = actor.World;
            world.Smoother.Smooth(actor.Class);
            double moment = world.Smoother.MomentOf(actor);
            if (actor.Course is not { } course || actor.Track is not { Samples: { Count: > 0 } } track)
            {
                return PlaceOn(null, actor.WorldTransform(), moment, depth);
            }

            TransformFields fields = actor.Class.Layout.Transform;
            var (next, share, guess) = course.At(moment);
            var (from, to) = track.Around(moment, next);
            Transform start = fields.Read(from.State, world.Height), end = fields.Read(to.State, world.Height);
            Transform between = from.Ride == to.Ride ? start.Toward(end, share) : start;
            var own = new Transform(between.Position + fields.InSpace(guess, world.Height), between.Rotation);

            if (course.Handover is not { } handover) return PlaceOn(null, own, moment, depth);
            // States in two carriers' terms cannot be blended.
            bool boards = from.Ride != to.Ride && share > 0;
            if (boards) handover.Last ??= PlaceOn(from.Ride, own, moment, depth);
            Placing placing = boards ? PlaceOn(to.Ride, end, moment, depth) : PlaceOn(from.Ride, own, moment, depth);
            return handover.Ease(placing, boards ? to.Frame : from.Frame, course.LastJump);
        }

        private static Placing PlaceOn(Ride? ride, Transform own, double moment, int depth)
        {
            if (ride == null) return new Placing { Transform = own, Moment = moment };
            Replica? carrier = depth < Ride.MaxCarriers ? ride.Find() : null;
            Placing basis = carrier != null ? Place(carrier, depth + 1) : new Placing { Transform = ride.Boarded, Moment = moment };
            double skew = basis.Skew + Math.Abs(moment - basis.Moment);
            return new Placing { Transform = basis.Transform.Apply(own), Ride = ride, Moment = moment, Skew = skew };
        }
    }
}
