using System;
using System.Diagnostics;
using System.Security.Cryptography;

namespace Repgraph
{
    /// <summary>Sets up a <see cref="Client"/>. The defaults suit most games.</summary>
    public sealed class ClientOptions
    {
        /// <summary>
        /// Fixes how far behind the arriving state Smooth shows all actors. Zero has that adapt, to the link and to each actor.
        /// </summary>
        public TimeSpan InterpolationDelay { get; set; }

        /// <summary>How long the server may be silent.</summary>
        public TimeSpan Timeout { get; set; } = TimeSpan.FromSeconds(10);

        /// <summary>How long one Update may spend on packets, handlers included. The rest wait for the next. Zero sets no limit.</summary>
        public TimeSpan TimeLimit { get; set; }

        /// <summary>How many actors and subobjects to hold. The client leaves a server that sends more, with the reason Overflow.</summary>
        public int MaxReplicas { get; set; } = 1 << Header.MaxChannelBits;

        /// <summary>The clock, which may step either way. The default is a stopwatch.</summary>
        public Func<TimeSpan> Clock { get; set; } = StartStopwatch();

        /// <summary>
        /// Says how long Connect waits before it dials again, or returns null to stop. It is given the number of ends and failed dials
        /// since the client was last connected, from 1. While the client is away, a wait is cut short so that the grace does not pass unused.
        /// </summary>
        public Func<Reason, int, TimeSpan?> Retry { get; set; } = Backoff;

        /// <summary>Takes warnings, and the faults that have no handler: at most 20 of each in 10 s.</summary>
    #if UNITY_5_3_OR_NEWER
        public Action<string> Log { get; set; } = UnityEngine.Debug.LogWarning;
    #else
        public Action<string> Log { get; set; } = Console.Error.WriteLine;
    #endif

        /// <summary>
        /// The default for Retry. It waits a random time that doubles from 0.25 s to 8 s, unless another try could only end the same
        /// way.
        /// </summary>
        public static TimeSpan? Backoff(Reason reason, int failures)
        {
            if (reason.Code is ReasonCode.Left or ReasonCode.Kicked or ReasonCode.Refused or ReasonCode.Incompatible or ReasonCode.Flooding)
            {
                return null;
            }
            double longest = Math.Min(Redialer.ShortestWait * Math.Pow(2, failures - 1), 8000);
            return SteadyClock.Span(longest * RandomNumberGenerator.GetInt32(500, 1000) / 1000);
        }

        private static Func<TimeSpan> StartStopwatch()
        {
            var stopwatch = Stopwatch.StartNew();
            return () => stopwatch.Elapsed;
        }

        /// <summary>Returns a copy that the game cannot change, or throws.</summary>
        internal ClientOptions Checked()
        {
            if (Timeout > TimeSpan.Zero && MaxReplicas > 0 && TimeLimit >= TimeSpan.Zero && InterpolationDelay >= TimeSpan.Zero)
            {
                return (ClientOptions)MemberwiseClone();
            }
            throw new ArgumentException("Timeout and MaxReplicas must be above zero, and TimeLimit and InterpolationDelay not below");
        }
    }

    /// <summary>The counts of a client's present connection, or its last.</summary>
    public struct ClientStats
    {
        /// <summary>The smoothed round trip, and its mean deviation.</summary>
        public TimeSpan RoundTrip, Jitter;
        /// <summary>What has been sent and received, without the transport's own headers.</summary>
        public long PacketsSent, BytesSent, PacketsReceived, BytesReceived;
        /// <summary>The packets with reliable commands that had to be sent again.</summary>
        public long PacketsLost;
        /// <summary>The packets that were dropped, for one of these reasons.</summary>
        public long Duplicates, Malformed;
        /// <summary>The bytes of reliable commands that are not yet acked.</summary>
        public long QueuedBytes;
        /// <summary>The packets that wait to be applied.</summary>
        public int QueuedPackets;
        /// <summary>The actors and subobjects that have entered and not left.</summary>
        public int Replicas;
    }
}
