using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using Repgraph.Binding;

namespace Repgraph
{
    /// <summary>
    /// The elements of a map or a list, in no fixed order. To make one, assign it a dictionary. One that was read from a
    /// replica is a view, which later updates may change, so use <see cref="ToDictionary"/> to keep it.
    /// </summary>
    public readonly struct Map<TKey, TValue> : IReadOnlyDictionary<TKey, TValue> where TKey : notnull
    {
        private readonly Dictionary<TKey, TValue>? given;
        private readonly Items? items;
        private readonly Bind<TKey>? key;
        private readonly Bind<TValue>? elem;

        private Map(Dictionary<TKey, TValue>? given) : this() => this.given = given;

        internal Map(Items items, Bind<TKey> key, Bind<TValue> elem) : this() => (this.items, this.key, this.elem) = (items, key, elem);

        /// <summary>Wraps a dictionary, without copying it.</summary>
        public static implicit operator Map<TKey, TValue>(Dictionary<TKey, TValue>? elements) => new(elements);

        /// <inheritdoc/>
        public int Count => given?.Count ?? items?.Count ?? 0;

        /// <inheritdoc/>
        public IEnumerable<TKey> Keys => this.Select(entry => entry.Key);

        /// <inheritdoc/>
        public IEnumerable<TValue> Values => this.Select(entry => entry.Value);

        /// <inheritdoc/>
        public TValue this[TKey key] =>
            TryGetValue(key, out TValue value) ? value : throw new KeyNotFoundException($"there is no key {key}");

        /// <inheritdoc/>
        public bool ContainsKey(TKey key) => TryGetValue(key, out _);

        /// <inheritdoc/>
        public bool TryGetValue(TKey key, out TValue value)
        {
            if (given != null) return given.TryGetValue(key, out value);
            int index = Count == 0 ? -1 : items!.Find(MapKey.Store(this.key!, key));
            value = index < 0 ? default! : ValueAt(index);
            return index >= 0;
        }

        private TValue ValueAt(int index) => Binder.Load(elem!, items!.Cells, index * items.Stride);

        /// <summary>Copies the elements.</summary>
        public Dictionary<TKey, TValue> ToDictionary() => new(this);

        /// <summary>Returns a copy in which a key has a value.</summary>
        public Map<TKey, TValue> With(TKey key, TValue value) => new Dictionary<TKey, TValue>(this) { [key] = value };

        /// <summary>Returns a copy that lacks a key.</summary>
        public Map<TKey, TValue> Without(TKey key)
        {
            Dictionary<TKey, TValue> copy = ToDictionary();
            copy.Remove(key);
            return copy;
        }

        internal Items? ToItems(Bind<TKey> bindKey, Bind<TValue> bindValue)
        {
            if (given == null) return Count == 0 ? null : items;
            Items? made = null;
            var cells = new List<Cell>();
            foreach (var (key, value) in given)
            {
                Binder.CellsOf(bindValue, value, cells);
                Items.Fill((made ??= new Items(cells.Count)).Put(MapKey.Store(bindKey, key)), cells);
            }
            return made;
        }

        /// <summary>Returns an enumerator that allocates nothing.</summary>
        public Enumerator GetEnumerator() => new(this);

        IEnumerator<KeyValuePair<TKey, TValue>> IEnumerable<KeyValuePair<TKey, TValue>>.GetEnumerator() => GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        /// <summary>Goes through a map.</summary>
        public struct Enumerator : IEnumerator<KeyValuePair<TKey, TValue>>
        {
            private readonly Map<TKey, TValue> map;
            private Dictionary<TKey, TValue>.Enumerator given;
            private int index;

            internal Enumerator(Map<TKey, TValue> map) => (this.map, given, index) = (map, map.given?.GetEnumerator() ?? default, -1);

            /// <inheritdoc/>
            public KeyValuePair<TKey, TValue> Current =>
                map.given != null ? given.Current : new(MapKey.Load(map.key!, map.items!.KeyAt(index)), map.ValueAt(index));

            object IEnumerator.Current => Current;

            /// <inheritdoc/>
            public bool MoveNext() => map.given != null ? given.MoveNext() : ++index < map.Count;

            void IEnumerator.Reset() => this = new Enumerator(map);

            readonly void IDisposable.Dispose() { }
        }
    }
}
