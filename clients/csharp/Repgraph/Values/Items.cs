using System;
using System.Collections.Generic;

namespace Repgraph
{
    /// <summary>The elements of an array, a slice, a map, a list or an optional value, each a few cells long.</summary>
    internal sealed class Items
    {
        public static readonly Items None = new(0) { Shared = true };

        public Cell[] Cells = Array.Empty<Cell>();
        /// <summary>Several states hold it, so an update must edit a copy.</summary>
        public bool Shared;

        private List<Cell>? keys;
        private Dictionary<Cell, int>? indexes;

        public Items(int stride) => Stride = stride;

        /// <summary>The cells of one element.</summary>
        public int Stride { get; }

        public int Count { get; private set; }

        public Span<Cell> this[int index] => new(Cells, index * Stride, Stride);

        /// <summary>A slice's keys are its indexes.</summary>
        public Cell KeyAt(int index) => keys == null ? new Cell(index) : keys[index];

        /// <summary>Returns the index of a map's key, or -1.</summary>
        public int Find(Cell key) => indexes != null && indexes.TryGetValue(key, out int index) ? index : -1;

        /// <summary>Adds a blank element.</summary>
        public Span<Cell> Add()
        {
            if ((Count + 1) * Stride > Cells.Length) Array.Resize(ref Cells, Math.Max(2 * Count, 1) * Stride);
            return this[Count++];
        }

        /// <summary>Returns the element of a map's key, which it adds if it is new.</summary>
        public Span<Cell> Put(Cell key)
        {
            int index = Find(key);
            if (index >= 0) return this[index];
            (keys ??= new()).Add(key);
            (indexes ??= new()).Add(key, Count);
            return Add();
        }

        /// <summary>The last element takes the place of the one removed.</summary>
        public void RemoveAt(int index)
        {
            int last = --Count;
            this[last].CopyTo(this[index]);
            this[last].Clear();
            if (keys == null) return;
            indexes![keys[last]] = index;
            indexes.Remove(keys[index]);
            keys[index] = keys[last];
            keys.RemoveAt(last);
        }

        /// <summary>Returns a copy that is not shared. It is told the stride, which an empty collection does not know.</summary>
        public Items Clone(int stride) => new(stride)
        {
            Cells = Cells.AsSpan(0, Count * Stride).ToArray(),
            Count = Count,
            keys = keys == null ? null : new(keys),
            indexes = indexes == null ? null : new(indexes),
        };

        public static void Fill(Span<Cell> element, List<Cell> cells)
        {
            for (int i = 0; i < element.Length; i++) element[i] = cells[i];
        }

        /// <summary>Returns the items in a cell, after replacing them with a copy if they are shared.</summary>
        public static Items Writable(ref Cell cell, int stride)
        {
            if (cell.Items.Shared) cell.Object = cell.Items.Clone(stride);
            return cell.Items;
        }
    }
}
