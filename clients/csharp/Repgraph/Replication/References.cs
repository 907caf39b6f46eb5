using System.Collections.Generic;
using System.Linq;

namespace Repgraph
{
    /// <summary>An ID that one of a replica's fields holds.</summary>
    internal sealed class Reference
    {
        public readonly Field Field;
        public readonly long Target;
        /// <summary>The game has been notified since the target last appeared.</summary>
        public bool Told;

        public Reference(Field field, long target) => (Field, Target) = (field, target);
    }

    /// <summary>Tracks who refers to whom, so that the game is told when a reference resolves.</summary>
    internal sealed class References
    {
        private readonly World world;
        private readonly Dictionary<long, Dictionary<Reference, Replica>> byTarget = new();
        private readonly List<long> ids = new();

        public References(World world) => this.world = world;

        public void TrackAll(Replica replica)
        {
            foreach (Field field in replica.Class.Layout.Referring) Track(replica, field);
        }

        /// <summary>Brings the index up to date with one of a replica's fields.</summary>
        public void Track(Replica replica, Field field)
        {
            List<Reference> references = replica.References ??= new();
            references.RemoveAll(reference => reference.Field == field && Unindex(reference));
            ids.Clear();
            field.Type.AddRefs(field.In(replica.Mirror.Received), ids);
            foreach (long target in ids)
            {
                var reference = new Reference(field, target);
                references.Add(reference);
                if (!byTarget.TryGetValue(target, out Dictionary<Reference, Replica>? referrers)) byTarget[target] = referrers = new();
                referrers[reference] = replica;
            }
        }

        private bool Unindex(Reference reference)
        {
            Dictionary<Reference, Replica> referrers = byTarget[reference.Target];
            if (referrers.Count == 1) byTarget.Remove(reference.Target);
            return referrers.Remove(reference);
        }

        /// <summary>Is for a replica that leaves.</summary>
        public void Forget(Replica replica)
        {
            replica.References?.RemoveAll(Unindex);
            if (replica.Placement?.IsStanding != true) Unresolve(replica.Id);
        }

        /// <summary>Has those that refer to a replica notified again if it comes back.</summary>
        public void Unresolve(long target)
        {
            if (!byTarget.TryGetValue(target, out Dictionary<Reference, Replica>? referrers)) return;
            foreach (Reference reference in referrers.Keys) reference.Told = false;
        }

        /// <summary>Leaves out the fields that are one reference to an absent target: their notifications wait for it.</summary>
        public void DropUnresolved(Replica replica, List<FieldChange> changes)
        {
            if (replica.Class.Layout.Referring.Length == 0) return;
            for (int i = changes.Count - 1; i >= 0; i--)
            {
                if (changes[i].Field.Type.HasRefs && !Resolves(replica, changes[i].Field)) changes.RemoveAt(i);
            }
        }

        private bool Resolves(Replica replica, Field field)
        {
            bool isSingle = field.Type.Kind == Kind.Ref;
            // One that left in the same packet has no references that are tracked.
            long only = isSingle && replica.Phase == Phase.Absent ? replica.Cells[field.Offset].Bits : 0;
            bool resolves = only == 0 || world.Registry.Present(only) != null;
            foreach (Reference reference in replica.References ?? Enumerable.Empty<Reference>())
            {
                if (reference.Field != field) continue;
                reference.Told = world.Registry.Present(reference.Target) != null;
                resolves = reference.Told || !isSingle;
            }
            return resolves;
        }

        /// <summary>
        /// Notes a change to each replica with references that some IDs resolve, and of which the game has not been told.
        /// </summary>
        public void NoteResolved(List<long> appeared)
        {
            if (byTarget.Count == 0) return;
            IEnumerable<Replica> referrers = appeared.Where(byTarget.ContainsKey).SelectMany(id => byTarget[id].Values);
            foreach (Replica replica in referrers.Distinct().OrderBy(replica => replica.Id))
            {
                List<Reference> resolved = replica.References!.FindAll(one => !one.Told && world.Registry.Present(one.Target) != null);
                if (resolved.Count == 0) continue;
                resolved.ForEach(reference => reference.Told = true);
                Note note = world.Notifier.Add(EventKind.Change, replica);
                note.KeepOld(replica.Class.Layout, replica.Cells);
                foreach (Field field in resolved.Select(reference => reference.Field).Distinct())
                {
                    if (field.Type.Kind == Kind.Ref) note.Old[field.Offset] = default; // it led nowhere until now
                    note.Fields.Add(new FieldChange(field, differs: true));
                }
            }
        }
    }
}
