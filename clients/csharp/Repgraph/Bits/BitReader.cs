using System;
using System.Text;

namespace Repgraph
{
    /// <summary>Reads the notation of docs/protocol-values.md. Reading past the end throws.</summary>
    internal sealed class BitReader
    {
        /// <summary>Elements that take no bits cost a sender nothing, so a stream may hold only this many.</summary>
        private const int FreeElements = 1 << 16;
        /// <summary>What one load yields at any offset.</summary>
        private const int WordBits = 57;

        private byte[] data = Array.Empty<byte>();
        private long at, end, elementsLeft;

        /// <summary>The symbols that names are given by. Without them, a name is spelled out.</summary>
        public SymbolScope? Symbols;

        /// <summary>The bytes of the whole stream.</summary>
        public int Size { get; private set; }

        /// <summary>Whether nothing but padding is left.</summary>
        public bool Done => end - at < 8 && (at == end || data[at >> 3] >> (int)(at & 7) == 0);

        public BitReader Start(ArraySegment<byte> bytes, SymbolScope? symbols = null)
        {
            data = bytes.Array ?? Array.Empty<byte>();
            Size = bytes.Count;
            at = 8L * bytes.Offset;
            end = at + 8L * Size;
            elementsLeft = 8L * Size + FreeElements;
            Symbols = symbols;
            return this;
        }

        /// <summary>Reads up to 57 bits.</summary>
        public long Bits(int count)
        {
            long start = at;
            at = start + count;
            if (at > end) throw new MalformedException("the data ends too soon");
            int index = (int)(start >> 3);
            long word = index + 8 <= data.Length ? BitConverter.ToInt64(data, index) : LastWord(index);
            return (word >> (int)(start & 7)) & ((1L << count) - 1);
        }

        private long LastWord(int index)
        {
            long word = 0;
            for (int i = data.Length - 1; i >= index; i--) word = (word << 8) | data[i];
            return word;
        }

        /// <summary>Reads up to 64 bits.</summary>
        public ulong Wide(int count) => (ulong)(count <= WordBits ? Bits(count) : Bits(32) | (Bits(count - 32) << 32));

        public bool Bool()
        {
            if (at >= end) throw new MalformedException("the data ends too soon");
            long bit = at++;
            return (data[bit >> 3] & (1 << (int)(bit & 7))) != 0;
        }

        public ulong WideUvar()
        {
            for (int digits = 1; digits <= 16; digits++)
            {
                if (Bool()) return Wide(4 * digits);
            }
            throw new MalformedException("a number is too long");
        }

        /// <summary>The usual limit keeps a number exact as a double, and sums of a few from overflowing.</summary>
        public long Uvar(long limit = (1L << 53) - 1)
        {
            ulong value = WideUvar();
            if (limit < 0 || value > (ulong)limit) throw new MalformedException($"{value} is above the limit of {limit}");
            return (long)value;
        }

        public long Svar()
        {
            ulong value = WideUvar();
            return (long)(value >> 1) ^ -(long)(value & 1);
        }

        /// <summary>Reads how many elements follow. All counts together are bounded by the size of the data.</summary>
        public int Count(int limit)
        {
            int count = (int)Uvar(limit);
            elementsLeft -= count;
            if (elementsLeft < 0) throw new MalformedException("there are more elements than bits");
            return count;
        }

        /// <summary>Reads the index that follows another in a rising list of indexes below a size.</summary>
        public int Index(int last, int size)
        {
            int width = 0;
            while (1L << width < size) width++;
            int index = (int)Bits(width);
            if (index <= last || index >= size) throw new MalformedException("an index is out of order or too large");
            return index;
        }

        /// <summary>Reads bytes into a buffer, which it replaces if that is too small.</summary>
        public ArraySegment<byte> Bytes(int limit, ref byte[] buffer)
        {
            int size = (int)Uvar(Math.Min(limit, (end - at) >> 3));
            if (size > buffer.Length) buffer = new byte[size];
            for (int i = 0; i < size; i++) buffer[i] = (byte)Bits(8);
            return new ArraySegment<byte>(buffer, 0, size);
        }

        public byte[] Bytes(int limit)
        {
            byte[] bytes = Array.Empty<byte>();
            Bytes(limit, ref bytes);
            return bytes;
        }

        public string Text(int limit) => Encoding.UTF8.GetString(Bytes(limit));

        public long Id() => Uvar((1L << 43) - 1) * 1024 + (Bool() ? Bits(10) : 0);
    }
}
