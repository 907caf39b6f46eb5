using System.Collections.Generic;
using System.Linq;

namespace Repgraph
{
    /// <summary>
    /// Has placed replicas follow the news of their names: once a whole packet is applied, and never during a stay.
    /// A replica is unbound until it has an ID, then standing, entered while it is relevant, and a tombstone once it is gone.
    /// </summary>
    internal sealed class Reconciler
    {
        private readonly World world;
        private readonly List<Placement> pending = new();
        /// <summary>Those that are pending from the next frame.</summary>
        private readonly List<Placement> postponed = new();
        private long frame = 1;

        public Reconciler(World world) => this.world = world;

        public void BeginFrame()
        {
            frame++;
            foreach (Placement placement in postponed) AddPending(placement);
            postponed.Clear();
        }

        private void AddPending(Placement placement)
        {
            if (!placement.IsPending) pending.Add(placement);
            placement.IsPending = true;
        }

        /// <summary>Notes that the server has, or had, the actor with an ID under a name.</summary>
        public void Hear(Placement placement, long id, bool gone)
        {
            if (id < placement.Id) return;
            placement.IsGone = gone || (placement.IsGone && id == placement.Id);
            placement.Id = id;
            AddPending(placement);
        }

        /// <summary>Notes the end of a stay, after which the replica may have news to follow.</summary>
        public void NoteLeave(Placement placement)
        {
            placement.LeftAt = frame;
            AddPending(placement);
        }

        public void DismissAll()
        {
            foreach (Placement placement in pending) placement.IsPending = false;
            pending.Clear();
            postponed.Clear();
        }

        public void Run()
        {
            foreach (Placement placement in pending)
            {
                placement.IsPending = false;
                if (placement.Replica.Placement == placement && placement.Replica.Phase == Phase.Absent) Reconcile(placement);
            }
            pending.Clear();
        }

        private void Reconcile(Placement placement)
        {
            if (placement.Id != placement.Bound)
            {
                if (placement.Bound != 0 && !placement.IsTombstone) Destroy(placement); // another actor has taken its name
                if (placement.LeftAt == frame)
                {
                    postponed.Add(placement); // this frame's events must show the old ID
                    return;
                }
                Rebind(placement, placement.Id);
                Register(placement);
            }
            if (placement.IsGone && !placement.IsTombstone) Destroy(placement);
        }

        /// <summary>Has a replica stand for another actor or, with 0, for none.</summary>
        public void Rebind(Placement placement, long id)
        {
            if (placement.Bound != 0)
            {
                Unbind(placement);
                Reset(placement);
            }
            placement.Bound = id;
        }

        public void Unbind(Placement placement)
        {
            foreach (Placement part in placement.Parts.Values) Unbind(part);
            Unregister(placement.Replica);
            placement.Replica.Id = 0;
        }

        /// <summary>Lets references to a placed actor's ID find its replica, unless that ID has come as another class.</summary>
        private void Register(Placement placement)
        {
            if (placement.Id == 0 || !world.Registry.ById.TryAdd(placement.Id, placement.Replica)) return;
            placement.Replica.Id = placement.Id;
            NotePresence(placement);
        }

        public void Unregister(Replica replica)
        {
            if (world.Registry.Find(replica.Id) != replica) return;
            world.Registry.ById.Remove(replica.Id);
            world.References.Unresolve(replica.Id);
        }

        /// <summary>Gives a replica that has not entered its placed state again.</summary>
        public void Reset(Placement placement)
        {
            foreach (Placement part in placement.Parts.Values) Reset(part);
            // The game has done away with what it showed.
            if (placement.IsTombstone || placement.Actor?.IsTombstone == true) placement.Shown = null;
            if (placement.IsTombstone && placement.Actor != null) Unbind(placement);
            placement.IsTombstone = false;
            placement.Replica.Ride = null;
            placement.Replica.Mirror.Restart(placement.Data.Baseline);
        }

        /// <summary>Is for a copy that the game has placed or loaded afresh. If its actor is gone, the server will say so again.</summary>
        public void Restart(Placement placement)
        {
            if (placement.IsGone) (placement.Id, placement.IsGone) = (0, false);
            if (placement.Id != placement.Bound)
            {
                Rebind(placement, 0);
                AddPending(placement);
            }
            Reset(placement);
        }

        /// <summary>Tells the game of a placed replica that was destroyed while it was irrelevant.</summary>
        public void Destroy(Placement placement)
        {
            placement.IsTombstone = true;
            NotePresence(placement);
            if (placement.InUnloadedLevel) return; // the game shows nothing of it
            placement.LeftAt = frame;
            world.Notifier.Add(EventKind.Enter, placement.Replica);
            world.Notifier.Add(EventKind.Leave, placement.Replica).LeaveReason = LeaveReason.Destroyed;
        }

        /// <summary>Tells the game of the placed subobjects that an actor has entered without.</summary>
        public void DestroyMissingParts(Placement actor)
        {
            foreach (Placement part in actor.Parts.Values.OrderBy(part => part.Key))
            {
                if (part.Replica.Phase == Phase.Absent && !part.IsTombstone) Destroy(part);
            }
        }

        /// <summary>Has references follow a copy that may have come or gone.</summary>
        public void NotePresence(Placement placement)
        {
            Replica replica = placement.Replica;
            if (replica.Id != 0 && replica.IsPresent) world.Notifier.Appeared.Add(replica.Id);
            else world.References.Unresolve(replica.Id);
            foreach (Placement part in placement.Parts.Values) NotePresence(part);
        }
    }
}
