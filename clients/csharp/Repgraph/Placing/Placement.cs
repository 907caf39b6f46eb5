using System.Collections.Generic;

namespace Repgraph
{
    /// <summary>A client's copy of one name in the level data, and what the server has said of that name.</summary>
    internal sealed class Placement
    {
        public readonly ulong Key;
        /// <summary>An actor has a level, and a subobject has the placement of its actor.</summary>
        public readonly Level? Level;
        public readonly Placement? Actor;
        /// <summary>An actor's placed subobjects.</summary>
        public readonly Dictionary<ulong, Placement> Parts = new();
        public LevelData Data;
        /// <summary>
        /// The state that its replica last left with. The game goes on showing that, so the next enter is a change from it.
        /// </summary>
        public Cell[]? Shown;
        /// <summary>The game has been told that the replica's actor or subobject is gone.</summary>
        public bool IsTombstone;

        // These are an actor's. The replica follows them when it is between stays.
        /// <summary>That of the last actor that the server has placed there.</summary>
        public long Id;
        /// <summary>That actor is destroyed.</summary>
        public bool IsGone;
        /// <summary>The ID of the actor that the replica stands for.</summary>
        public long Bound;
        /// <summary>The client's last frame in which the replica left.</summary>
        public long LeftAt;
        /// <summary>It has news to follow.</summary>
        public bool IsPending;

        public Placement(ulong key, Level? level, Placement? actor, LevelData data, Replica replica)
        {
            (Key, Level, Actor, Data, Replica) = (key, level, actor, data, replica);
            Adopt(replica);
        }

        public Replica Replica { get; private set; }

        public bool InUnloadedLevel => Level is { IsLoaded: false };

        /// <summary>Whether the replica is there even without the server.</summary>
        public bool IsStanding => !IsTombstone && (Actor?.IsStanding ?? (!IsGone && !InUnloadedLevel));

        /// <summary>The state that the game last knew it in.</summary>
        public Cell[] LastShown => Shown ?? Data.Baseline;

        public void Adopt(Replica replica) => (Replica, replica.Placement, replica.Key) = (replica, this, Key);

        /// <summary>Takes the server's reason for a leave, and returns the one for the game.</summary>
        public LeaveReason EndStay(LeaveReason given)
        {
            bool superseded = Id > Bound;
            bool destroyed = (IsGone || superseded) && given is not (LeaveReason.TornOff or LeaveReason.Disconnected);
            LeaveReason reason = destroyed ? LeaveReason.Destroyed : given;
            if (reason is LeaveReason.Destroyed or LeaveReason.TornOff)
            {
                IsTombstone = true;
                IsGone |= !superseded;
            }
            return reason;
        }
    }
}
