using System;
using System.Collections.Generic;
using System.Linq;

namespace Repgraph
{
    /// <summary>The reliable messages that the server has yet to ack.</summary>
    internal sealed class Outbox
    {
        public const int Window = 256 << 10;
        /// <summary>With its head and the footer, a chunk of this size fits after any header.</summary>
        private const int PieceSize = 1000;
        /// <summary>The most that a chunk's kind, offset and size take.</summary>
        private const int ChunkHead = 10;

        /// <summary>A part of the stream. It is cut once, and resent as it is.</summary>
        private sealed class Piece
        {
            public readonly byte[] Bytes = new byte[PieceSize];
            public long Offset;
            public int Size;
            public bool Sealed;
            /// <summary>The packet that carries it now, or 0 while it waits for one.</summary>
            public long Packet;
            public double SentAt;
        }

        private readonly List<Piece> pieces = new();
        private readonly Pool<Piece> spare = new(() => new Piece());
        private readonly Queue<long> messageEnds = new();
        private readonly ByteWriter length = new();
        private long end;
        /// <summary>The bytes of the pieces that wait for a packet.</summary>
        private int waiting;

        /// <summary>How much of the stream has been acked without a hole.</summary>
        public long Acked => pieces.Count > 0 ? pieces[0].Offset : end;

        public long Queued => end - Acked;

        /// <summary>How many messages are unacked.</summary>
        public int Messages => messageEnds.Count;

        /// <summary>How much of a packet it would take to send all that waits.</summary>
        public int RoomWanted => waiting > 0 ? waiting + 2 * ChunkHead + 2 : 0;

        /// <summary>Returns where the message ends in the stream.</summary>
        public long Push(ReadOnlySpan<byte> message)
        {
            length.Length = 0;
            length.Varint(message.Length);
            Append(length.Data);
            Append(message);
            messageEnds.Enqueue(end);
            return end;
        }

        private void Append(ReadOnlySpan<byte> bytes)
        {
            while (bytes.Length > 0)
            {
                Piece piece = pieces.Count > 0 && pieces[^1] is { Sealed: false, Size: < PieceSize } last ? last : AddPiece();
                int size = Math.Min(bytes.Length, PieceSize - piece.Size);
                bytes.Slice(0, size).CopyTo(piece.Bytes.AsSpan(piece.Size));
                bytes = bytes.Slice(size);
                piece.Size += size;
                waiting += size;
                end += size;
            }
        }

        private Piece AddPiece()
        {
            Piece piece = spare.Take();
            (piece.Offset, piece.Size, piece.Sealed, piece.Packet) = (end, 0, false, 0);
            pieces.Add(piece);
            return piece;
        }

        /// <summary>Adds to a packet the waiting chunks that fit, and notes that it carries them.</summary>
        public void WriteChunks(ByteWriter packet, long number, double now)
        {
            int start = packet.Length;
            foreach (Piece piece in pieces)
            {
                if (waiting == 0 || piece.Offset + piece.Size > Acked + Window) break;
                if (piece.Packet != 0) continue;
                if (packet.Length + ChunkHead + piece.Size + 2 > Packet.MaxSize) break;
                packet.Fixed((int)ChunkKind.Messages, 1);
                packet.Varint(piece.Offset);
                packet.Varint(piece.Size);
                packet.Append(piece.Bytes.AsSpan(0, piece.Size));
                waiting -= piece.Size;
                (piece.Sealed, piece.Packet, piece.SentAt) = (true, number, now);
            }
            if (packet.Length == start) return;
            packet.Buffer[0] |= Packet.ChunksFlag;
            packet.Fixed(packet.Length - start, 2);
        }

        /// <summary>Forgets what the acked packets carried.</summary>
        public void Acknowledge(Packet packet, long ack)
        {
            int kept = 0;
            for (int i = 0; i < pieces.Count; i++)
            {
                Piece piece = pieces[i];
                if (piece.Packet != 0 && packet.Acks(piece.Packet, ack)) spare.Return(piece);
                else pieces[kept++] = piece;
            }
            pieces.RemoveRange(kept, pieces.Count - kept);
            while (messageEnds.Count > 0 && messageEnds.Peek() <= Acked) messageEnds.Dequeue();
        }

        /// <summary>Has what left before a time sent again, and returns about how many packets that was.</summary>
        public int GiveUp(double before)
        {
            int lost = 0;
            long last = 0;
            foreach (Piece piece in pieces)
            {
                if (piece.Packet == 0 || piece.SentAt >= before) continue;
                if (piece.Packet != last) lost++;
                last = piece.Packet;
                piece.Packet = 0;
                waiting += piece.Size;
            }
            return lost;
        }
    }
}
