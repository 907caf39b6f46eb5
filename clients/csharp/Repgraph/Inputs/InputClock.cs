using System;

namespace Repgraph
{
    /// <summary>
    /// Says which frame a client is making inputs for. It runs ahead of the frame that is arriving by a lead, which glides
    /// towards the one that the server asks for. Its constants are in seconds.
    /// </summary>
    internal sealed class InputClock
    {
        /// <summary>The furthest that inputs run ahead of the frame that is arriving.</summary>
        public const int MaxLead = 3;
        /// <summary>Is added to the round trip until the server steers, and stands for one that has not been measured.</summary>
        private const double FirstMargin = 0.2;
        /// <summary>A lead that is too short loses inputs, and one that is too long only delays them.</summary>
        private const double LengthenTime = 0.5, ShortenTime = 2;
        /// <summary>How long the clock runs on with no word from the server.</summary>
        private const double MaxSilence = 0.5;

        /// <summary>It never goes back.</summary>
        public double Now;
        public Steering Steering = new() { Repeat = true };
        /// <summary>The frame of the receipt that last steered it.</summary>
        public long SteeredIn;

        private double lead;

        public double Arriving { get; private set; }

        /// <summary>Inputs are due for the frames from First to Until, and the caller moves Now along as it makes them.</summary>
        public (long First, double Until) Advance(Timeline timeline)
        {
            double arriving = timeline.Clock.Frame, rate = timeline.Clock.TickRate, roundTrip = timeline.Losses.RoundTrip / 1000;
            if (SteeredIn == 0) Steering.Lead = ((roundTrip > 0 ? roundTrip : FirstMargin) + FirstMargin) * rate;
            Steering.Lead = Math.Min(Steering.Lead, MaxLead * rate);
            Steering.Trip = Math.Min(Steering.Trip, Steering.Lead);
            Glide(Math.Max(arriving - Arriving, 0), rate);
            Arriving = arriving;
            double until = Math.Max(Now, Math.Min(arriving, timeline.Newest + MaxSilence * rate + 2) + lead);
            if (Now == 0) return ((long)until, until);
            // After a hitch, it skips those that would come too late.
            double timely = Math.Min(Math.Ceiling(arriving + Steering.Trip), until);
            return (Math.Max((long)Now + 1, (long)timely), until);
        }

        /// <summary>Moves the lead over some frames, by no more than a tenth of them.</summary>
        private void Glide(double elapsed, double rate)
        {
            double miss = Steering.Lead - lead;
            bool everyInputIsLate = lead < Steering.Trip;
            double pace = Math.Min(Math.Abs(miss) / ((miss > 0 ? LengthenTime : ShortenTime) * rate), 0.1);
            lead = Now == 0 || everyInputIsLate ? Steering.Lead : lead + FrameClock.Limit(miss, elapsed * pace);
        }

        /// <summary>The first frame whose input might still come in time, if it left now.</summary>
        public double FirstTimely => Arriving + Steering.Trip - 1;
    }
}
