using System;

namespace Repgraph
{
    /// <summary>The kinds of <see cref="Reason"/>, with their codes on the wire.</summary>
    public enum ReasonCode
    {
        /// <summary>The client chose to go.</summary>
        Left,
        /// <summary>The server is stopping.</summary>
        Shutdown,
        /// <summary>The server's game dropped the client.</summary>
        Kicked,
        /// <summary>The other side was silent for too long.</summary>
        TimedOut,
        /// <summary>Admission said no.</summary>
        Refused,
        /// <summary>The server has no room for another connection.</summary>
        Full,
        /// <summary>The two sides cannot play together as they are built or set up.</summary>
        Incompatible,
        /// <summary>One side passed the other's limits.</summary>
        Flooding,
        /// <summary>One side fell too far behind.</summary>
        Overflow,
        /// <summary>The path failed, or one side broke the protocol.</summary>
        Broken,
        /// <summary>Admission could not decide. Dial again later.</summary>
        Unavailable,
    }

    /// <summary>Why a connection ended, or never began. Both sides see the same one.</summary>
    public sealed class Reason
    {
        /// <summary>Makes a reason.</summary>
        public Reason(ReasonCode code, string text = "") => (Code, Text) = (code, text);

        /// <summary>Its kind.</summary>
        public ReasonCode Code { get; }

        /// <summary>What more there is to say, if anything.</summary>
        public string Text { get; }

        /// <summary>Whether the link failed, with no word from either side. Its connection may be resumed.</summary>
        internal bool IsDrop => Code is ReasonCode.TimedOut or ReasonCode.Broken;

        /// <summary>Returns the reason in an exception, or else a broken connection.</summary>
        internal static Reason For(Exception error) => error switch
        {
            ConnectionException known => known.Reason,
            MalformedException => new Reason(ReasonCode.Broken, error.Message),
            _ => new Reason(ReasonCode.Broken, error.ToString()),
        };

        /// <inheritdoc/>
        public override string ToString() => Text == "" ? Code.ToString() : $"{Code}: {Text}";
    }

    /// <summary>Thrown by a dial that fails.</summary>
    public sealed class ConnectionException : Exception
    {
        /// <summary>Wraps a reason.</summary>
        public ConnectionException(Reason reason) : base(reason.ToString()) => Reason = reason;

        internal ConnectionException(ReasonCode code, string text) : this(new Reason(code, text)) { }

        /// <summary>Why it failed.</summary>
        public Reason Reason { get; }
    }
}
