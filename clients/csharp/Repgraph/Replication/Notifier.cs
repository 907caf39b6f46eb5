using System;
using System.Collections.Generic;
using System.Linq;

namespace Repgraph
{
    /// <summary>Something that the game has yet to be told. Notes are reused.</summary>
    internal sealed class Note
    {
        public EventKind Kind;
        public Replica? Replica;
        public LeaveReason LeaveReason;
        public Reason? Reason;
        public string? Level;
        public ReceivedCall? Call;
        /// <summary>Each of these stands in place of an event.</summary>
        public Fault? Fault;
        public Action? Settle;

        /// <summary>For a change: the role, owner or staleness changed. For Complete: no renewal of the view is under way.</summary>
        public bool Status;
        public readonly List<FieldChange> Fields = new();
        /// <summary>The state before, if HasOld is set.</summary>
        public Cell[] Old = Array.Empty<Cell>();
        public bool HasOld;

        /// <summary>The old state shares its lists, whose edits must not cost their length.</summary>
        public void KeepOld(Layout layout, Cell[] state)
        {
            if (Old.Length < layout.Size) Old = new Cell[layout.Size];
            layout.Copy(state, Old, liveLists: true);
            HasOld = true;
        }
    }

    /// <summary>Collects what a packet did, and tells the game once all of it has been applied.</summary>
    internal sealed class Notifier
    {
        /// <summary>Hears every event.</summary>
        public readonly Listeners All = new();
        /// <summary>The IDs that references can now find.</summary>
        public readonly List<long> Appeared = new();

        private readonly World world;
        private readonly Dictionary<EventKind, Listeners> ofConnection = new();
        private readonly Pool<Note> spare = new(() => new Note());
        private List<Note> notes = new(), telling = new();

        public Notifier(World world) => this.world = world;

        /// <summary>Returns the listeners for something that happens to the connection.</summary>
        public Listeners On(EventKind kind) => ofConnection.TryGetValue(kind, out Listeners? known) ? known : ofConnection[kind] = new();

        /// <summary>Returns a note that must then be posted or discarded.</summary>
        public Note Draft(EventKind kind, Replica? replica = null)
        {
            Note note = spare.Take();
            note.Kind = kind;
            note.Replica = replica;
            return note;
        }

        public void Post(Note note) => notes.Add(note);

        public void Discard(Note note)
        {
            (note.Replica, note.Reason, note.Level, note.Call, note.Fault, note.Settle) = (null, null, null, null, null, null);
            note.Status = note.HasOld = false;
            note.LeaveReason = default;
            note.Fields.Clear();
            spare.Return(note);
        }

        public Note Add(EventKind kind, Replica? replica = null)
        {
            Note note = Draft(kind, replica);
            Post(note);
            return note;
        }

        public void AddFault(Fault fault) => Add(default).Fault = fault;

        /// <summary>Has a request's task end in its turn, as the code that awaits it may then run at once.</summary>
        public void AddSettling(Action settle) => Add(default).Settle = settle;

        /// <summary>Whether anything needs to know which of a class's fields change.</summary>
        public static bool IsWatched(ClassDefinition owner) =>
            owner.Callbacks.WantsOld || owner.Callbacks.Elements.Any || owner.Layout.Referring.Length > 0;

        /// <summary>Notes an enter, with the replica's state as a change from what the game knew of it.</summary>
        public void AddEnter(Replica replica)
        {
            Appeared.Add(replica.Id);
            Note note = Add(EventKind.Enter, replica);
            ClassDefinition owner = replica.Class;
            if (!IsWatched(owner)) return;
            world.References.TrackAll(replica);
            // Their targets may have come while this one was away.
            if (replica.Placement != null && replica.References != null)
            {
                Appeared.AddRange(replica.References.Select(reference => reference.Target));
            }
            Cell[] before = replica.Placement?.LastShown ?? owner.Defaults, state = replica.Cells;
            if (owner.Callbacks.WantsOld) note.KeepOld(owner.Layout, before);
            foreach (Field field in owner.Layout.Fields)
            {
                Items items = field.Form == Form.Elements ? state[field.Offset].Items : Items.None;
                bool differs = !field.Equal(state, before);
                if (differs || items.Count > 0)
                {
                    note.Fields.Add(new FieldChange(field, differs, owner.Callbacks.Elements.Any ? Additions(items) : null));
                }
            }
        }

        private static List<ElementChange> Additions(Items items) =>
            Enumerable.Range(0, items.Count).Select(i => new ElementChange(items.KeyAt(i), null, items[i].ToArray())).ToList();

        public void Dispatch()
        {
            // A listener may place replicas, and so make more notes.
            while (notes.Count > 0 || Appeared.Count > 0)
            {
                foreach (Note note in notes)
                {
                    if (note.Fields.Count > 0) world.References.DropUnresolved(note.Replica!, note.Fields);
                }
                if (Appeared.Count > 0) world.References.NoteResolved(Appeared);
                Appeared.Clear();
                (notes, telling) = (telling, notes);
                foreach (Note note in telling)
                {
                    Tell(note);
                    Discard(note);
                }
                telling.Clear();
            }
        }

        private void Tell(Note note)
        {
            Reporter reporter = world.Reporter;
            if (note.Fault != null) reporter.Report(note.Fault);
            else if (note.Settle != null) note.Settle();
            else if (note.Kind == EventKind.Call) TellCall(note, note.Call!);
            else if (note.Replica != null) TellOfReplica(note, note.Replica.Class.Callbacks);
            else TellOfConnection(note);
        }

        private void TellCall(Note note, ReceivedCall call)
        {
            call.Definition.Listeners.Emit(note, world.Reporter);
            All.Emit(note, world.Reporter);
            if (call.Definition.DrawnListeners.Any) world.DrawnCalls.Add(call, note.Replica);
            else call.Release();
        }

        private void TellOfReplica(Note note, ClassCallbacks callbacks)
        {
            Reporter reporter = world.Reporter;
            if (note.Kind == EventKind.Change && note.Fields.Count == 0 && !note.Status) return;
            if (note.Kind == EventKind.Enter) callbacks.Enter.Emit(note, reporter);
            if (note.Kind == EventKind.Stale) callbacks.Stale.Emit(note, reporter);
            if (note.Kind == EventKind.Leave) callbacks.Leave.Emit(note, reporter);
            if (callbacks.Elements.Any) callbacks.Elements.Emit(note, reporter);
            if (note.HasOld && callbacks.Fields.Any) callbacks.Fields.Emit(note, reporter);
            if (note.HasOld && note.Kind == EventKind.Change) callbacks.Change.Emit(note, reporter);
            if (All.Any) All.Emit(note, reporter);
        }

        private void TellOfConnection(Note note)
        {
            Reporter reporter = world.Reporter;
            if (note.Kind == EventKind.LevelRefused && !On(note.Kind).Any)
            {
                reporter.Report(new Fault($"the server refused the level \"{note.Level}\""));
            }
            On(note.Kind).Emit(note, reporter);
            All.Emit(note, reporter);
        }
    }
}
