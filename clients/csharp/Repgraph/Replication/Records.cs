using System;
using System.Collections.Generic;

namespace Repgraph
{
    internal enum RecordKind { Update, Open, Extended, Close, Keep, Call, Symbol, Run }

    /// <summary>The start of a payload. Its frames count from the start of the connection.</summary>
    internal readonly struct Header
    {
        public const int MaxChannelBits = 22;

        public readonly long Frame;
        /// <summary>No packet of this frame or before is still awaited.</summary>
        public readonly long Settled;
        /// <summary>The bits of a channel number.</summary>
        public readonly int Width;
        public readonly Height Height;

        public Header(BitReader reader)
        {
            Frame = reader.Uvar();
            Settled = Frame - reader.Uvar(Frame);
            Width = (int)reader.Bits(5);
            Height = reader.Bool() ? Height.Y : Height.Z;
            if (Settled == Frame || Width is 0 or > MaxChannelBits) throw new MalformedException("a payload's header is wrong");
        }
    }

    /// <summary>An open or an update of an actor or a subobject, with what names it. These are reused.</summary>
    internal class ObjectState
    {
        public readonly Patch Patch = new();
        public ClassDefinition Class = null!;
        public long Id;
        /// <summary>A subobject's parent, or 0 if that is its actor.</summary>
        public long Parent;
        /// <summary>Set if it is placed.</summary>
        public ulong? Key;
        /// <summary>Set if it is relative: it builds on the placed state that has this checksum.</summary>
        public uint? Checksum;
        /// <summary>That state, once it has been found.</summary>
        public Cell[]? Baseline;
    }

    /// <summary>What a packet says of one channel. Its kind tells which of the rest are set.</summary>
    internal sealed class Record : ObjectState
    {
        public RecordKind Kind;
        public int Channel;
        public bool Owned, Autonomous, Pawn;
        public LeaveReason Reason;
        public Symbol? Symbol;
        /// <summary>Null for a receipt, and for a call that the client's build lacks.</summary>
        public ReceivedCall? Call;

        /// <summary>What follows is set only if it has an extension.</summary>
        public bool IsExtended;
        /// <summary>How many frames ago the actor last teleported, and the ID of what it rides on, if those are told.</summary>
        public long? TeleportAge, Carrier;
        /// <summary>The opens and updates of subobjects, by ID.</summary>
        public readonly List<ObjectState> Steps = new();
        public readonly List<long> Removed = new();

        public bool IsRelative => Checksum != null || (IsExtended && Steps.Exists(step => step.Checksum != null));
    }

    /// <summary>A call from the server. It goes back to its pool when the game has had it.</summary>
    internal sealed class ReceivedCall
    {
        public readonly CallDefinition Definition;
        public readonly Cell[] Args;
        /// <summary>The ID of the subobject that it is on, or 0.</summary>
        public long Part;
        /// <summary>What it was on when it came, if it is held and its actor had arrived.</summary>
        public Replica? Target;
        /// <summary>Set if a value does not fit, in which case the call is not made.</summary>
        public Fault? Fault;
        /// <summary>Roughly what it costs to hold, in bytes.</summary>
        public int Size;
        /// <summary>The name that a gateway gave it, or 0.</summary>
        public long Tag;

        /// <summary>
        /// For a reply: the number of its request's command, why it has no arguments if it has none, and a refusal's text.
        /// </summary>
        public long Request;
        public RequestFailure? Failure;
        public string Refusal = "";

        public ReceivedCall(CallDefinition definition) => (Definition, Args) = (definition, new Cell[definition.Layout.Size]);

        public void Release()
        {
            Target = null;
            Definition.Spare.Return(this);
        }
    }
}
