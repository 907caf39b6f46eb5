using System;
using System.Text;

namespace Repgraph
{
    /// <summary>Writes the notation of docs/protocol-values.md.</summary>
    internal sealed class BitWriter
    {
        private byte[] buffer = new byte[64];
        private byte[] utf8 = Array.Empty<byte>();

        /// <summary>In bits.</summary>
        public int Length { get; private set; }

        /// <summary>What has been written, until the next write.</summary>
        public ArraySegment<byte> Data => new(buffer, 0, (Length + 7) >> 3);

        public BitWriter Reset()
        {
            Array.Clear(buffer, 0, Data.Count);
            Length = 0;
            return this;
        }

        /// <summary>Writes the low bits of a number.</summary>
        public BitWriter Bits(long value, int count)
        {
            if ((Length >> 3) + 10 > buffer.Length) Array.Resize(ref buffer, 2 * buffer.Length);
            ulong rest = (ulong)value;
            while (count > 0)
            {
                int taken = Math.Min(count, 8 - (Length & 7));
                buffer[Length >> 3] |= (byte)((rest & ((1UL << taken) - 1)) << (Length & 7));
                rest >>= taken;
                count -= taken;
                Length += taken;
            }
            return this;
        }

        public BitWriter Bool(bool value) => Bits(value ? 1 : 0, 1);

        /// <summary>A negative number stands for the unsigned one with the same bits.</summary>
        public BitWriter Uvar(long value)
        {
            int digits = 1;
            while (digits < 16 && (ulong)value >> (4 * digits) != 0) digits++;
            return Bits(1L << (digits - 1), digits).Bits(value, 4 * digits);
        }

        public BitWriter Svar(long value) => Uvar((value << 1) ^ (value >> 63));

        public BitWriter Bytes(ReadOnlySpan<byte> bytes) => Uvar(bytes.Length).Append(bytes, 8 * bytes.Length);

        public BitWriter Text(string text)
        {
            int size = Encoding.UTF8.GetByteCount(text);
            if (size > utf8.Length) utf8 = new byte[size];
            Encoding.UTF8.GetBytes(text, 0, text.Length, utf8, 0);
            return Bytes(utf8.AsSpan(0, size));
        }

        public BitWriter Id(long id)
        {
            long server = id & 1023;
            Uvar(id >> 10).Bool(server != 0);
            return server == 0 ? this : Bits(server, 10);
        }

        /// <summary>Writes bits with no length before them.</summary>
        public BitWriter Append(ReadOnlySpan<byte> bytes, int bitCount)
        {
            for (int at = 0; at < bitCount; at += 8) Bits(bytes[at >> 3], Math.Min(bitCount - at, 8));
            return this;
        }
    }
}
