using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using Repgraph.Binding;

namespace Repgraph
{
    /// <summary>
    /// The replicas of one class that have entered and not left, and the events that happen to them. Handlers run in Update,
    /// once a whole packet has been applied.
    /// </summary>
    public sealed class ReplicaClass<TState> : IReadOnlyCollection<Replica<TState>> where TState : struct, IStruct
    {
        internal readonly World World;
        internal readonly ClassDefinition Definition;
        private readonly List<Replica> drawn = new();

        /// <summary>Is for generated code. It must be made before the client connects or places anything.</summary>
        public ReplicaClass(Client client, string name)
        {
            (World, Definition) = (client.World, client.World.Catalog.Class(name));
            Binder.Check<TState>(Definition.Layout);
            Definition.Make = (world, owner) => new Replica<TState>(world, owner);
        }

        /// <summary>A replica has entered, with its state set.</summary>
        public event Action<Replica<TState>> Entered
        {
            add => Callbacks.Enter.Add(value, note => value(Of(note)));
            remove => Callbacks.Enter.Remove(value);
        }

        /// <summary>
        /// A replica's state, role or owner has changed, it has stopped being stale, or one of its references has resolved.
        /// The handler is given the state before, in which only a list shows the present.
        /// </summary>
        public event Action<Replica<TState>, TState> Changed
        {
            add => Callbacks.Change.Add(value, note => value(Of(note), Binder.Load<TState>(note.Old)));
            remove => Callbacks.Change.Remove(value);
        }

        /// <summary>An actor has gone out of range, and the client keeps its replica.</summary>
        public event Action<Replica<TState>> WentStale
        {
            add => Callbacks.Stale.Add(value, note => value(Of(note)));
            remove => Callbacks.Stale.Remove(value);
        }

        /// <summary>A replica has left. An actor's subobjects leave before it.</summary>
        public event Action<Replica<TState>, LeaveReason> Left
        {
            add => Callbacks.Leave.Add(value, note => value(Of(note), note.LeaveReason));
            remove => Callbacks.Leave.Remove(value);
        }

        /// <inheritdoc/>
        public int Count => Definition.Entered.Count;

        /// <summary>The client's pawn, if it has entered and is of this class.</summary>
        public Replica<TState>? Pawn => Own(World.Registry.Pawn);

        private ClassCallbacks Callbacks => Definition.Callbacks;

        private Replica<TState>? Own(Replica? replica) => replica?.Class == Definition ? (Replica<TState>)replica : null;

        private static Replica<TState> Of(Note note) => (Replica<TState>)note.Replica!;

        /// <summary>Returns the replica with an ID, if it is present and of this class. This is how a reference is followed.</summary>
        public Replica<TState>? Find(long id) => Own(World.Registry.Present(id));

        /// <summary>Returns a replica that the client owns: its pawn, or else any. It may search them all.</summary>
        public Replica<TState>? FindOwned() => Pawn ?? (Replica<TState>?)Definition.Entered.Find(replica => replica.IsOwned);

        /// <summary>
        /// Returns those that are there at the drawn moment. Each joins them a little after it enters, and stays as long.
        /// </summary>
        public ReplicaList<TState> Drawn() => new(World.Smoother.ListDrawn(Definition, drawn));

        /// <summary>
        /// Listens to one field or nested struct, also on entering if it is not the default. For a reference, it waits until
        /// that resolves. With always, it runs even for a value that the game had predicted. Dispose of the result to stop.
        /// </summary>
        public IDisposable OnField(Field<TState> field, Action<Replica<TState>, TState> handler, bool always = false)
        {
            var wanted = new HashSet<Field>(Definition.Layout.Lookup(field.Path));
            return Callbacks.Fields.Add(handler, note =>
            {
                bool changed = false;
                foreach (FieldChange change in note.Fields) changed |= (change.Differs || always) && wanted.Contains(change.Field);
                if (changed) handler(Of(note), Binder.Load<TState>(note.Old));
            });
        }

        /// <summary>
        /// Listens to the elements of a collection. Those that a replica enters with are added. Dispose of the result to stop.
        /// </summary>
        public IDisposable OnElement<TKey, TValue>(
            CollectionField<TState, TKey, TValue> field, Action<Replica<TState>, Element<TKey, TValue>> handler)
        {
            Field wanted = Definition.Layout.Lookup(field.Path)[0];
            return Callbacks.Elements.Add(handler, note =>
            {
                foreach (FieldChange change in note.Fields)
                {
                    if (change.Field != wanted || change.Elements == null) continue;
                    foreach (ElementChange element in change.Elements) Tell(note, element);
                }
            });

            void Tell(Note note, ElementChange element)
            {
                try
                {
                    handler(Of(note), field.Load(element));
                }
                catch (Exception error)
                {
                    World.Reporter.Caught(error);
                }
            }
        }

        /// <summary>
        /// Asks a function about each actor as it arrives, with its state set. If that returns true, the actor enters once its
        /// Resume is called. Meanwhile its state is kept up, and its reliable calls are held.
        /// </summary>
        public void DeferEnter(Func<Replica<TState>, bool> wait) => Callbacks.Defer = actor => wait((Replica<TState>)actor);

        /// <summary>
        /// Is <see cref="DeferEnter"/> for a function that returns a task. The actor enters once that has ended, on any thread.
        /// </summary>
        public void DeferEnterUntil(Func<Replica<TState>, Task> load) => DeferEnter(actor =>
        {
            Task ready = load(actor);
            if (ready.IsCompletedSuccessfully) return false;
            World.Arrivals.ResumeAfter(actor, ready);
            return true;
        });

        /// <summary>
        /// The client's half of the server's Class.Place, with the same state. The replica is present at once, and stale until it
        /// enters. Place a level's replicas before LoadLevel, and those in no level before connecting, or their whole state is sent.
        /// </summary>
        public Replica<TState> Place(string name, TState state, string level = "")
        {
            if (Definition.IsSubobject) throw new InvalidOperationException($"{Definition.Name} is a subobject; use AttachPlaced");
            return (Replica<TState>)World.Placements.Place(level, name, DataOf(state));
        }

        /// <summary>The client's half of the server's Class.AttachPlaced.</summary>
        public Replica<TState> AttachPlaced(Replica parent, string name, TState state)
        {
            if (!Definition.IsSubobject || parent.World != World || parent.Placement == null || parent.Actor.Placement == null)
            {
                throw new InvalidOperationException($"{Definition.Name}: AttachPlaced needs a class of subobjects and a placed parent");
            }
            return (Replica<TState>)World.Placements.PlacePart(parent, name, DataOf(state));
        }

        private LevelData DataOf(TState state) => new(Definition, Binder.Store(state, new Cell[Definition.Layout.Size]));

        /// <summary>Returns an enumerator that allocates nothing.</summary>
        public ReplicaList<TState>.Enumerator GetEnumerator() => new ReplicaList<TState>(Definition.Entered).GetEnumerator();

        IEnumerator<Replica<TState>> IEnumerable<Replica<TState>>.GetEnumerator() => GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    }
}
