using System;
using System.Runtime.ExceptionServices;

namespace Repgraph
{
    /// <summary>Makes sure that a fault or a warning is seen: by the game's listeners or, if it has none, in its log.</summary>
    internal sealed class Reporter
    {
        private const int LinesInPeriod = 20;
        private const double Period = 10_000;

        public readonly Listeners Listeners = new();

        private readonly SteadyClock clock;
        private readonly Action<string> log;
        /// <summary>Each has its own limit, so that a server's noise hides no fault.</summary>
        private (double PeriodEnd, int Lines) faults, warnings;
        private bool isReporting;
        /// <summary>The first exception that the game's caller has yet to get.</summary>
        private ExceptionDispatchInfo? uncaught;

        public Reporter(SteadyClock clock, Action<string> log) => (this.clock, this.log) = (clock, log);

        private bool IsHeard => Listeners.Any && !isReporting;

        public void Report(Fault fault)
        {
            if (!IsHeard)
            {
                Write(ref faults, fault.ToString());
                return;
            }
            isReporting = true;
            Listeners.Emit(new Note { Fault = fault }, this);
            isReporting = false;
        }

        /// <summary>Is for something that went wrong beyond the client, and that it has got over.</summary>
        public void Warn(string text) => Write(ref warnings, text);

        /// <summary>Takes what the game's code threw. With no listener for faults, the first is kept for <see cref="Rethrow"/>.</summary>
        public void Caught(Exception error)
        {
            if (IsHeard || uncaught != null) Report(new Fault($"a callback threw: {error.Message}", cause: error));
            else uncaught = ExceptionDispatchInfo.Capture(error);
        }

        public void Rethrow()
        {
            ExceptionDispatchInfo? error = uncaught;
            uncaught = null;
            error?.Throw();
        }

        private void Write(ref (double PeriodEnd, int Lines) limit, string line)
        {
            if (clock.Now >= limit.PeriodEnd) limit = (clock.Now + Period, 0);
            if (++limit.Lines <= LinesInPeriod) log("repgraph: " + line);
        }
    }
}
