using System;
using System.Linq;

namespace Repgraph
{
    /// <summary>A client's replicas. It applies records to them, and throws if the server contradicts itself.</summary>
    internal sealed class World
    {
        public readonly Catalog Catalog;
        public readonly SteadyClock Clock;
        public readonly Reporter Reporter;
        public readonly Channels Channels = new();
        public readonly Glossary Glossary = new();
        public readonly Registry Registry = new();
        public readonly Levels Levels = new();
        public readonly TagLog Tags = new();
        public readonly Orphans Orphans;
        public readonly Notifier Notifier;
        public readonly References References;
        public readonly Arrivals Arrivals;
        public readonly Reconciler Reconciler;
        public readonly Placements Placements;
        public readonly Smoother Smoother;
        public readonly DrawnCalls DrawnCalls;
        public readonly Inputs Inputs;
        /// <summary>The axis that points up, as the server last said.</summary>
        public Height Height = Height.Z;

        private readonly int maxReplicas;

        public World(Catalog catalog, ClientOptions options)
        {
            Catalog = catalog;
            maxReplicas = options.MaxReplicas;
            Clock = new SteadyClock(options.Clock, options.Timeout.TotalMilliseconds);
            Reporter = new Reporter(Clock, options.Log);
            Orphans = new Orphans(this);
            Notifier = new Notifier(this);
            References = new References(this);
            Arrivals = new Arrivals(this);
            Reconciler = new Reconciler(this);
            Placements = new Placements(this);
            Smoother = new Smoother(this, options.InterpolationDelay.TotalMilliseconds);
            DrawnCalls = new DrawnCalls(this);
            Inputs = new Inputs(this);
        }

        /// <summary>Tells the game what has happened since the last frame.</summary>
        public void BeginFrame()
        {
            Reconciler.BeginFrame();
            Arrivals.AdmitResumed();
            Dispatch();
        }

        /// <summary>Has the placed replicas follow the news, and then tells the game all that has been noted.</summary>
        public void Dispatch()
        {
            Reconciler.Run();
            Notifier.Dispatch();
        }

        /// <summary>Acts on a record of state, unless its channel has a newer one.</summary>
        public void Apply(Record record, in Header header)
        {
            Channel channel = Channels.At(record.Channel);
            long previous = channel.Frame;
            if (header.Frame <= previous) return;
            Smoother.Frame = channel.Frame = header.Frame;
            Height = header.Height;
            Replica? actor = channel.Actor;
            switch (record.Kind)
            {
                case RecordKind.Update or RecordKind.Extended:
                    if (actor?.Class != record.Class) throw Contradiction();
                    actor.StateFrame = header.Frame;
                    if (record.IsExtended) Extend(actor, record, record.Carrier ?? actor.CarrierId, previous, status: false);
                    else Change(actor, record, status: false);
                    break;
                case RecordKind.Open:
                    Open(channel, record, previous);
                    break;
                case RecordKind.Close when actor != null:
                    Detach(actor);
                    Close(actor, record.Reason);
                    break;
                case RecordKind.Keep when actor is { IsKept: false }:
                    actor.IsKept = true;
                    if (actor.Phase == Phase.Entered) Notifier.Add(EventKind.Stale, actor);
                    break;
            }
        }

        private void Open(Channel channel, Record open, long previous)
        {
            Replica actor = channel.Actor ?? ReplicaFor(open, null);
            if (actor.Id != open.Id || actor.Class != open.Class) throw Contradiction();
            if (Orphans.Remove(actor)) previous = Math.Min(actor.StateFrame, channel.Frame);
            (channel.Actor, channel.Class) = (actor, actor.Class);
            (actor.Channel, actor.StateFrame) = (open.Channel, channel.Frame);
            if (channel.HeldCalls != null) (actor.HeldCalls ??= new()).AddRange(channel.HeldCalls);
            channel.HeldCalls = null;

            bool status = actor.IsKept || actor.Owned != open.Owned || actor.Autonomous != open.Autonomous
                || open.Pawn != Registry.Possesses(actor);
            Smoother.NoteOpen(actor);
            (actor.IsKept, actor.Owned, actor.Autonomous) = (false, open.Owned, open.Autonomous);
            if (open.Pawn) Registry.Possess(actor, channel.Frame);
            else Registry.Unpossess(actor);

            bool arriving = actor.Phase == Phase.Absent;
            if (arriving) actor.Phase = Phase.Deferred;
            CompleteExtension(open, actor);
            Extend(actor, open, open.Carrier ?? 0, previous, status);
            if (arriving) Arrivals.Admit(actor);
        }

        /// <summary>An open removes the subobjects that it does not list.</summary>
        private static void CompleteExtension(Record open, Replica actor)
        {
            if (!open.IsExtended)
            {
                (open.TeleportAge, open.Carrier) = (null, null);
                open.Steps.Clear();
                open.Removed.Clear();
            }
            if (actor.Parts != null) open.Removed.AddRange(actor.Parts.Keys.Except(open.Steps.Select(step => step.Id)));
        }

        /// <summary>Applies an actor's record, with its carrier, its teleport and its subobjects.</summary>
        private void Extend(Replica actor, Record record, long carrier, long previous, bool status)
        {
            if (carrier == actor.CarrierId) Change(actor, record, status);
            else ChangeCarrier(actor, record, carrier);
            if (record.TeleportAge < actor.StateFrame - previous)
            {
                actor.TeleportFrame = actor.StateFrame;
                actor.Course?.JumpTo(actor.StateFrame);
            }
            // A parent's ID is lower than its children's, so removals go from the highest and the rest from the lowest.
            record.Removed.Sort();
            for (int i = record.Removed.Count - 1; i >= 0; i--) RemovePart(actor, record.Removed[i]);
            foreach (ObjectState step in record.Steps) ChangePart(actor, step);
        }

        /// <summary>Has an actor get on a carrier or, with 0, off. Its record puts its state in the new terms.</summary>
        private void ChangeCarrier(Replica actor, Record record, long carrier)
        {
            Transform before = actor.WorldTransform();
            Change(actor, record, status: true);
            Transform boarded = actor.Phase == Phase.Entered ? before.Apply(actor.OwnTransform().Inverse) : Transform.Identity;
            actor.Ride = carrier == 0 ? null : new Ride(carrier, boarded, Registry);
            Smoother.NoteRide(actor);
        }

        private void Detach(Replica actor)
        {
            Channels.At(actor.Channel).Actor = null;
            actor.Channel = 0;
        }

        /// <summary>Returns the replica that an open is for: an orphan, one that left while deferred, a placed one or a new one.</summary>
        private Replica ReplicaFor(ObjectState state, Replica? parent)
        {
            Replica? known = Registry.Find(state.Id);
            if (known != null && parent == null && (Orphans.Contains(known) || Arrivals.Lingering.Remove(known))) return known;
            if (known is { Channel: not 0 } && parent == null)
            {
                // Its old channel's close has yet to arrive, and need not be waited for.
                Detach(known);
                Close(known, LeaveReason.Relevancy);
                return ReplicaFor(state, null);
            }
            if (known is { Phase: not Phase.Absent }) throw Contradiction();
            // A placed replica that is known has its room already.
            if (known == null && Registry.ById.Count >= maxReplicas)
            {
                throw new ConnectionException(ReasonCode.Overflow, $"over {maxReplicas} replicas; raise the client's MaxReplicas");
            }
            Replica replica = Placements.Claim(state, parent);
            replica.ForgetEdits();
            replica.Id = state.Id;
            Registry.ById[state.Id] = replica;
            if (parent != null) replica.AttachTo(parent);
            return replica;
        }

        /// <summary>Applies a patch to one replica, and notes what the game must be told. With no listener, it notes nothing.</summary>
        private void Change(Replica replica, ObjectState state, bool status)
        {
            ClassDefinition owner = replica.Class;
            Patch patch = state.Patch;
            Cell[] before = replica.Cells;
            Note? note = replica.Phase == Phase.Entered && (Notifier.IsWatched(owner) || Notifier.All.Any)
                ? Notifier.Draft(EventKind.Change, replica)
                : null;
            if (note != null && owner.Callbacks.WantsOld) note.KeepOld(owner.Layout, before);
            if (owner.Bridge == null) replica.Mirror.Apply(patch, state.Baseline ?? owner.Defaults, note?.Fields);
            else owner.Bridge.Apply(patch, replica.Mirror, replica.Placement?.Data.Baseline ?? owner.Defaults, note?.Fields);
            if (owner.IsSmoothed || replica.Course != null) Smoother.Sample(replica);
            if (patch.Faults != null && !replica.IsUnknown) NoteFaults(replica, patch);
            if (note != null) PostChange(note, status);
        }

        private void PostChange(Note note, bool status)
        {
            if (note.Fields.Count == 0 && !status)
            {
                Notifier.Discard(note);
                return;
            }
            for (int i = 0; note.Replica!.Class.Layout.Referring.Length > 0 && i < note.Fields.Count; i++)
            {
                if (note.Fields[i].Field.Type.HasRefs) References.Track(note.Replica, note.Fields[i].Field);
            }
            note.Status = status;
            Notifier.Post(note);
        }

        private void NoteFaults(Replica replica, Patch patch)
        {
            foreach (var (field, problem, cause) in patch.Faults!)
            {
                Notifier.AddFault(new Fault(problem, replica.ClassName, field.Name, replica.Id, cause));
            }
        }

        private void RemovePart(Replica actor, long id)
        {
            if (actor.Part(id) is not { } part) return;
            if (part.Placement != null) part.Placement.IsTombstone = true; // first, so that references to it unresolve
            Leave(part, LeaveReason.Destroyed);
            actor.RemovePart(id);
        }

        private void ChangePart(Replica actor, ObjectState step)
        {
            Replica? known = actor.Part(step.Id);
            if (known?.Class == step.Class)
            {
                Change(known, step, status: false);
                return;
            }
            Replica? parent = step.Parent == 0 ? actor : actor.Part(step.Parent);
            if (known != null || parent == null || !step.Patch.IsOpen || step.Id <= parent.Id) throw Contradiction();
            Replica part = ReplicaFor(step, parent);
            Change(part, step, status: false);
            part.Phase = Phase.Deferred;
            if (actor.Phase == Phase.Entered) Arrivals.Enter(part);
        }

        /// <summary>Ends an actor's stay.</summary>
        public void Close(Replica actor, LeaveReason given)
        {
            Orphans.Remove(actor);
            if (Arrivals.Linger(actor, given)) return;
            bool seen = actor.Phase == Phase.Entered;
            LeaveReason reason = actor.Placement?.EndStay(given) ?? given; // first, so that references to it unresolve
            Replica[] parts = actor.SortedParts();
            for (int i = parts.Length - 1; i >= 0; i--) Leave(parts[i], reason);
            Leave(actor, reason);
            Placements.Release(actor, reason, seen);
        }

        public void Leave(Replica replica, LeaveReason reason)
        {
            Placement? placement = replica.Placement;
            Smoother.Depart(replica, reason);
            if (replica.Phase == Phase.Entered)
            {
                Registry.RemoveEntered(replica);
                Notifier.Add(EventKind.Leave, replica).LeaveReason = reason;
                if (placement != null) placement.Shown = replica.Class.Layout.Clone(replica.Cells);
            }
            if (replica.Phase == Phase.Deferred && placement != null) Notifier.Appeared.Add(replica.Id); // it is present again
            Arrivals.Lingering.Remove(replica);
            Arrivals.DropCalls(replica);
            References.Forget(replica);
            Registry.Unpossess(replica);
            replica.Phase = Phase.Absent;
            replica.TeleportFrame = 0;
            if (placement == null && Registry.Find(replica.Id) == replica) Registry.ById.Remove(replica.Id);
        }

        /// <summary>Has every replica leave, as the connection has ended.</summary>
        public void Clear()
        {
            foreach (Replica actor in Registry.Actors())
            {
                actor.Channel = 0;
                Close(actor, LeaveReason.Disconnected);
            }
            Reconciler.DismissAll();
            Registry.Clear();
            Arrivals.Clear();
            Channels.Clear();
            Glossary.Clear();
            Tags.Clear();
            DrawnCalls.Clear();
            Smoother.Clear();
        }

        private static MalformedException Contradiction() => new("the server's state contradicts what it sent before");
    }
}
