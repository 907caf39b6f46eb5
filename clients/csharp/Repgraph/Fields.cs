using System;
using Repgraph.Binding;

namespace Repgraph
{
    /// <summary>Names a field or a nested struct of a class. "repgraph schema" writes one for each.</summary>
    public class Field<TState>
    {
        /// <summary>Names the one with a path, such as "Stats.Strength".</summary>
        public Field(string path) => Path = path;

        /// <summary>Its path.</summary>
        public string Path { get; }
    }

    /// <summary>Names a slice, a map or a list that travels by element. A slice's keys are its indexes.</summary>
    public sealed class CollectionField<TState, TKey, TValue> : Field<TState>
    {
        private readonly Bind<TKey> key;
        private readonly Bind<TValue> elem;

        /// <summary>Names the one with a path, and says how to read its elements.</summary>
        public CollectionField(string path, Bind<TKey> key, Bind<TValue> elem) : base(path) => (this.key, this.elem) = (key, elem);

        internal Element<TKey, TValue> Load(in ElementChange change) => new(
            MapKey.Load(key, change.Key),
            change.Old == null ? default! : Binder.Load(elem, change.Old, 0),
            change.New == null ? default! : Binder.Load(elem, change.New, 0),
            added: change.Old == null,
            removed: change.New == null);
    }

    /// <summary>An element of a collection that was added, changed or removed.</summary>
    public readonly struct Element<TKey, TValue>
    {
        internal Element(TKey key, TValue old, TValue value, bool added, bool removed) =>
            (Key, Old, New, Added, Removed) = (key, old, value, added, removed);

        /// <summary>Its key, or its index in a slice.</summary>
        public TKey Key { get; }

        /// <summary>Its value before, unless it was added.</summary>
        public TValue Old { get; }

        /// <summary>Its value now, unless it was removed.</summary>
        public TValue New { get; }

        /// <summary>Whether it was not there before.</summary>
        public bool Added { get; }

        /// <summary>Whether it is there no longer.</summary>
        public bool Removed { get; }
    }

    /// <summary>
    /// The counterpart of a Go type's ReadReplicaDelta. It takes a value's encoding and a delta, and returns the next encoding.
    /// </summary>
    public delegate byte[] ApplyDelta(ReadOnlySpan<byte> old, ReadOnlySpan<byte> delta);
}
