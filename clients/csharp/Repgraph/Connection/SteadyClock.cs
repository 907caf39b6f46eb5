using System;

namespace Repgraph
{
    /// <summary>
    /// Turns the game's clock into one that starts at zero and never goes back. Times within the client are in milliseconds.
    /// </summary>
    internal sealed class SteadyClock
    {
        /// <summary>A time this little before the last is two readings out of order, and not a step back.</summary>
        private const double Disorder = 100;

        private readonly Func<TimeSpan> source;
        /// <summary>A jump of the clock cannot be told from a stall of the game, and the server is to blame for neither.</summary>
        private readonly double maxStep;
        private double? last;

        public SteadyClock(Func<TimeSpan> source, double timeout) => (this.source, maxStep) = (source, Math.Min(timeout / 4, 1000));

        /// <summary>As last read.</summary>
        public double Now { get; private set; }

        /// <summary>TimeSpan.FromMilliseconds would round to a whole one on Mono.</summary>
        public static TimeSpan Span(double milliseconds) => new((long)(milliseconds * TimeSpan.TicksPerMillisecond));

        public double Read()
        {
            double reading = (double)source().Ticks / TimeSpan.TicksPerMillisecond, step = reading - (last ??= reading);
            if (step > 0) Now += Math.Min(step, maxStep);
            if (step is > 0 or < -Disorder) last = reading;
            return Now;
        }
    }
}
