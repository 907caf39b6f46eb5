using System;

namespace Repgraph
{
    /// <summary>
    /// How far behind its drawn time a client draws an actor that it is seldom sent. A server that rewinds is told it, so
    /// the two agree. Times are in milliseconds, and the default is no lag.
    /// </summary>
    internal readonly struct Lag
    {
        /// <summary>How much slower or faster an actor is drawn while its lag glides.</summary>
        private const double Slope = 0.15;

        /// <summary>Start is the drawn time at which the lag is From. It then glides until it is To.</summary>
        public readonly double Start, From, To;
        /// <summary>How much of the actor's motion is in hand at Start. A lag that grows keeps the actor waiting at its end.</summary>
        public readonly double Slack;

        public Lag(double start, double from, double to, double slack) => (Start, From, To, Slack) = (start, from, to, slack);

        public bool IsNone => Start == 0 && From == 0 && To == 0;

        /// <summary>Returns the time at which the actor is drawn, given the client's drawn time.</summary>
        public double Moment(double drawn)
        {
            double change = Slope * Math.Max(drawn - Start, 0);
            if (To <= From) return drawn - Math.Max(From - change, To);
            return Math.Max(Math.Min(drawn - From - change, Start - From + Slack), drawn - To);
        }

        /// <summary>Returns the same lag, as from a later drawn time.</summary>
        public Lag Since(double drawn)
        {
            double moment = Moment(drawn);
            return new Lag(drawn, drawn - moment, To, Math.Max(Start - From + Slack - moment, 0));
        }
    }
}
