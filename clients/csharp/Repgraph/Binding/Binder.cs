using System;
using System.Collections.Generic;

namespace Repgraph.Binding
{
    /// <summary>Copies the members of a generated struct to or from the client's own form of a state, one after another.</summary>
    public struct Binder
    {
        private readonly Cell[] cells;
        private readonly bool storing;
        /// <summary>Takes the cells that are stored, if their number is not known beforehand.</summary>
        private readonly List<Cell>? growing;
        private int at;

        private Binder(Cell[] cells, int at, bool storing, List<Cell>? growing = null) =>
            (this.cells, this.at, this.storing, this.growing) = (cells, at, storing, growing);

        internal static T Load<T>(Cell[] cells) where T : struct, IStruct
        {
            T value = default;
            var binder = new Binder(cells, 0, storing: false);
            value.Bind(ref binder);
            return value;
        }

        internal static Cell[] Store<T>(T value, Cell[] cells) where T : struct, IStruct
        {
            var binder = new Binder(cells, 0, storing: true);
            value.Bind(ref binder);
            return cells;
        }

        /// <summary>Cells that are missing count as blank.</summary>
        internal static T Load<T>(Bind<T> bind, Cell[] cells, int at)
        {
            T value = default!;
            var binder = new Binder(cells, at, storing: false);
            bind(ref binder, ref value);
            return value;
        }

        internal static Cell[] Store<T>(Bind<T> bind, T value, Cell[] cells)
        {
            var binder = new Binder(cells, 0, storing: true);
            bind(ref binder, ref value);
            return cells;
        }

        /// <summary>Returns the cells of one value, in a list that it first empties.</summary>
        internal static List<Cell> CellsOf<T>(Bind<T> bind, T value, List<Cell> cells)
        {
            cells.Clear();
            var binder = new Binder(System.Array.Empty<Cell>(), 0, storing: true, cells);
            bind(ref binder, ref value);
            return cells;
        }

        /// <summary>Throws unless a struct takes as many cells as a layout.</summary>
        internal static void Check<T>(Layout layout) where T : struct, IStruct
        {
            if (CellsOf((ref Binder binder, ref T value) => value.Bind(ref binder), default, new()).Count == layout.Size) return;
            throw new ArgumentException($"{typeof(T).Name} does not have the fields of {layout.Name}; run \"repgraph schema\" again");
        }

        private readonly Cell Current => at < cells.Length ? cells[at] : default;

        private Cell Next()
        {
            Cell cell = Current;
            at++;
            return cell;
        }

        private void Put(long bits, object? reference = null)
        {
            var cell = new Cell { Bits = bits, Object = reference };
            if (growing != null) growing.Add(cell);
            else cells[at++] = cell;
        }

        /// <summary>Binds a bool.</summary>
        public void Value(ref bool value)
        {
            if (storing) Put(value ? 1 : 0);
            else value = Next().Bits != 0;
        }

        /// <summary>Binds an integer whose range fits an int.</summary>
        public void Value(ref int value)
        {
            if (storing) Put(value);
            else value = (int)Next().Bits;
        }

        /// <summary>Binds a wider integer, or a reference.</summary>
        public void Value(ref long value)
        {
            if (storing) Put(value);
            else value = Next().Bits;
        }

        /// <summary>Binds an integer whose range fits no long.</summary>
        public void Value(ref ulong value)
        {
            if (storing) Put((long)value);
            else value = (ulong)Next().Bits;
        }

        /// <summary>Binds a float of 32 bits.</summary>
        public void Value(ref float value)
        {
            if (storing) Put(BitConverter.DoubleToInt64Bits(value));
            else value = (float)Next().Number;
        }

        /// <summary>Binds a float of 64 bits.</summary>
        public void Value(ref double value)
        {
            if (storing) Put(BitConverter.DoubleToInt64Bits(value));
            else value = Next().Number;
        }

        /// <summary>Binds a string or a name. Null counts as empty.</summary>
        public void Value(ref string value)
        {
            if (storing) Put(0, string.IsNullOrEmpty(value) ? null : value);
            else value = Next().Text;
        }

        /// <summary>Binds bytes, or the encoding of a custom type.</summary>
        public void Value(ref ReadOnlyMemory<byte> value)
        {
            if (!storing) value = Next().Bytes;
            else if (value.Equals(default)) Put(0);
            else Put(0, value.Span.SequenceEqual(Current.Bytes) ? Current.Bytes : value.ToArray());
        }

        /// <summary>Binds a time. One that has not changed keeps its nanoseconds.</summary>
        public void Value(ref DateTimeOffset value)
        {
            if (!storing) value = TimeFormat.Decode(Next().Bytes);
            else Put(0, value.EqualsExact(TimeFormat.Decode(Current.Bytes)) ? Current.Object : TimeFormat.Encode(value));
        }

        /// <summary>Binds a struct, a position, a vector or a quat.</summary>
        public void Struct<T>(ref T value) where T : struct, IStruct => value.Bind(ref this);

        /// <summary>Binds an optional value.</summary>
        public void Optional<T>(ref Optional<T> value, Bind<T> elem)
        {
            if (storing) Put(0, value.ToItems(elem));
            else value = new Optional<T>(Next().Items, elem);
        }

        /// <summary>Binds a slice.</summary>
        public void Slice<T>(ref Slice<T> value, Bind<T> elem) => Array(ref value, 0, elem);

        /// <summary>Binds an array of some length.</summary>
        public void Array<T>(ref Slice<T> value, int length, Bind<T> elem)
        {
            if (storing) Put(0, value.ToItems(elem));
            else value = new Slice<T>((Items?)Next().Object, length, elem);
        }

        /// <summary>Binds a map or a list.</summary>
        public void Map<TKey, TValue>(ref Map<TKey, TValue> value, Bind<TKey> key, Bind<TValue> elem) where TKey : notnull
        {
            if (storing) Put(0, value.ToItems(key, elem));
            else value = new Map<TKey, TValue>(Next().Items, key, elem);
        }
    }
}
