using System;
using System.Linq;

namespace Repgraph
{
    /// <summary>The game's functions for one event. One that throws keeps no other from running.</summary>
    internal sealed class Listeners
    {
        /// <summary>Replaced and never edited, so that a listener may add and remove others.</summary>
        private (object Key, Action<Note> Run)[] all = Array.Empty<(object, Action<Note>)>();

        public bool Any => all.Length > 0;

        /// <summary>The key is the game's own delegate, by which it removes the listener.</summary>
        public IDisposable Add(object key, Action<Note> run)
        {
            all = all.Append((key, run)).ToArray();
            return new Subscription(() => all = Array.FindAll(all, listener => !ReferenceEquals(listener.Run, run)));
        }

        public void Remove(object key)
        {
            int last = Array.FindLastIndex(all, listener => listener.Key.Equals(key));
            all = all.Where((_, i) => i != last).ToArray();
        }

        public void Emit(Note note, Reporter reporter)
        {
            foreach (var (_, run) in all)
            {
                try
                {
                    run(note);
                }
                catch (Exception error)
                {
                    reporter.Caught(error);
                }
            }
        }

        private sealed class Subscription : IDisposable
        {
            private readonly Action remove;

            public Subscription(Action remove) => this.remove = remove;

            public void Dispose() => remove();
        }
    }

    /// <summary>The game's functions for one class.</summary>
    internal sealed class ClassCallbacks
    {
        public readonly Listeners Enter = new(), Change = new(), Stale = new(), Leave = new(), Fields = new(), Elements = new();
        public Func<Replica, bool>? Defer;

        /// <summary>Whether any listener takes the state before a change.</summary>
        public bool WantsOld => Change.Any || Fields.Any;
    }
}
