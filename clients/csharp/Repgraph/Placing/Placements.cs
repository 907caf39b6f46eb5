using System;
using System.Collections.Generic;
using System.Linq;

namespace Repgraph
{
    /// <summary>The game's copies of the level data, by key. It decides which replica serves each name.</summary>
    internal sealed class Placements
    {
        private readonly World world;
        private readonly Dictionary<ulong, Placement> byKey = new();
        /// <summary>The placed actors that came with no copy to take their state.</summary>
        private readonly Dictionary<ulong, Replica> uncopied = new();

        public Placements(World world) => this.world = world;

        private Reconciler Reconciler => world.Reconciler;

        public Placement? Find(ulong key) => byKey.GetValueOrDefault(key);

        public Replica Place(string levelName, string name, LevelData data)
        {
            Levels.CheckName(name, "a placed actor");
            if (levelName != "") Levels.CheckName(levelName, "a level");
            ulong key = LevelData.KeyOf(levelName, name);
            Level level = world.Levels.Named(levelName);
            Placement placement = byKey.GetValueOrDefault(key) ?? Add(key, level, data);
            if (placement.Data.Class != data.Class) ChangeClass(placement, data);
            placement.Data = data;
            if (placement.Replica.Phase == Phase.Absent)
            {
                placement.Shown = null;
                Reconciler.Restart(placement);
            }
            if (level.IsLoaded) world.Levels.WithNewCopies.Add(level);
            return placement.Replica;
        }

        private Placement Add(ulong key, Level level, LevelData data)
        {
            var placement = new Placement(key, level, null, data, NewCopy(data)) { Id = world.Glossary.IdOf(key) };
            byKey[key] = placement;
            level.Copies.Add(placement);
            AdoptArrival(placement);
            return placement;
        }

        private void ChangeClass(Placement placement, LevelData data)
        {
            Disown(placement);
            placement.Parts.Clear();
            placement.Bound = 0;
            long id = world.Glossary.IdOf(placement.Key);
            // It may have been gone only for being of another class.
            if (id >= placement.Id) (placement.Id, placement.IsGone) = (id, false);
            placement.Adopt(NewCopy(data));
            AdoptArrival(placement);
        }

        private Replica NewCopy(LevelData data)
        {
            Replica copy = data.Class.Make(world, data.Class);
            copy.Mirror.Restart(data.Baseline);
            return copy;
        }

        /// <summary>Swaps a new copy for the replica that the server has already sent for its name, if there is one.</summary>
        private void AdoptArrival(Placement placement)
        {
            Replica? arrival = uncopied.GetValueOrDefault(placement.Key);
            if (arrival?.Class != placement.Replica.Class) return;
            uncopied.Remove(placement.Key);
            placement.Adopt(arrival);
            placement.Id = placement.Bound = arrival.Id;
            placement.IsGone = placement.IsTombstone = false;
        }

        /// <summary>The parent and its actor must be placed.</summary>
        public Replica PlacePart(Replica parent, string name, LevelData data)
        {
            Placement actor = parent.Actor.Placement!;
            ulong key = LevelData.KeyOf("", name);
            Placement? old = actor.Parts.GetValueOrDefault(key);
            if (old?.Data.Class == data.Class)
            {
                old.Data = data;
                if (old.Replica.Phase != Phase.Absent) return old.Replica;
                old.Shown = null;
                old.Replica.Parent = parent;
                Reconciler.Reset(old);
                return old.Replica;
            }
            if (old != null) Disown(old);
            Replica? replica = parent.Actor.SortedParts().FirstOrDefault(part => part.Key == key && part.Class == data.Class);
            if (replica == null)
            {
                replica = NewCopy(data);
                (replica.Parent, replica.Actor) = (parent, parent.Actor);
            }
            actor.Parts[key] = new Placement(key, null, actor, data, replica);
            return replica;
        }

        /// <summary>Makes ordinary replicas of a placement's, and of its subobjects'.</summary>
        private void Disown(Placement placement)
        {
            foreach (Placement part in placement.Parts.Values) Disown(part);
            placement.Replica.Placement = null;
            if (placement.Replica.Phase == Phase.Absent) Reconciler.Unregister(placement.Replica);
            else if (placement.Actor == null) uncopied[placement.Key] = placement.Replica;
        }

        /// <summary>Leaves a placement's replicas to the game, and gives it new ones.</summary>
        private void Renew(Placement placement)
        {
            Disown(placement);
            var successors = new Dictionary<Replica, Replica>();
            foreach (Placement each in placement.Parts.Values.Prepend(placement))
            {
                Replica old = each.Replica;
                each.Adopt(successors[old] = NewCopy(each.Data));
                each.Shown = null;
                each.Replica.Parent = old.Parent;
            }
            foreach (Placement part in placement.Parts.Values)
            {
                part.Replica.Actor = placement.Replica;
                part.Replica.Parent = successors.GetValueOrDefault(part.Replica.Parent!) ?? placement.Replica;
            }
        }

        /// <summary>Loads or unloads a level, and has its copies follow. It returns the level, if that changed it.</summary>
        public Level? SetLoaded(string name, bool loaded)
        {
            if ((loaded ? world.Levels.Load(name) : world.Levels.Unload(name)) is not { } level) return null;
            foreach (Placement placement in level.Copies.Where(copy => copy.Replica.Phase == Phase.Absent))
            {
                if (loaded)
                {
                    placement.Id = Math.Max(placement.Id, world.Glossary.IdOf(placement.Key));
                    Reconciler.Restart(placement);
                }
                Reconciler.NotePresence(placement);
            }
            return level;
        }

        public void ForgetLevel(string name)
        {
            foreach (Placement placement in world.Levels.Remove(name))
            {
                Disown(placement);
                byKey.Remove(placement.Key);
            }
        }

        /// <summary>Is for a new connection, on which the old IDs may name other actors.</summary>
        public void Restart()
        {
            foreach (Placement placement in byKey.Values)
            {
                (placement.Id, placement.IsGone) = (0, false);
                Reconciler.Restart(placement);
            }
        }

        /// <summary>Notes that the server has, or had, the actor with an ID under a key.</summary>
        public void Hear(ulong key, long id, bool gone = false)
        {
            if (id != 0 && byKey.TryGetValue(key, out Placement? placement)) Reconciler.Hear(placement, id, gone);
        }

        /// <summary>
        /// Gives an open and its steps the placed states that they build on, and returns whether the client has them all.
        /// </summary>
        public bool SupplyBaselines(ulong key, Record open)
        {
            Placement? actor = byKey.GetValueOrDefault(key);
            return Supply(open, actor)
                && (!open.IsExtended || open.Steps.TrueForAll(step => Supply(step, actor?.Parts.GetValueOrDefault(step.Key ?? 0))));
        }

        private static bool Supply(ObjectState state, Placement? placement)
        {
            if (state.Checksum == null || (state.Class.Number < 0 && state.Class.Layout.Size == 0)) return true;
            // A bridged class's checksum is of another layout.
            if (state.Class.Bridge != null || placement?.Data.Class != state.Class || placement.Data.Checksum != state.Checksum)
            {
                return false;
            }
            state.Baseline = placement.Data.Baseline;
            return true;
        }

        /// <summary>Returns the replica for an open: the game's copy or, if it has none of that class, a new one.</summary>
        public Replica Claim(ObjectState open, Replica? parent)
        {
            Replica? copy = open.Key is not { } key ? null : parent == null ? ClaimActor(key, open) : ClaimPart(key, open, parent.Actor);
            if (copy != null) return copy;
            Replica replica = open.Class.Make(world, open.Class);
            replica.Key = open.Key;
            if (open.Key != null && parent == null) uncopied[open.Key.Value] = replica;
            return replica;
        }

        private Replica? ClaimActor(ulong key, ObjectState open)
        {
            Hear(key, open.Id);
            if (!byKey.TryGetValue(key, out Placement? placement)) return null;
            // An earlier actor of the name may still be deferred, with calls to deliver.
            if (placement.Replica.Phase != Phase.Absent) Renew(placement);
            if (placement.Data.Class == open.Class)
            {
                if (placement.Bound != open.Id) Reconciler.Rebind(placement, open.Id);
                placement.IsTombstone = false;
                return placement.Replica;
            }
            if (placement.Id != open.Id) return null;
            // What the game placed is not what stands there.
            Reconciler.Unbind(placement);
            (placement.Bound, placement.IsGone) = (placement.Id, true);
            return null;
        }

        private Replica? ClaimPart(ulong key, ObjectState open, Replica actor)
        {
            Placement? placement = actor.Placement?.Parts.GetValueOrDefault(key);
            if (placement?.Data.Class != open.Class || placement.Replica.Phase != Phase.Absent) return null;
            Reconciler.Unregister(placement.Replica);
            placement.IsTombstone = false;
            return placement.Replica;
        }

        /// <summary>Readies an actor's name for its next stay. The game has seen an actor that had entered.</summary>
        public void Release(Replica actor, LeaveReason reason, bool seen)
        {
            if (actor.Placement is not { } placement)
            {
                if (actor.Key is { } key && uncopied.GetValueOrDefault(key) == actor) uncopied.Remove(key);
                return;
            }
            actor.ForgetParts();
            actor.IsKept = false;
            if (!seen && placement.IsTombstone) Reconciler.Destroy(placement);
            if (reason == LeaveReason.TornOff) Renew(placement); // the copy is the game's own from here on
            Reconciler.NoteLeave(placement);
        }
    }
}
