using System;
using System.Collections.Generic;

namespace Repgraph
{
    /// <summary>Objects to use again, so that a steady frame makes none. It lets go of what a burst leaves over.</summary>
    internal sealed class Pool<T>
    {
        private const int MostKept = 1 << 14;

        private readonly List<T> spare = new();
        private readonly Func<T> make;

        public Pool(Func<T> make) => this.make = make;

        public T Take()
        {
            if (spare.Count == 0) return make();
            T item = spare[^1];
            spare.RemoveAt(spare.Count - 1);
            return item;
        }

        public void Return(T item)
        {
            if (spare.Count < MostKept) spare.Add(item);
        }
    }
}
