using System;
using System.Threading;
using System.Threading.Tasks;

namespace Repgraph
{
    /// <summary>Dials for a client, and dials again when its link is lost. It is stepped in Update, and has no thread.</summary>
    internal sealed class Redialer
    {
        public const double ShortestWait = 250;

        private readonly Func<CancellationToken, Task<ILink>> dial;
        private readonly Func<Reason, int, TimeSpan?> retry;
        private readonly World world;
        private readonly CancellationTokenSource stopped = new();
        private Task<ILink>? pending;
        /// <summary>The client has taken the last link, and has not been seen to lose it.</summary>
        private bool hasLink;
        private int failures;
        private double dialAt;

        public Redialer(Func<CancellationToken, Task<ILink>> dial, Func<Reason, int, TimeSpan?> retry, World world) =>
            (this.dial, this.retry, this.world) = (dial, retry, world);

        /// <summary>Set once it will dial no more.</summary>
        public Reason? Verdict { get; private set; }

        /// <summary>Returns a link, if one has just opened.</summary>
        public ILink? Step(Session? session, Session? lastSession)
        {
            if (hasLink && session?.Uplink.Link != null)
            {
                if (session.IsWelcomed && !session.Resumption.IsAway) failures = 0;
                return null;
            }
            if (hasLink) Fail(session?.Resumption.LastDrop ?? lastSession!.Ending!, session);
            hasLink = false;
            if (Verdict != null || world.Clock.Now < dialAt) return null;
            try
            {
                Task<ILink> dialing = pending ??= dial(stopped.Token);
                if (stopped.IsCancellationRequested) Stop(); // the function has closed the client
                if (pending?.IsCompleted != true) return null;
                pending = null;
                ILink link = dialing.GetAwaiter().GetResult();
                hasLink = true;
                return link;
            }
            catch (Exception error)
            {
                Fail(Reason.For(error), session);
                if (Verdict == null) world.Reporter.Warn($"a dial failed: {error.Message}");
                return null;
            }
        }

        private void Fail(Reason reason, Session? session)
        {
            TimeSpan? wait = null;
            try
            {
                wait = retry(reason, ++failures);
            }
            catch (Exception error)
            {
                world.Reporter.Caught(error);
            }
            double longest = session == null ? double.PositiveInfinity : Math.Max(session.Resumption.GraceLeft / 2, ShortestWait);
            if (wait == null) Verdict = reason;
            else dialAt = world.Clock.Now + Math.Min(wait.Value.TotalMilliseconds, longest);
        }

        /// <summary>Gives up the dial that is under way, and closes its link if it opens all the same.</summary>
        public void Stop()
        {
            stopped.Cancel();
            pending?.ContinueWith(Discard, TaskContinuationOptions.ExecuteSynchronously);
            pending = null;
        }

        /// <summary>To read a task's exception keeps the runtime from reporting it.</summary>
        private static void Discard(Task<ILink> dialed)
        {
            if (dialed.Exception == null && !dialed.IsCanceled) dialed.Result.CloseAsync(new Reason(ReasonCode.Left));
        }
    }
}
