using System;

namespace Repgraph
{
    /// <summary>Reads the bytes and varints of the packet layer.</summary>
    internal struct ByteReader
    {
        public const int LongestVarint = 7;

        private readonly ArraySegment<byte> bytes;
        public int At;

        public ByteReader(ArraySegment<byte> bytes) => (this.bytes, At) = (bytes, 0);

        public readonly bool Done => At == bytes.Count;

        public int Byte() => Done ? throw new MalformedException("the packet ends too soon") : bytes[At++];

        public long Varint(int longest = LongestVarint)
        {
            long value = 0;
            for (int i = 0; i < longest; i++)
            {
                long next = Byte();
                value |= (next & 127) << (7 * i);
                if (next < 128) return value;
            }
            throw new MalformedException("a number is too long");
        }

        public ArraySegment<byte> Take(long size)
        {
            if (size == 0 || size > bytes.Count - At) throw new MalformedException("a size is wrong");
            At += (int)size;
            return bytes.Slice(At - (int)size, (int)size);
        }
    }

    /// <summary>Writes them, into a buffer that grows.</summary>
    internal sealed class ByteWriter
    {
        public byte[] Buffer = new byte[Packet.MaxSize];
        public int Length;

        public ReadOnlySpan<byte> Data => new(Buffer, 0, Length);

        private Span<byte> Extend(int size)
        {
            Length += size;
            if (Length > Buffer.Length) Array.Resize(ref Buffer, 2 * Length);
            return new Span<byte>(Buffer, Length - size, size);
        }

        /// <summary>Writes the low bytes of a number, lowest first.</summary>
        public void Fixed(long value, int size)
        {
            Span<byte> bytes = Extend(size);
            for (int i = 0; i < size; i++) bytes[i] = (byte)(value >> (8 * i));
        }

        public void Varint(long value)
        {
            for (; value >= 128; value >>= 7) Fixed(value | 128, 1);
            Fixed(value, 1);
        }

        public void Append(ReadOnlySpan<byte> bytes) => bytes.CopyTo(Extend(bytes.Length));
    }
}
