using System;

namespace Repgraph
{
    /// <summary>The timing of an actor's recent records. Its subobjects share it, so all of the actor is drawn at one moment.</summary>
    internal sealed class Course
    {
        /// <summary>Bounds an actor's buffers whatever a server sends. It is over 2 s at any tick rate.</summary>
        public const int MaxLegs = 2048;
        /// <summary>The share of its speed that an actor must keep, or be taken to be stopping.</summary>
        private const double Steadiness = 0.7;

        /// <summary>The way from one record to the next.</summary>
        private struct Leg
        {
            public double Start, End;
            /// <summary>It is a teleport, so the actor waits until the end.</summary>
            public bool Jump;
            /// <summary>The actor was at rest, and so moved only toward the end.</summary>
            public bool SetsOff;
            /// <summary>A record that was due on the way may have been lost.</summary>
            public bool AfterLoss;
            /// <summary>What extrapolation had added to the position at the start.</summary>
            public Vec Guess;
        }

        /// <summary>Set once it has ridden.</summary>
        public Handover? Handover;

        private readonly Timeline timeline;
        private readonly Cadence cadence;
        /// <summary>Never empty.</summary>
        private readonly Ring<Leg> legs = new();
        /// <summary>As last received, and for each frame.</summary>
        private Vec position, velocity;
        /// <summary>The last speed over the one before, or zero if either is.</summary>
        private double speedup;
        /// <summary>How many frames the position is extrapolated by, and the moment at which that was worked out.</summary>
        private double ahead, aheadAt;

        public Course(Timeline timeline, double frame)
        {
            (this.timeline, cadence) = (timeline, new Cadence(frame));
            Restart(frame);
        }

        public Lag Lag { get; private set; }

        /// <summary>The frame of its last teleport.</summary>
        public double LastJump { get; private set; }

        /// <summary>The frame of its last record.</summary>
        public double End => legs.Last.End;

        public double DrawnTime => Lag.Moment(timeline.Drawn);

        /// <summary>The frame at which the actor is drawn.</summary>
        public double Moment => timeline.FrameAt(DrawnTime);

        /// <summary>Forgets where the actor has been, but not how it is paced.</summary>
        public void Restart(double frame)
        {
            legs.Clear();
            legs.Add() = new Leg { Start = frame, End = frame, Jump = true };
            (cadence.LastMove, ahead, Handover) = (frame, 0, null);
        }

        /// <summary>Adds the leg that ends with a record. If that is late, it starts from where the actor is drawn.</summary>
        public void ExtendTo(double frame)
        {
            double previous = End, moment = Moment;
            if (frame <= previous) return;
            var next = new Leg { Start = Math.Min(Math.Max(previous, moment), frame), End = frame, Guess = Extrapolate(moment) };
            next.AfterLoss = timeline.Losses.MayHaveLost(previous + cadence.Usual, cadence.Spread);
            next.SetsOff = frame - previous > 2 * cadence.Longest && !next.AfterLoss;
            while (legs.Count > 0 && (legs[0].End <= moment || legs.Count >= MaxLegs)) legs.RemoveFirst();
            legs.Add() = next;
            ahead = 0;
        }

        /// <summary>Has the actor jump to its state in a frame.</summary>
        public void JumpTo(double frame)
        {
            ExtendTo(frame);
            legs.Last.Jump = true;
            LastJump = End;
        }

        /// <summary>Takes that of the last record, and how many frames it came after the one before.</summary>
        public void NotePosition(Vec next, double frames)
        {
            double before = velocity.Length;
            velocity = frames > 0 ? (next - position) * (1 / frames) : default;
            speedup = before > 0 ? velocity.Length / before : 0;
            position = next;
        }

        /// <summary>Is for a position that is in other terms than the one before.</summary>
        public void ForgetVelocity() => (velocity, speedup) = (default, 0);

        /// <summary>Is for a record that changed something that is blended. An actor that kept its speed did not rest before.</summary>
        public void NoteMove()
        {
            bool steady = speedup is > Steadiness and < 1 / Steadiness;
            legs.Last.SetsOff &= !steady;
            cadence.NoteMove(End, timeline.Clock.TickRate, paced: steady && !legs.Last.AfterLoss);
        }

        /// <summary>Aims at the lag that the actor's cadence calls for, and returns whether that is news.</summary>
        public bool AdaptLag()
        {
            const double Rounding = 1e-3;
            double drawn = DrawnTime, from = timeline.Drawn - drawn, to = cadence.Lag(timeline.Clock.TickRate);
            if (to == Lag.To && from + Rounding >= to) return false;
            Lag = new Lag(timeline.Drawn, from, to, Math.Max(timeline.TimeAt(End) - drawn, 0));
            return true;
        }

        /// <summary>
        /// Returns the frame of the record that the actor is on its way to, or 0; how far it has come; and what to add to its position.
        /// </summary>
        public (double Next, double Share, Vec Guess) At(double moment)
        {
            for (int i = 0; i < legs.Count; i++)
            {
                ref Leg leg = ref legs[i];
                if (leg.End <= moment) continue;
                double start = leg.SetsOff ? Math.Max(leg.Start, leg.End - cadence.Longest) : leg.Start;
                double share = moment > start && !leg.Jump ? (moment - start) / (leg.End - start) : 0;
                return (leg.End, share, leg.Guess * (1 - share));
            }
            return (0, 0, Extrapolate(moment));
        }

        /// <summary>
        /// Returns how far the actor has probably gone since its last record. It goes on briefly while its updates seem to be
        /// lost, and comes back if it turns out to have stopped.
        /// </summary>
        private Vec Extrapolate(double moment)
        {
            if (moment <= End || legs.Last.Jump || speedup <= Steadiness) return default;
            double step = Math.Max(moment - Math.Max(aheadAt, End), 0);
            ahead = Math.Clamp(
                ahead + (timeline.Losses.HidesUpdates(End, cadence) ? step : -step), 0, cadence.Reach(timeline.Clock.TickRate));
            aheadAt = moment;
            return velocity * ahead;
        }
    }
}
