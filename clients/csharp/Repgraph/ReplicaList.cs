using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using Repgraph.Binding;

namespace Repgraph
{
    /// <summary>
    /// Some replicas of one class, in no fixed order. It is good until the next Update, and a loop over it allocates nothing.
    /// </summary>
    public readonly struct ReplicaList<TState> : IReadOnlyList<Replica<TState>> where TState : struct, IStruct
    {
        private readonly List<Replica> replicas;

        internal ReplicaList(List<Replica> replicas) => this.replicas = replicas;

        /// <inheritdoc/>
        public int Count => replicas.Count;

        /// <inheritdoc/>
        public Replica<TState> this[int index] => (Replica<TState>)replicas[index];

        /// <summary>Returns an enumerator that allocates nothing.</summary>
        public Enumerator GetEnumerator() => new(this);

        IEnumerator<Replica<TState>> IEnumerable<Replica<TState>>.GetEnumerator() => GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        /// <summary>Goes through the replicas.</summary>
        public struct Enumerator : IEnumerator<Replica<TState>>
        {
            private readonly ReplicaList<TState> list;
            private int index;

            internal Enumerator(ReplicaList<TState> list) => (this.list, index) = (list, -1);

            /// <inheritdoc/>
            public readonly Replica<TState> Current => list[index];

            readonly object IEnumerator.Current => Current;

            /// <inheritdoc/>
            public bool MoveNext() => ++index < list.Count;

            void IEnumerator.Reset() => index = -1;

            readonly void IDisposable.Dispose() { }
        }
    }
}
