namespace Repgraph
{
    /// <summary>A queue that can be indexed, oldest first. A slot keeps what it last held, so the arrays in it can be used again.</summary>
    internal sealed class Ring<T>
    {
        private T[] slots = new T[4];
        private int first;

        public int Count { get; private set; }

        public ref T Last => ref this[Count - 1];

        public ref T this[int index] => ref slots[(first + index) & (slots.Length - 1)];

        /// <summary>Returns a new last slot.</summary>
        public ref T Add()
        {
            if (Count == slots.Length)
            {
                var grown = new T[2 * Count];
                for (int i = 0; i < Count; i++) grown[i] = this[i];
                (slots, first) = (grown, 0);
            }
            return ref this[Count++];
        }

        public void RemoveFirst() => (first, Count) = ((first + 1) & (slots.Length - 1), Count - 1);

        /// <summary>Keeps only so many of the oldest.</summary>
        public void Clear(int kept = 0) => Count = kept;
    }
}
