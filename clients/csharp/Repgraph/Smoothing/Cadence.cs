using System;
using System.Collections.Generic;

namespace Repgraph
{
    /// <summary>Learns how often an actor comes while it moves. Gaps are in frames.</summary>
    internal sealed class Cadence
    {
        private const double Irregularity = 1.5;
        private const double WidestMargin = 100; // milliseconds
        private const int GapsKept = 5;

        public double LastMove;

        /// <summary>The latest last, and the same in rising order.</summary>
        private readonly List<double> gaps = new(GapsKept), sorted = new(GapsKept);

        public Cadence(double frame) => LastMove = frame;

        /// <summary>The common gap.</summary>
        public double Usual { get; private set; } = 1;

        /// <summary>The longest gap that is not put down to a loss or a rest.</summary>
        public double Longest { get; private set; } = 1;

        /// <summary>By how much an update may miss its turn, as it does under a budget.</summary>
        public double Spread { get; private set; }

        /// <summary>
        /// Takes the frame of a record that moved the actor. A gap of over a second is a rest, and any one gap may be a loss
        /// or a pause, unless it is known to be the server's pace.
        /// </summary>
        public void NoteMove(double frame, int tickRate, bool paced)
        {
            double gap = frame - LastMove;
            LastMove = frame;
            if (gap <= 0 || gap > (paced ? 2 : 1) * tickRate) return;
            if (gaps.Count == GapsKept && gap == sorted[0] && gap == sorted[^1]) return; // it is as regular as ever
            if (paced && gap > Irregularity * Usual)
            {
                gaps.Clear();
                sorted.Clear();
                Remember(gap);
            }
            Remember(gap);
            (Usual, Spread) = (sorted[(sorted.Count - 1) / 2], 0);
            foreach (double known in sorted)
            {
                if (known <= Irregularity * Usual) (Longest, Spread) = (known, Math.Max(Spread, 2 * Math.Abs(known - Usual)));
            }
        }

        private void Remember(double gap)
        {
            if (gaps.Count == GapsKept)
            {
                sorted.Remove(gaps[0]);
                gaps.RemoveAt(0);
            }
            gaps.Add(gap);
            int place = 0;
            while (place < sorted.Count && sorted[place] < gap) place++;
            sorted.Insert(place, gap);
        }

        /// <summary>
        /// Returns by how many milliseconds more than others the actor must be drawn in the past. That is the wait for its
        /// next update, and a margin for one that is lost or comes later than before.
        /// </summary>
        public double Lag(int tickRate)
        {
            double frameTime = 1000.0 / tickRate, wait = (Longest - 1) * frameTime;
            return wait + Math.Min(wait, Math.Max(WidestMargin - frameTime, 0));
        }

        /// <summary>
        /// Returns for how many frames it may be extrapolated: two of its gaps, but from a quarter to a half of a second.
        /// </summary>
        public double Reach(int tickRate) => Math.Clamp(2 * Usual, tickRate / 4.0, tickRate / 2.0);
    }
}
