using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using Repgraph.Binding;

namespace Repgraph
{
    /// <summary>
    /// The elements of an array or a slice. To make one, assign it a C# array. One that was read from a replica is a view,
    /// which later updates may change, so use <see cref="ToArray"/> to keep it.
    /// </summary>
    public readonly struct Slice<T> : IReadOnlyList<T>
    {
        private readonly T[]? given;
        private readonly Items? items;
        private readonly Bind<T>? elem;
        /// <summary>Its length if it is a view of an array that is all zero, and so has no items.</summary>
        private readonly int zeros;

        private Slice(T[]? given) : this() => this.given = given;

        internal Slice(Items? items, int zeros, Bind<T> elem) : this() => (this.items, this.zeros, this.elem) = (items, zeros, elem);

        /// <summary>Wraps an array, without copying it.</summary>
        public static implicit operator Slice<T>(T[]? elements) => new(elements);

        /// <inheritdoc/>
        public int Count => given?.Length ?? items?.Count ?? zeros;

        /// <inheritdoc/>
        public T this[int index]
        {
            get
            {
                if (index < 0 || index >= Count)
                {
                    throw new ArgumentOutOfRangeException(nameof(index), $"{index} is not below the count of {Count}");
                }
                Items source = items ?? Items.None;
                return given != null ? given[index] : Binder.Load(elem!, source.Cells, index * source.Stride);
            }
        }

        /// <summary>Copies the elements.</summary>
        public T[] ToArray()
        {
            var array = new T[Count];
            for (int i = 0; i < array.Length; i++) array[i] = this[i];
            return array;
        }

        /// <summary>Returns a copy with another element at an index.</summary>
        public Slice<T> With(int index, T value)
        {
            T[] array = ToArray();
            array[index] = value;
            return array;
        }

        internal Items? ToItems(Bind<T> bind)
        {
            if (given == null || given.Length == 0) return items;
            var cells = new List<Cell>();
            var made = new Items(Binder.CellsOf(bind, given[0], cells).Count);
            foreach (T value in given) Items.Fill(made.Add(), Binder.CellsOf(bind, value, cells));
            return made;
        }

        /// <summary>Returns an enumerator that allocates nothing.</summary>
        public Enumerator GetEnumerator() => new(this);

        IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        /// <summary>Goes through a slice.</summary>
        public struct Enumerator : IEnumerator<T>
        {
            private readonly Slice<T> slice;
            private int index;

            internal Enumerator(Slice<T> slice) => (this.slice, index) = (slice, -1);

            /// <inheritdoc/>
            public readonly T Current => slice[index];

            readonly object? IEnumerator.Current => Current;

            /// <inheritdoc/>
            public bool MoveNext() => ++index < slice.Count;

            void IEnumerator.Reset() => index = -1;

            readonly void IDisposable.Dispose() { }
        }
    }
}
