using System;
using System.Collections.Generic;
using System.Linq;

namespace Repgraph
{
    /// <summary>How a replica's state stands with the server. Its frames are the server's.</summary>
    internal struct Standing
    {
        /// <summary>The last in which the state is known to hold, and that of the last teleport.</summary>
        public long Frame, Teleported;
        /// <summary>Its floats are the server's own.</summary>
        public bool IsExact;
    }

    /// <summary>Has the game make its inputs, and tells it what they were and what came of them.</summary>
    internal sealed class Inputs
    {
        /// <summary>The seconds for which a client keeps the inputs that it has made.</summary>
        public const int Memory = InputClock.MaxLead + 1;
        /// <summary>The seconds for which an input stands in for those that are missing after it.</summary>
        private const double Hold = 0.25;

        /// <summary>The present one.</summary>
        public Session? Session;

        private readonly World world;
        private readonly BitWriter writer = new();
        /// <summary>Replaced and never edited, so that a function may set another.</summary>
        private (CallDefinition Input, Func<Cell[]> Sample)[] samplers = Array.Empty<(CallDefinition, Func<Cell[]>)>();

        public Inputs(World world) => this.world = world;

        public int TickRate => Timeline.Clock.TickRate;

        /// <summary>The server's frame that inputs have come to, or 0.</summary>
        public double Clock => Session?.Uplink.Inputs.Clock.Now is > 0 and double now ? Timeline.Origin + now : 0;

        private Timeline Timeline => world.Smoother.Timeline;

        public void SetSampler(CallDefinition input, Func<Cell[]>? sample)
        {
            samplers = Array.FindAll(samplers, other => other.Input != input);
            if (sample != null) samplers = samplers.Append((input, sample)).ToArray();
        }

        /// <summary>Makes the inputs for each frame that has come due.</summary>
        public void MakeDue()
        {
            if (samplers.Length == 0 || Session is not { Ending: null } session || !Timeline.Started) return;
            InputOutbox outbox = session.Uplink.Inputs;
            var (first, until) = outbox.Clock.Advance(Timeline);
            for (long frame = first; frame <= (long)until && session.Ending == null; frame++)
            {
                outbox.Clock.Now = Math.Max(outbox.Clock.Now, frame - 1);
                foreach (var (input, sample) in samplers) Make(session, input, sample, frame);
            }
            outbox.Clock.Now = until;
            foreach (InputLog log in outbox.Logs.Values) log.ForgetBefore(until - Memory * TickRate);
        }

        /// <summary>An input that the server's build lacks is always missing.</summary>
        private void Make(Session session, CallDefinition input, Func<Cell[]> sample, long frame)
        {
            try
            {
                Cell[] value = sample();
                if (session.Server.CallOf(input) is not { } call) return;
                Dictionary<CallDefinition, InputLog> logs = session.Uplink.Inputs.Logs;
                if (!logs.TryGetValue(input, out InputLog? log)) logs[input] = log = new InputLog(call);
                log.Add(frame, LagReport.Whole(Timeline.Drawn), call.Write(writer, value));
            }
            catch (Exception error)
            {
                world.Reporter.Caught(error);
            }
        }

        /// <summary>Returns the input that counts for one of the server's frames, and whether that is only a stand-in.</summary>
        public (Cell[] Value, bool IsMissing) At(CallDefinition input, long serverFrame)
        {
            long frame = serverFrame - Timeline.Origin;
            MadeInput? newest = Session?.Uplink.Inputs.Logs.GetValueOrDefault(input)?.Newest(frame);
            return newest != null && frame - newest.Frame <= Hold * TickRate
                ? (newest.Value, newest.Frame != frame)
                : (input.Layout.Zero, true);
        }

        /// <summary>Sets a state to what was last received of a replica, and says how that stands.</summary>
        public Standing Confirm(Replica replica, Cell[] state)
        {
            replica.Class.Layout.Copy(replica.Mirror.Received, state);
            if (Session is not { IsWelcomed: true } session || replica.Phase == Phase.Absent) return default;
            Replica actor = replica.Actor;
            long confirmed = replica.IsPlayed ? session.Uplink.Inputs.Confirm(replica, state) : 0;
            return new Standing
            {
                Frame = Timeline.Origin + (confirmed > 0 ? confirmed : actor.StateFrame),
                Teleported = actor.TeleportFrame > 0 ? Timeline.Origin + actor.TeleportFrame : 0,
                IsExact = confirmed > 0,
            };
        }
    }
}
