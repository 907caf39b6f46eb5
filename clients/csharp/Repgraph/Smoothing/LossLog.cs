using System;
using System.Collections.Generic;

namespace Repgraph
{
    /// <summary>
    /// Knows in which recent frames packets went missing. A server sends nothing of an actor that stands still. So where an
    /// update fails to come, only the numbers of the packets around it tell whether it was lost or the actor stopped.
    /// </summary>
    internal sealed class LossLog
    {
        private const double Gain = 1.0 / 128;
        private const int MostCounted = 4, GapsKept = 16, MostTurns = 64;

        /// <summary>In milliseconds.</summary>
        public double RoundTrip;

        private readonly List<(double First, double Last)> gaps = new(GapsKept);
        private long newest;
        /// <summary>The newest packet had several records, so the server's silence would be a surprise.</summary>
        private bool busy;

        /// <summary>The frame of the newest packet.</summary>
        public double Heard { get; private set; }

        /// <summary>The share of packets that are lost.</summary>
        public double Rate { get; private set; }

        /// <summary>Whether any of the last few hundred packets was lost, or the server is far enough away for that to be likely.</summary>
        private bool ExpectsLoss => Rate > 0.001 || RoundTrip > 80;

        public void Restart()
        {
            gaps.Clear();
            (newest, busy, Rate) = (0, false, 0);
        }

        /// <summary>Takes a packet of some frame.</summary>
        public void Add(long number, double frame, int records)
        {
            if (number <= newest) return;
            double last = Math.Max(frame, Heard);
            long missing = number - newest - 1;
            if (missing > 0 && gaps.Count == GapsKept) gaps.RemoveAt(0);
            if (missing > 0) gaps.Add((Heard, last));
            Rate += Gain * (Math.Min(missing, MostCounted) - Rate);
            (newest, Heard, busy) = (number, last, records > 1);
        }

        /// <summary>Whether a packet within so many frames of one may be among the missing.</summary>
        public bool MayHaveLost(double frame, double spread)
        {
            for (int i = gaps.Count - 1; i >= 0 && frame - spread <= gaps[i].Last; i--)
            {
                if (gaps[i].First <= frame + spread) return true;
            }
            return false;
        }

        /// <summary>
        /// Whether an actor that last came in some frame may well have moved on unheard: each of its turns since then was
        /// lost, or the server is strangely silent.
        /// </summary>
        public bool HidesUpdates(double last, Cadence cadence)
        {
            double usual = cadence.Usual;
            if (last + usual > Heard) return busy || (usual > 1 && ExpectsLoss);
            if (Heard > last + MostTurns * usual) return false; // what was lost would have been sent again
            for (int turn = 1; turn <= MostTurns && last + turn * usual + cadence.Spread <= Heard; turn++)
            {
                if (!MayHaveLost(last + turn * usual, cadence.Spread)) return false;
            }
            return true;
        }
    }
}
