using System;
using System.Collections.Generic;
using System.Threading.Tasks;

namespace Repgraph.Tests
{
    /// <summary>A link on which the test plays the server.</summary>
    internal sealed class FakeLink : ILink
    {
        public readonly PacketQueue Arriving = new(1 << 16), Sent = new(1024);
        public Reason? Ending, ClosedFor;

        public string Transport => "fake";

        public Reason? Ended => Arriving.Count == 0 ? Ending : null;

        public bool TryReceive(Span<byte> buffer, out int size) => Arriving.TryTake(buffer, out size);

        public void Send(ReadOnlySpan<byte> packet)
        {
            Want.True(ClosedFor == null && packet.Length <= Packet.MaxSize, "a packet fits, and its link is open");
            Sent.Add(packet);
        }

        public Task CloseAsync(Reason reason)
        {
            Want.True(ClosedFor == null, "a link is closed only once");
            ClosedFor = reason;
            return Task.CompletedTask;
        }

        public List<byte[]> TakeSent()
        {
            var packets = new List<byte[]>();
            for (; Sent.Count > 0; Sent.Drop()) packets.Add(Sent.Oldest.ToArray());
            return packets;
        }
    }

    /// <summary>A clock that the test moves, and a log that it reads.</summary>
    internal sealed class Bench
    {
        public readonly List<string> Logged = new();
        /// <summary>In milliseconds.</summary>
        public double Now;

        public ClientOptions Options() =>
            new() { Clock = () => new TimeSpan((long)Math.Round(Now * TimeSpan.TicksPerMillisecond)), Log = Logged.Add };
    }
}
