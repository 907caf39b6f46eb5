using System;
using System.Collections.Generic;
using System.Linq;

namespace Repgraph
{
    /// <summary>Packets that wait, in buffers that are reused. When it is full, the oldest is dropped as if it had been lost.</summary>
    internal sealed class PacketQueue
    {
        /// <summary>The most that a link carries in one packet, and a byte to spare.</summary>
        public const int BufferSize = 1163;

        private readonly int capacity;
        private readonly Pool<byte[]> spare = new(() => new byte[BufferSize]);
        private readonly Queue<ArraySegment<byte>> packets = new();

        public PacketQueue(int capacity) => this.capacity = capacity;

        public int Count => packets.Count;

        public ArraySegment<byte> Oldest => packets.Peek();

        public Queue<ArraySegment<byte>>.Enumerator GetEnumerator() => packets.GetEnumerator();

        public void Add(ReadOnlySpan<byte> packet)
        {
            if (packets.Count == capacity) Drop();
            byte[] buffer = spare.Take();
            packet.CopyTo(buffer);
            packets.Enqueue(new ArraySegment<byte>(buffer, 0, packet.Length));
        }

        /// <summary>Moves the oldest into a buffer, if there is one.</summary>
        public bool TryTake(Span<byte> buffer, out int size)
        {
            size = 0;
            if (Count == 0) return false;
            size = Oldest.Count;
            Oldest.AsSpan().CopyTo(buffer);
            Drop();
            return true;
        }

        public void Drop() => spare.Return(packets.Dequeue().Array!);

        public void Clear()
        {
            while (Count > 0) Drop();
        }
    }
}
