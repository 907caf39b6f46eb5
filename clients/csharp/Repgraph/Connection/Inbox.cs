using System;
using System.Collections.Generic;

namespace Repgraph
{
    /// <summary>The packets yet to be applied. They are not acked until then, so dropping one is the same as losing it.</summary>
    internal sealed class Inbox
    {
        public const int Capacity = 4096;

        public readonly PacketQueue Packets = new(Capacity);
        /// <summary>The link ended after the last of them.</summary>
        public Reason? Closed;

        private readonly List<ArraySegment<byte>> listed = new();
        private readonly Packet packet = new();
        private readonly BitReader reader = new();

        public void Clear()
        {
            Packets.Clear();
            Closed = null;
        }

        /// <summary>Returns the kind of the server's first message, if one of the packets has it.</summary>
        public FromServer? FirstMessage()
        {
            foreach (ArraySegment<byte> bytes in Packets)
            {
                try
                {
                    foreach (Chunk chunk in packet.Parse(bytes).Chunks)
                    {
                        if (chunk is not { Kind: ChunkKind.Messages, Offset: 0 }) continue;
                        var stream = new ByteReader(chunk.Data);
                        stream.Varint(); // the message's size
                        return (FromServer)stream.Byte();
                    }
                }
                catch (MalformedException)
                {
                    // It is counted in its turn.
                }
            }
            return null;
        }

        /// <summary>
        /// Returns the frame up to which the waiting packets are better treated as lost: the server has made up for them, or
        /// they trail the newest by half a second. So after a pause the client goes to the present, with no replay.
        /// </summary>
        public long ObsoleteFrame(int tickRate)
        {
            listed.Clear();
            foreach (ArraySegment<byte> bytes in Packets) listed.Add(bytes);
            for (int i = listed.Count - 1; i >= 0; i--)
            {
                try
                {
                    if (packet.Parse(listed[i]).Payload.Count == 0) continue;
                    var header = new Header(reader.Start(packet.Payload));
                    // Once the link has ended, nothing will be sent again.
                    return Closed != null ? header.Settled : Math.Max(header.Settled, header.Frame - tickRate / 2 - 1);
                }
                catch (MalformedException)
                {
                    // It is counted in its turn.
                }
            }
            return 0;
        }
    }
}
