using System;
using System.Collections.Generic;

namespace Repgraph
{
    /// <summary>A client's end of the layer in docs/protocol-packets.md. Times are in milliseconds, and never go back.</summary>
    internal sealed class Flow
    {
        private const int MaxMessage = 1 << 20, MaxLead = 65535;
        private const double KeepAlive = 250, AckRepeat = 50, MaxHold = 70, Reordering = 20;

        public readonly RoundTrip RoundTrip = new();
        public readonly Outbox Outbox = new();
        public readonly Reassembly Messages = new(Outbox.Window, MaxMessage);
        /// <summary>The fragmented messages that the last packet completed.</summary>
        public readonly List<ArraySegment<byte>> Completed = new();
        public double Now;

        private readonly ReceivedPacketTracker received = new();
        private readonly FragmentedMessages fragmented = new();
        private readonly ByteWriter packet = new();
        private readonly double[] sentAt = new double[1024];
        private readonly double timeout;
        private long acked;
        private bool ackOwed;
        private int headerSize;
        private double heardAt, newestAt, dueAt, roundAt = double.NegativeInfinity;

        public Flow(double timeout, double now)
        {
            this.timeout = timeout;
            Now = heardAt = newestAt = dueAt = now;
        }

        /// <summary>How many packets have left, and so the number of the last.</summary>
        public long Sent { get; private set; }
        public long BytesSent { get; private set; }
        public long Lost { get; private set; }

        /// <summary>It has no link, so it must be given no packet, and asked for none.</summary>
        public bool Paused { get; private set; }

        /// <summary>Whether the next packet may hold more than acks.</summary>
        public bool Writable => Sent - acked < MaxLead / 2;

        /// <summary>Is for a link that has dropped. The messages that were on their way wait for the next.</summary>
        public void Pause()
        {
            Paused = true;
            Outbox.GiveUp(double.PositiveInfinity);
        }

        /// <summary>Goes on over a new link, with a packet due at once.</summary>
        public void Resume(double now)
        {
            Paused = false;
            heardAt = dueAt = now;
            RoundTrip.ChangePath();
        }

        /// <summary>Returns a packet's number, or 0 for a duplicate. It changes nothing.</summary>
        public long NumberOf(Packet arrived)
        {
            long number = received.NumberOf(arrived.LowNumber), ack = AckOf(arrived);
            if (number > received.Newest && (ack > Sent || arrived.Range > ack))
            {
                throw new MalformedException("it acks a packet that was never sent");
            }
            return number;
        }

        private long AckOf(Packet arrived) => acked + ((arrived.LowAck - acked) & 0xffff);

        /// <summary>Takes a packet's acks and chunks.</summary>
        public void Accept(Packet arrived, long number)
        {
            Completed.Clear();
            foreach (Chunk chunk in arrived.Chunks)
            {
                if (chunk.Kind == ChunkKind.Messages) Messages.Put(chunk);
                else fragmented.Put(chunk, Completed);
            }
            if (number > received.Newest) TakeAcks(arrived);
            received.Add(number);
            heardAt = Now;
            ackOwed |= arrived.Payload.Count > 0 || arrived.Chunks.Count > 0;
        }

        private void TakeAcks(Packet arrived)
        {
            long ack = AckOf(arrived);
            bool remembered = ack > acked && Sent - ack < sentAt.Length;
            double leftAt = sentAt[ack % sentAt.Length];
            if (remembered && !arrived.Held) RoundTrip.Sample(Now - leftAt);
            (acked, newestAt) = (ack, Now);
            Outbox.Acknowledge(arrived, ack);
            if (remembered) Lost += Outbox.GiveUp(leftAt - Reordering);
        }

        /// <summary>Returns a reason once the server has timed out.</summary>
        public Reason? CheckTimeout()
        {
            if (Paused) return null;
            if (Now - heardAt >= timeout) return new Reason(ReasonCode.TimedOut, $"nothing heard for {timeout / 1000}s");
            return Sent - acked >= MaxLead ? new Reason(ReasonCode.TimedOut, $"none of the last {MaxLead} packets was acked") : null;
        }

        /// <summary>Gives up on the packets that have waited too long, so that their messages are sent again.</summary>
        public void ResendOverdue()
        {
            int lost = Outbox.GiveUp(Now - RoundTrip.Patience);
            if (lost > 0) RoundTrip.BackOff();
            Lost += lost;
        }

        /// <summary>Starts the next packet, and returns the room for its payload.</summary>
        public int StartPacket()
        {
            received.WriteHeader(packet, Sent + 1);
            headerSize = packet.Length;
            return Packet.MaxSize - headerSize;
        }

        /// <summary>Returns the packet, which is empty if there is nothing to send and no ack is due.</summary>
        public ReadOnlySpan<byte> FinishPacket(ReadOnlySpan<byte> payload, bool withMessages)
        {
            packet.Append(payload);
            if (Writable && withMessages) Outbox.WriteChunks(packet, Sent + 1, Now);
            if (packet.Length == headerSize && !ackOwed && Now < dueAt) return default;
            if (Now - newestAt > MaxHold) packet.Buffer[0] |= Packet.HeldFlag;
            sentAt[++Sent % sentAt.Length] = Now;
            BytesSent += packet.Length;
            if (ackOwed || Now > roundAt) StartRound();
            return packet.Data;
        }

        /// <summary>Packets that leave together count as one telling of the acks.</summary>
        private void StartRound()
        {
            roundAt = Now;
            dueAt = Now + (ackOwed ? AckRepeat : KeepAlive);
            ackOwed = false;
            received.NoteRound();
        }
    }
}
