using System;

namespace Repgraph
{
    /// <summary>
    /// One number, text, run of bytes or collection. A state is a row of cells, with its structs and vectors flattened,
    /// so the client can copy, compare and blend states without knowing the game's types. A blank cell is zero or empty.
    /// </summary>
    internal struct Cell : IEquatable<Cell>
    {
        /// <summary>An integer, a bool, an ID, or the bits of a double.</summary>
        public long Bits;
        /// <summary>A string, an array of bytes that is never written to, or <see cref="Repgraph.Items"/>.</summary>
        public object? Object;

        public Cell(long bits) => (Bits, Object) = (bits, null);

        public double Number
        {
            readonly get => BitConverter.Int64BitsToDouble(Bits);
            set => Bits = BitConverter.DoubleToInt64Bits(value);
        }

        public string Text
        {
            readonly get => (string?)Object ?? "";
            set => Object = string.IsNullOrEmpty(value) ? null : value;
        }

        public readonly byte[] Bytes => (byte[]?)Object ?? Array.Empty<byte>();

        public readonly Items Items => (Items?)Object ?? Items.None;

        /// <summary>Compares numbers and texts, as the keys of a map are.</summary>
        public readonly bool Equals(Cell other) => Bits == other.Bits && Equals(Object, other.Object);

        public override readonly bool Equals(object? other) => other is Cell cell && Equals(cell);

        public override readonly int GetHashCode() => Object?.GetHashCode() ?? HashCode.Combine((int)Bits, (int)(Bits >> 32));
    }
}
