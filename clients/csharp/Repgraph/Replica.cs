using System;
using System.Collections.Generic;
using System.Linq;

namespace Repgraph
{
    /// <summary>Why a replica left.</summary>
    public enum LeaveReason
    {
        /// <summary>The server destroyed the actor, or removed or hid the subobject.</summary>
        Destroyed = 1,
        /// <summary>The actor is out of range, or hidden from this client.</summary>
        Relevancy,
        /// <summary>The client unloaded the actor's level.</summary>
        LevelUnloaded,
        /// <summary>The server tore it off, and the copy is the client's own.</summary>
        TornOff,
        /// <summary>The connection ended.</summary>
        Disconnected,
    }

    /// <summary>A deferred replica's state is kept up, but the game has not been told of it.</summary>
    internal enum Phase { Absent, Deferred, Entered }

    /// <summary>
    /// A client's copy of an actor or a subobject, of any class. It can still be read after it has left. For its state,
    /// test whether it is a <see cref="Replica{TState}"/>.
    /// </summary>
    public class Replica
    {
        internal readonly World World;
        internal readonly ClassDefinition Class;
        internal readonly Mirror Mirror;
        internal Phase Phase;
        /// <summary>The client's build lacks its class, or that of an object which it is attached to. So it stays deferred.</summary>
        internal bool IsUnknown;
        /// <summary>Itself, unless it is a subobject.</summary>
        internal Replica Actor;
        /// <summary>Set if either side placed it.</summary>
        internal ulong? Key;
        /// <summary>Set while it is the game's copy of a placed name.</summary>
        internal Placement? Placement;
        internal List<Reference>? References;
        internal Track? Track;
        /// <summary>Its place among those of its class that have entered.</summary>
        internal int EnteredIndex;

        // The rest is an actor's.
        /// <summary>It is 0 once the server has closed it.</summary>
        internal int Channel;
        internal bool IsKept, Owned, Autonomous;
        /// <summary>The frames of its last record of state, and of the last that told of a teleport.</summary>
        internal long StateFrame, TeleportFrame;
        internal List<ReceivedCall>? HeldCalls;
        internal Ride? Ride;
        internal Course? Course;
        /// <summary>Its parts by ID, and those of each parent. They are worked out when they are asked for.</summary>
        private Replica[]? sortedParts;
        private Dictionary<Replica, Replica[]>? children;

        internal Replica(World world, ClassDefinition owner)
        {
            (World, Class, Actor) = (world, owner, this);
            Mirror = new Mirror(owner.Layout, owner.Layout.Zero);
            IsUnknown = owner.Number < 0;
        }

        /// <summary>The same as on the server. For a placed replica, it is 0 until the server has spoken of it.</summary>
        public long Id { get; internal set; }

        /// <summary>The name of its class.</summary>
        public string ClassName => Class.Name;

        /// <summary>The game's own, for such things as its model.</summary>
        public object? Data { get; set; }

        /// <summary>Whether it has entered and not left, or is placed in a loaded level. References to it then resolve.</summary>
        public bool IsPresent => Phase == Phase.Entered || (Phase == Phase.Absent && Placement?.IsStanding == true);

        /// <summary>Whether it is not being updated: it is out of range and kept, or it is placed and has not entered.</summary>
        public bool IsStale => Actor.IsKept || (Placement != null && Phase == Phase.Absent);

        /// <summary>Whether this client owns the actor.</summary>
        public bool IsOwned => Actor.Owned;

        /// <summary>Whether this client plays the actor, and so may predict it.</summary>
        public bool IsAutonomous => Actor.Autonomous;

        /// <summary>What a subobject is attached to.</summary>
        public Replica? Parent { get; internal set; }

        /// <summary>Those attached directly to it, oldest first.</summary>
        public IReadOnlyList<Replica> Subobjects =>
            (Actor.children ??= Actor.GroupParts()).GetValueOrDefault(this) ?? Array.Empty<Replica>();

        /// <summary>Whether the actor rides on another, so that its position and its facing are relative to that one's.</summary>
        public bool Rides => Ride != null;

        /// <summary>What it rides on, if the client has that.</summary>
        public Replica? Carrier => Ride == null ? null : World.Registry.Present(Ride.Id);

        /// <summary>Where the actor is in the world, by the latest states of it and of its carriers.</summary>
        public (double X, double Y, double Z) WorldPosition
        {
            get
            {
                Vec position = Actor.WorldTransform().Position;
                return (position.X, position.Y, position.Z);
            }
        }

        /// <summary>The server's time at which it is drawn: the client's drawn time, or earlier if it is not sent in every frame.</summary>
        public TimeSpan DrawnTime => SteadyClock.Span(Math.Max(Actor.Course?.DrawnTime ?? World.Smoother.Timeline.Drawn, 0));

        /// <summary>Lets a deferred actor enter, in the next Update.</summary>
        public void Resume()
        {
            if (Parent == null && Phase == Phase.Deferred) World.Arrivals.ResumeLater(this);
        }

        /// <summary>The game's copy of the state, with its edits.</summary>
        internal Cell[] Cells
        {
            get
            {
                if (Mirror.IsEdited) StoreEdits();
                return Mirror.State;
            }
        }

        /// <summary>An actor's subobjects, at any depth.</summary>
        internal Dictionary<long, Replica>? Parts { get; private set; }

        internal long CarrierId => Ride?.Id ?? 0;

        /// <summary>Whether the client plays it now.</summary>
        internal bool IsPlayed => Phase == Phase.Entered && Parent == null && Autonomous && !IsKept;

        private protected virtual void StoreEdits() { }

        /// <summary>Takes the game's edits for the state received, so that the next open replaces them.</summary>
        internal void ForgetEdits() => Mirror.Restart(Cells);

        internal Replica? Part(long id) => Parts?.GetValueOrDefault(id);

        /// <summary>Returns an actor's subobjects, each after its parent.</summary>
        internal Replica[] SortedParts() => sortedParts ??= Parts?.Values.OrderBy(part => part.Id).ToArray() ?? Array.Empty<Replica>();

        private Dictionary<Replica, Replica[]> GroupParts() =>
            SortedParts()
                .Where(part => !part.IsUnknown)
                .GroupBy(part => part.Parent!)
                .ToDictionary(group => group.Key, group => group.ToArray());

        internal void AttachTo(Replica parent)
        {
            (Parent, Actor) = (parent, parent.Actor);
            IsUnknown = Class.Number < 0 || parent.IsUnknown;
            (Actor.Parts ??= new())[Id] = this;
            (Actor.sortedParts, Actor.children) = (null, null);
        }

        internal void RemovePart(long id)
        {
            Parts?.Remove(id);
            (sortedParts, children) = (null, null);
        }

        internal void ForgetParts() => (Parts, sortedParts, children) = (null, null, null);

        /// <summary>Returns its transform, which is relative if it rides.</summary>
        internal Transform OwnTransform() => Class.Layout.Transform.Read(Cells, World.Height);

        internal Transform WorldTransform() => Ride?.Basis().Apply(OwnTransform()) ?? OwnTransform();

        /// <summary>Sets a state to its own, with a rider's position and facing in the world's terms.</summary>
        internal Cell[] CopyInWorld(Cell[] state)
        {
            Cells.CopyTo(state, 0);
            if (Ride != null) Class.Layout.Transform.Rebase(state, Ride.Basis(), World.Height);
            return state;
        }
    }
}
