using System;
using System.Text;

namespace Repgraph
{
    /// <summary>A map or a list.</summary>
    internal sealed class MapType : CollectionType
    {
        private const int SpareEntries = 4, EntryWeight = 16;

        public MapType(TypeDescription description) : base(description) { }

        public override void Read(BitReader reader, Span<Cell> value)
        {
            int count = reader.Count(Description.Limit);
            value[0].Object = ReadItems(reader, count);
            // Distinct strings that are not UTF-8 can decode alike, which is no fault of the server's.
            if (value[0].Items.Count < count && Key!.Kind != Kind.String) throw new MalformedException("a key appears twice");
        }

        /// <summary>Writes the keys in the server's order, which a checksum depends on.</summary>
        public override void Write(BitWriter writer, ReadOnlySpan<Cell> value)
        {
            Items items = value[0].Items;
            WriteCount(writer, items.Count);
            if (items.Count == 0) return;
            var keys = new Cell[items.Count];
            for (int i = 0; i < keys.Length; i++) keys[i] = items.KeyAt(i);
            Array.Sort(keys, CompareKeys);
            for (int i = 0; i < keys.Length; i++)
            {
                // UTF-8 has one replacement for every lone surrogate.
                if (i > 0 && CompareKeys(keys[i - 1], keys[i]) == 0) throw new ArgumentException("two keys are the same in UTF-8");
                Key!.Write(writer, keys.AsSpan(i));
                Elem.Write(writer, items[items.Find(keys[i])]);
            }
        }

        private int CompareKeys(Cell a, Cell b) => Key switch
        {
            TextType => Encoding.UTF8.GetBytes(a.Text).AsSpan().SequenceCompareTo(Encoding.UTF8.GetBytes(b.Text)),
            IntType { Unsigned: true } => ((ulong)a.Bits).CompareTo((ulong)b.Bits),
            _ => a.Bits.CompareTo(b.Bits),
        };

        public override long AddedWeight(ReadOnlySpan<Cell> value)
        {
            int count = value[0].Items.Count;
            long each = EachWeighs(EntryWeight + Key!.FixedWeight + Elem.FixedWeight);
            return count == 0 ? 0 : (count + SpareEntries) * each + base.AddedWeight(value);
        }
    }
}
