using System.Collections.Generic;

namespace Repgraph
{
    /// <summary>The tags of the last calls that a connection has had. A new gateway may send those calls again.</summary>
    internal sealed class TagLog
    {
        public const int Bits = 48;
        private const int Capacity = 1 << 16;

        private readonly HashSet<long> had = new();
        private readonly Queue<long> order = new();

        /// <summary>Returns whether it is new.</summary>
        public bool Add(long tag)
        {
            if (!had.Add(tag)) return false;
            if (order.Count == Capacity) had.Remove(order.Dequeue());
            order.Enqueue(tag);
            return true;
        }

        public void Forget(long tag) => had.Remove(tag);

        public void Clear()
        {
            had.Clear();
            order.Clear();
        }
    }
}
