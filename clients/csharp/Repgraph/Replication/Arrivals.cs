using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;

namespace Repgraph
{
    /// <summary>Lets actors enter, at once or when the game is ready, and holds their calls until then.</summary>
    internal sealed class Arrivals
    {
        private const int MaxHeldBytes = 16 << 20;
        /// <summary>How many torn-off actors may wait to enter. More go unseen.</summary>
        private const int MaxLingering = 1 << 14;

        /// <summary>The deferred actors whose stay has ended, and why.</summary>
        public readonly Dictionary<Replica, LeaveReason> Lingering = new();

        private readonly World world;
        /// <summary>The deferred actors that the game is ready for, and those for which it will be once a task ends.</summary>
        private readonly Queue<Replica> resumed = new();
        private readonly List<(Replica Actor, Task Ready)> loading = new();
        private int heldBytes;

        public Arrivals(World world) => this.world = world;

        /// <summary>Has an actor that has just arrived enter, unless the game defers it.</summary>
        public void Admit(Replica actor)
        {
            if (actor.IsUnknown) return;
            try
            {
                if (actor.Class.Callbacks.Defer?.Invoke(actor) == true) return;
            }
            catch (Exception error)
            {
                world.Reporter.Caught(error);
            }
            Announce(actor);
        }

        public void ResumeLater(Replica actor) => resumed.Enqueue(actor);

        public void ResumeAfter(Replica actor, Task ready) => loading.Add((actor, ready));

        /// <summary>Lets in the actors that the game has become ready for since the last frame.</summary>
        public void AdmitResumed()
        {
            if (loading.Count > 0) ReviewLoading();
            for (int left = resumed.Count; left > 0; left--)
            {
                Replica actor = resumed.Dequeue();
                if (actor.Phase == Phase.Deferred) Resume(actor);
            }
        }

        private void ReviewLoading() => loading.RemoveAll(one =>
        {
            if (!one.Ready.IsCompleted) return one.Actor.Phase != Phase.Deferred;
            if (one.Ready.Exception?.InnerException is { } error)
            {
                world.Notifier.AddFault(new Fault($"a task given to DeferEnter failed: {error.Message}", cause: error));
            }
            one.Actor.Resume();
            return true;
        });

        /// <summary>Enters those deferred actors that have something to hand over, and cannot wait as the connection has ended.</summary>
        public void AdmitOwed()
        {
            foreach (Replica actor in world.Registry.Actors())
            {
                bool owed = actor.HeldCalls?.Count > 0 || Lingering.ContainsKey(actor);
                if (actor.Phase == Phase.Deferred && owed && !actor.IsUnknown) Resume(actor);
            }
        }

        /// <summary>Enters a deferred actor, which then leaves if its stay has ended.</summary>
        private void Resume(Replica actor)
        {
            Announce(actor);
            world.Dispatch();
            if (Lingering.TryGetValue(actor, out LeaveReason reason)) world.Close(actor, reason);
        }

        /// <summary>Has an actor and its subobjects enter, and delivers the calls that it held.</summary>
        private void Announce(Replica actor)
        {
            Enter(actor);
            foreach (Replica part in actor.SortedParts()) Enter(part);
            if (actor.Placement != null) world.Reconciler.DestroyMissingParts(actor.Placement);
            if (actor.IsKept) world.Notifier.Add(EventKind.Stale, actor);
            if (actor.HeldCalls != null) DeliverHeld(actor, actor.HeldCalls);
            DropCalls(actor);
        }

        /// <summary>A subobject that has left since its call came enters for the sake of that, and leaves again.</summary>
        private void DeliverHeld(Replica actor, List<ReceivedCall> calls)
        {
            var departed = new SortedDictionary<long, Replica>();
            foreach (ReceivedCall call in calls)
            {
                for (Replica? part = call.Target; part?.Parent != null && actor.Part(part.Id) == null; part = part.Parent)
                {
                    departed[part.Id] = part;
                }
            }
            foreach (Replica part in departed.Values) Enter(part);
            foreach (ReceivedCall call in calls) Deliver(call, TargetOf(call, actor) ?? departed.GetValueOrDefault(call.Part));
            foreach (Replica part in departed.Values.Reverse()) world.Leave(part, LeaveReason.Destroyed);
        }

        public void Enter(Replica replica)
        {
            if (replica.IsUnknown || replica.Phase == Phase.Entered) return;
            replica.Phase = Phase.Entered;
            Registry.AddEntered(replica);
            world.Notifier.AddEnter(replica);
        }

        /// <summary>Keeps a deferred actor that leaves, if it has calls or a torn-off copy to hand over. Returns whether it did.</summary>
        public bool Linger(Replica actor, LeaveReason reason)
        {
            bool owed = actor.HeldCalls?.Count > 0 || (reason == LeaveReason.TornOff && Lingering.Count < MaxLingering);
            if (actor.Phase != Phase.Deferred || actor.IsUnknown || reason == LeaveReason.Disconnected || !owed) return false;
            Lingering[actor] = reason;
            return true;
        }

        /// <summary>Delivers a call, or holds a reliable one until its actor has entered.</summary>
        public void TakeCall(int channel, ReceivedCall call, bool reliable)
        {
            Replica? actor = world.Channels.Peek(channel)?.Actor;
            if (actor?.IsUnknown == true) return;
            if (call.Fault != null) world.Notifier.AddFault(call.Fault);
            else if (channel == 0 || actor?.Phase == Phase.Entered) Deliver(call, TargetOf(call, actor));
            else if (reliable) Hold(call, channel, actor);
        }

        private void Hold(ReceivedCall call, int channel, Replica? actor)
        {
            heldBytes += call.Size;
            if (heldBytes > MaxHeldBytes)
            {
                throw new ConnectionException(
                    ReasonCode.Overflow,
                    $"over {MaxHeldBytes} bytes of calls wait for actors to enter, the last being {call.Definition.Name}");
            }
            call.Target = TargetOf(call, actor);
            (actor != null ? actor.HeldCalls ??= new() : world.Channels.At(channel).HeldCalls ??= new()).Add(call);
        }

        private void Deliver(ReceivedCall call, Replica? target)
        {
            if ((target?.ClassName ?? "") == call.Definition.ClassName && target?.IsUnknown != true)
            {
                world.Notifier.Add(EventKind.Call, target).Call = call;
            }
        }

        /// <summary>Returns the actor, or the subobject of it that a call is on if it has that.</summary>
        private static Replica? TargetOf(ReceivedCall call, Replica? actor) => call.Part == 0 ? actor : actor?.Part(call.Part);

        public void DropCalls(Replica actor)
        {
            heldBytes -= actor.HeldCalls?.Sum(call => call.Size) ?? 0;
            actor.HeldCalls = null;
        }

        /// <summary>Is for calls whose actor never came, and whose repeats are therefore wanted.</summary>
        public void DropCalls(Channel channel) => channel.HeldCalls?.ForEach(call =>
        {
            heldBytes -= call.Size;
            world.Tags.Forget(call.Tag);
        });

        public void Clear()
        {
            heldBytes = 0;
            resumed.Clear();
            loading.Clear();
        }
    }
}
