using System;
using System.Collections.Generic;
using System.Linq;

namespace Repgraph
{
    /// <summary>A channel outlives its actor, so that late packets can be read and ignored.</summary>
    internal sealed class Channel
    {
        /// <summary>That of the last record applied.</summary>
        public long Frame;
        /// <summary>That of the last open applied.</summary>
        public ClassDefinition? Class;
        public Replica? Actor;
        /// <summary>Those that came before their actor's open.</summary>
        public List<ReceivedCall>? HeldCalls;
        /// <summary>That of its next call in order, or 0.</summary>
        public long Tag;
    }

    /// <summary>A connection's channels by number.</summary>
    internal sealed class Channels
    {
        private Channel?[] all = Array.Empty<Channel?>();

        public IEnumerable<Channel> InUse => all.OfType<Channel>();

        public static int ReadNumber(BitReader reader) => (int)reader.Uvar((1 << Header.MaxChannelBits) - 1);

        public Channel? Peek(int number) => number < all.Length ? all[number] : null;

        public long FrameOf(int number) => Peek(number)?.Frame ?? 0;

        public Channel At(int number)
        {
            if (number >= all.Length) Array.Resize(ref all, Math.Min(2 * number + 1, 1 << Header.MaxChannelBits));
            return all[number] ??= new Channel();
        }

        public long TakeTag(int number)
        {
            long tag = Peek(number)?.Tag ?? 0;
            if (tag != 0) At(number).Tag = 0;
            return tag;
        }

        public void Clear() => all = Array.Empty<Channel?>();
    }
}
