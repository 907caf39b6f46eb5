using System;

namespace Repgraph
{
    /// <summary>The game's time at a server frame, and its frames a second from then on.</summary>
    internal sealed class Epoch
    {
        public readonly double Frame, Time;
        public readonly int TickRate;

        public Epoch(long frame, double time, int tickRate) => (Frame, Time, TickRate) = (frame, time, tickRate);
    }

    /// <summary>
    /// The time that a client draws on one connection: a delay behind the frame that is arriving. Times are in
    /// milliseconds, and frames count from the start of the connection.
    /// </summary>
    internal sealed class Timeline
    {
        /// <summary>
        /// A server that is silent for longer has stalled. To wait is better than to run on, and then wait for it to catch up.
        /// </summary>
        private const double LongestSilence = 600;
        private const double DelaySlope = 0.05, JitterMargin = 3, HeavyLoss = 0.1;

        public readonly FrameClock Clock = new();
        public readonly LossLog Losses = new();
        /// <summary>Zero if the delay adapts.</summary>
        public readonly double FixedDelay;

        /// <summary>The present one, and that before the last change of tick rate.</summary>
        private Epoch? epoch, earlier;
        private double delay, advancedAt;
        private long newestPayload, observed;

        public Timeline(double fixedDelay) => FixedDelay = fixedDelay;

        public bool Started { get; private set; }
        public double Drawn { get; private set; }

        /// <summary>The server's frame before the connection's first.</summary>
        public long Origin { get; private set; }

        /// <summary>The newest frame heard from.</summary>
        public long Newest { get; private set; }

        public long ServerFrame => epoch != null && Newest > 0 ? Origin + Newest : 0;

        public double ServerTime => Started ? TimeAt(Clock.Frame) + Losses.RoundTrip / 2 : 0;

        /// <summary>Takes a tick rate. The frames before it began keep their times.</summary>
        public void SetEpoch(long origin, Epoch next)
        {
            double drawnFrame = FrameAt(Drawn);
            if (next.TickRate != epoch?.TickRate) earlier = epoch;
            (Origin, epoch, Clock.TickRate) = (origin, next, next.TickRate);
            // The news may come after its frame has been drawn.
            if (Started) Drawn = Math.Max(Drawn, TimeAt(drawnFrame));
        }

        /// <summary>Comes before a frame's packets.</summary>
        public void BeginFrame(double now)
        {
            Clock.Advance(now);
            Advance();
        }

        /// <summary>Takes a packet. For one with no frame it estimates that, since the server sends it at least twice a second.</summary>
        public void NotePacket(long number, long frame, int records)
        {
            (Newest, newestPayload) = (Math.Max(Newest, frame), Math.Max(newestPayload, frame));
            Losses.Add(number, frame > 0 ? frame : Math.Min(Clock.Frame, Newest + Clock.TickRate / 2.0), records);
        }

        /// <summary>A snapshot may have been long on its way, so it can start the clock but not correct it.</summary>
        public void NoteSnapshot(long frame) => Newest = Math.Max(Newest, frame);

        /// <summary>Comes after a frame's packets.</summary>
        public void EndFrame(double roundTrip)
        {
            if (!Clock.Started && Newest > 0) Clock.Observe(Newest);
            else if (newestPayload != observed) Clock.Observe(newestPayload);
            observed = newestPayload;
            Losses.RoundTrip = roundTrip;
            Advance();
        }

        /// <summary>Moves the drawn time on to the clock's, and never back.</summary>
        private void Advance()
        {
            if (epoch == null || !Clock.Started) return;
            double arriving = TimeAt(Clock.Frame), needed = NeededDelay();
            if (Started) delay += FrameClock.Limit(needed - delay, DelaySlope * (Clock.Time - advancedAt));
            else (Started, delay, Drawn) = (true, needed, arriving - needed);
            Drawn = Math.Max(Drawn, Math.Min(arriving - delay, TimeAt(Newest) + LongestSilence));
            advancedAt = Clock.Time;
        }

        /// <summary>
        /// It is enough for an actor that is sent in every frame: the wait for the next, for lost ones and for a late one.
        /// </summary>
        private double NeededDelay()
        {
            double frames = Losses.Rate > HeavyLoss ? 3 : 2;
            return FixedDelay > 0 ? FixedDelay : 1000 * (frames / Clock.TickRate + JitterMargin * Clock.Jitter);
        }

        /// <summary>Returns the game's time in a frame, or between two.</summary>
        public double TimeAt(double frame)
        {
            if (epoch == null) return 0;
            Epoch then = Origin + frame < epoch.Frame ? earlier ?? epoch : epoch;
            return then.Time + 1000 * (Origin + frame - then.Frame) / then.TickRate;
        }

        /// <summary>Undoes <see cref="TimeAt"/>.</summary>
        public double FrameAt(double time)
        {
            const double Slack = 1e-6; // a frame's own time, once rounded, is not before it
            if (epoch == null) return Slack;
            Epoch then = time < epoch.Time ? earlier ?? epoch : epoch;
            return then.Frame - Origin + (time - then.Time) * then.TickRate / 1000 + Slack;
        }
    }
}
