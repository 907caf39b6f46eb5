using System;

namespace Repgraph
{
    /// <summary>Where an actor is drawn in the world.</summary>
    internal struct Placing
    {
        public Transform Transform;
        /// <summary>The ride in whose terms its state is.</summary>
        public Ride? Ride;
        public double Moment;
        /// <summary>The sum of the frames between each rider's moment and its carrier's.</summary>
        public double Skew;
    }

    /// <summary>Takes an actor that gets on or off from where it was last drawn to its new place.</summary>
    internal sealed class Handover
    {
        private const int FramesPerSkew = 3;

        public Placing? Last;

        /// <summary>A shift and a turn, which shrink to nothing between two frames.</summary>
        private Transform gap = Transform.Identity;
        private double start, end;

        /// <summary>
        /// Adds what is left of the gap to a placing by the record of some frame. Where a carrier is drawn at another moment
        /// than its rider the gap is wider, and takes longer to close.
        /// </summary>
        public Placing Ease(Placing placing, double frame, double lastJump)
        {
            Placing last = Last ?? placing;
            Transform now = placing.Transform;
            if (last.Moment < lastJump && lastJump <= placing.Moment)
            {
                end = 0;
            }
            else if (placing.Ride != last.Ride)
            {
                gap = new Transform(last.Transform.Position - now.Position, last.Transform.Rotation * now.Rotation.Conjugate);
                (start, end) = (last.Moment, frame + FramesPerSkew * Math.Max(placing.Skew, last.Skew));
            }
            if (start <= placing.Moment && placing.Moment < end)
            {
                Transform left = Transform.Identity.Toward(gap, (end - placing.Moment) / (end - start));
                placing.Transform = new Transform(now.Position + left.Position, left.Rotation * now.Rotation);
            }
            Last = placing;
            return placing;
        }
    }
}
