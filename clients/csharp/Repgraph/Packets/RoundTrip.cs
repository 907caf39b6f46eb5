using System;

namespace Repgraph
{
    /// <summary>Estimates the round trip, in milliseconds, by moving averages.</summary>
    internal sealed class RoundTrip
    {
        private const double FirstPatience = 1500, MaxPatience = 8000;
        /// <summary>Allows for the server's next frame, and for its repeat of an ack.</summary>
        private const double AckDelay = 150;

        public double Mean { get; private set; }
        public double Deviation { get; private set; }

        /// <summary>How long a packet may wait for its ack.</summary>
        public double Patience { get; private set; } = FirstPatience;

        public void Sample(double time)
        {
            if (Mean == 0) (Mean, Deviation) = (time, time / 8);
            double miss = time - Mean;
            Mean += miss / 8;
            Deviation += (Math.Abs(miss) - Deviation) / 4;
            Patience = Math.Min(Mean + 4 * Deviation + AckDelay, MaxPatience);
        }

        /// <summary>Is as patient with a new path as it was with the first.</summary>
        public void ChangePath() => Patience = FirstPatience;

        public void BackOff() => Patience = Math.Min(2 * Patience, MaxPatience);
    }
}
