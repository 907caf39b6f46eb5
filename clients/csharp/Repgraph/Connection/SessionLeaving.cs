using System;

namespace Repgraph
{
    // A session that has ended for the game. If the client chose to go, its link lingers until its last commands arrive.
    internal sealed partial class Session
    {
        private bool isFinished;

        /// <summary>It counts those that a server has acked, but may ignore for being in another schema.</summary>
        private bool OwesCommands => Uplink.OwesCommands || early.Count > 0;

        public void Finish(Reason reason)
        {
            isFinished = true;
            Requests.Cut(reason);
            Inbox.Packets.Clear();
            if (reason.Code == ReasonCode.Left && Inbox.Closed == null && !Resumption.IsAway) departures.Linger(this, world.Clock.Now);
            else Uplink.Close(reason);
        }

        /// <summary>Takes a step, and returns whether commands have yet to arrive.</summary>
        public bool Linger()
        {
            Flow.Now = world.Clock.Now;
            for (Poll(); Inbox.Packets.Count > 0; Inbox.Packets.Drop()) TakeLatePacket(Inbox.Packets.Oldest);
            Flow.ResendOverdue();
            if (OwesCommands) Uplink.Flush(Flow.Now);
            return OwesCommands && Uplink.Link != null && Inbox.Closed == null;
        }

        /// <summary>Reads only its acks, and the answer to the hello if commands wait for that.</summary>
        private void TakeLatePacket(ArraySegment<byte> bytes)
        {
            try
            {
                long number = Flow.NumberOf(packet.Parse(bytes));
                if (early.Count == 0) packet.Chunks.Clear();
                if (number != 0) Flow.Accept(packet, number);
                while (early.Count > 0 && Flow.Messages.TryTake(out ArraySegment<byte> message))
                {
                    var kind = (FromServer)reader.Start(message).Bits(8);
                    if (kind == FromServer.Schema) TakeDescription(reader);
                    if (kind == FromServer.Clock) early.Clear();
                }
            }
            catch (Exception error) when (error is MalformedException or ConnectionException)
            {
                // The link is about to close in any case.
            }
        }
    }
}
