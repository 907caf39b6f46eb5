using System;
using Repgraph.Binding;

namespace Repgraph
{
    /// <summary>A value that may be absent, as behind a Go pointer. To make one, assign it a value. The default is absent.</summary>
    public readonly struct Optional<T>
    {
        private readonly T given;
        private readonly Items? items;
        private readonly Bind<T>? elem;

        private Optional(T given) : this() => (this.given, HasValue) = (given, true);

        internal Optional(Items items, Bind<T> elem) : this()
        {
            (given, HasValue) = (default!, items.Count > 0);
            if (HasValue) (this.items, this.elem) = (items, elem);
        }

        /// <summary>Makes one that is present.</summary>
        public static implicit operator Optional<T>(T value) => new(value);

        /// <summary>Whether it is present.</summary>
        public bool HasValue { get; }

        /// <summary>The value. It throws if that is absent.</summary>
        public T Value => !HasValue ? throw new InvalidOperationException("the value is absent")
            : items == null ? given
            : Binder.Load(elem!, items.Cells, 0);

        internal Items? ToItems(Bind<T> bind) => HasValue && items == null ? ((Slice<T>)new[] { given }).ToItems(bind) : items;
    }
}
