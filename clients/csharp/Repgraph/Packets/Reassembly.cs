using System;

namespace Repgraph
{
    /// <summary>Puts a stream of items back together from chunks that come in any order.</summary>
    internal sealed class Reassembly
    {
        private readonly int window, maxItem;
        private byte[] data = Array.Empty<byte>();
        private bool[] arrived = Array.Empty<bool>();
        /// <summary>The stream's offset of the first byte of data, from which the next three count.</summary>
        private long start;
        private int taken, ordered, furthest;

        public Reassembly(int window, int maxItem) => (this.window, this.maxItem) = (window, maxItem);

        /// <summary>How many bytes it spans, holes included.</summary>
        public int Size => furthest - taken;

        public void Put(in Chunk chunk)
        {
            long front = start + ordered, end = chunk.Offset + chunk.Data.Count;
            if (end <= front) return;
            if (end > front + window)
            {
                throw new ConnectionException(ReasonCode.Broken, $"reliable data runs more than {window} bytes ahead");
            }
            if (end - start > data.Length) MakeRoom((int)(end - start));
            long first = Math.Max(chunk.Offset, front);
            chunk.Data.Slice((int)(first - chunk.Offset)).CopyTo(data, (int)(first - start));
            Array.Fill(arrived, true, (int)(first - start), (int)(end - first));
            furthest = Math.Max(furthest, (int)(end - start));
            while (ordered < furthest && arrived[ordered]) ordered++;
        }

        /// <summary>Drops what was taken, and grows unless that frees half of the memory.</summary>
        private void MakeRoom(int end)
        {
            Array.Copy(data, taken, data, 0, Size);
            Array.Copy(arrived, taken, arrived, 0, Size);
            Array.Clear(arrived, Size, taken);
            int wanted = Math.Max(2 * (end - taken), 4096);
            if (wanted > data.Length)
            {
                Array.Resize(ref data, wanted);
                Array.Resize(ref arrived, wanted);
            }
            (start, ordered, furthest, taken) = (start + taken, ordered - taken, furthest - taken, 0);
        }

        /// <summary>Takes the next item, if all of it has come. It is good until the next Put.</summary>
        public bool TryTake(out ArraySegment<byte> item)
        {
            item = default;
            int lengthEnd = taken;
            while (lengthEnd < ordered && data[lengthEnd] >= 128 && lengthEnd - taken < ByteReader.LongestVarint - 1) lengthEnd++;
            if (lengthEnd == ordered) return false;
            var reader = new ByteReader(new ArraySegment<byte>(data, taken, ordered - taken));
            long size = reader.Varint();
            if (size > maxItem)
            {
                throw new ConnectionException(ReasonCode.Flooding, $"{size} bytes were sent in one piece; the limit is {maxItem}");
            }
            if (taken + reader.At + size > ordered) return false;
            item = new ArraySegment<byte>(data, taken + reader.At, (int)size);
            taken += reader.At + item.Count;
            return true;
        }
    }
}
