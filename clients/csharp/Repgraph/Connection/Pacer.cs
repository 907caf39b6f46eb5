using System;

namespace Repgraph
{
    /// <summary>A leaky bucket. With a rate of zero, everything fits.</summary>
    internal sealed class Bucket
    {
        private readonly double perSecond, size;
        private double level, measuredAt;

        public Bucket(double perSecond, double size) => (this.perSecond, this.size) = (perSecond, size);

        public bool Fits(int amount, double now) => perSecond == 0 || LevelAt(now) + amount <= size;

        public void Add(int amount, double now) => (level, measuredAt) = (LevelAt(now) + amount, now);

        private double LevelAt(double now) => Math.Max(level - (now - measuredAt) * perSecond / 1000, 0);
    }

    /// <summary>What a client keeps within, so that it is never dropped for flooding.</summary>
    internal sealed class Pacer
    {
        /// <summary>What any server allows in a second, and so what holds until the welcome.</summary>
        private const int LeastPackets = 20, LeastBytes = 4000, LeastCommands = 1;
        /// <summary>How far a client may always get ahead of its rates.</summary>
        private const int SparePackets = 32, SpareBytes = 16 << 10, SpareCommands = 1024;

        /// <summary>Every message counts as a command.</summary>
        public readonly Bucket Packets, Bytes, Commands;
        /// <summary>How many messages may be unacked. A loss holds them all back, and the server then takes them at once.</summary>
        public readonly long Window;

        public Pacer(long packets = LeastPackets, long bytes = LeastBytes, long commands = LeastCommands)
        {
            // Half is left unused, since the path may deliver any packet twice.
            Packets = BucketOf(packets / 2, SparePackets);
            Bytes = BucketOf(bytes / 2, SpareBytes);
            Commands = BucketOf(commands, SpareCommands);
            Window = commands == 0 ? long.MaxValue : commands + SpareCommands;
        }

        public static Pacer Read(BitReader reader) =>
            new(ReadLimit(reader, LeastPackets), ReadLimit(reader, LeastBytes), ReadLimit(reader, LeastCommands));

        private static Bucket BucketOf(long perSecond, int spare) => new(perSecond, perSecond / 4.0 + spare);

        private static long ReadLimit(BitReader reader, int least)
        {
            long limit = reader.Uvar();
            return limit == 0 || limit >= least ? limit : throw new MalformedException("a rate limit is below the least");
        }
    }
}
