namespace Repgraph
{
    /// <summary>The kinds of <see cref="ClientEvent"/>.</summary>
    public enum EventKind
    {
        /// <summary>The server has welcomed the client.</summary>
        Connect = 1,
        /// <summary>All that was relevant when the client joined has arrived.</summary>
        Complete,
        /// <summary>The whole view is being renewed, as after a jump.</summary>
        ViewIncomplete,
        /// <summary>The renewed view has arrived.</summary>
        ViewComplete,
        /// <summary>The link has dropped, and the connection can be resumed.</summary>
        Away,
        /// <summary>The connection has been resumed.</summary>
        Back,
        /// <summary>The connection has ended.</summary>
        Disconnect,
        /// <summary>The server has refused a level.</summary>
        LevelRefused,
        /// <summary>A replica has entered.</summary>
        Enter,
        /// <summary>A replica has changed.</summary>
        Change,
        /// <summary>An actor is out of range, and is kept.</summary>
        Stale,
        /// <summary>A replica has left.</summary>
        Leave,
        /// <summary>A call has arrived.</summary>
        Call,
        /// <summary>A game server has died, and some actors go back to earlier states.</summary>
        Rollback,
    }

    /// <summary>Anything that happens to a client, for code that serves every class.</summary>
    public readonly struct ClientEvent
    {
        internal ClientEvent(Note note)
        {
            (Kind, Replica, LeaveReason, Reason) = (note.Kind, note.Replica, note.LeaveReason, note.Reason);
            Name = note.Level ?? note.Call?.Definition.Name;
        }

        /// <summary>What happened.</summary>
        public EventKind Kind { get; }

        /// <summary>The replica that it happened to, if any.</summary>
        public Replica? Replica { get; }

        /// <summary>Why a replica left.</summary>
        public LeaveReason LeaveReason { get; }

        /// <summary>Why a link dropped, or a connection ended.</summary>
        public Reason? Reason { get; }

        /// <summary>That of a call or a level.</summary>
        public string? Name { get; }
    }
}
