using System;
using System.Collections.Generic;
using System.Linq;

namespace Repgraph
{
    internal enum ChunkKind { Messages, Fragment, Cancel }

    internal struct Chunk
    {
        public ChunkKind Kind;
        public int Slot;
        public long Generation, Offset;
        public ArraySegment<byte> Data;
    }

    /// <summary>The parts of a packet, as docs/protocol-packets.md names them. They are views of its bytes.</summary>
    internal sealed class Packet
    {
        public const int MaxSize = 1160;
        /// <summary>What fits after the longest header.</summary>
        public const int MaxPayload = MaxSize - 136;
        public const byte BitmapFlag = 1, ChunksFlag = 2, HeldFlag = 4, ResumeFlag = 8;
        private const int MaxBitmap = 128;

        public int LowNumber, LowAck, Range;
        public bool Held;
        public ArraySegment<byte> Bitmap, Payload;
        public readonly List<Chunk> Chunks = new();

        public Packet Parse(ArraySegment<byte> bytes)
        {
            if (bytes.Count > MaxSize) throw new MalformedException("the packet is too long");
            var reader = new ByteReader(bytes);
            int flags = reader.Byte();
            if ((flags & ResumeFlag) != 0) throw new MalformedException("a reserved flag is set");
            Held = (flags & HeldFlag) != 0;
            LowNumber = (flags >> 4) | (reader.Byte() << 4) | (reader.Byte() << 12);
            LowAck = reader.Byte() | (reader.Byte() << 8);
            Range = (int)reader.Varint(longest: 2);
            Bitmap = (flags & BitmapFlag) != 0 ? reader.Take(reader.Byte()) : default;
            if (Bitmap.Count > MaxBitmap) throw new MalformedException("the bitmap is too long");
            Chunks.Clear();
            int payloadEnd = bytes.Count;
            if ((flags & ChunksFlag) != 0)
            {
                int footer = bytes.Count - 2;
                payloadEnd = footer - (bytes[footer] | (bytes[footer + 1] << 8));
                if (payloadEnd < reader.At || payloadEnd == footer) throw new MalformedException("the chunks' size is wrong");
                ParseChunks(new ByteReader(bytes.Slice(payloadEnd, footer - payloadEnd)));
            }
            Payload = bytes.Slice(reader.At, payloadEnd - reader.At);
            return this;
        }

        private void ParseChunks(ByteReader reader)
        {
            while (!reader.Done)
            {
                var chunk = new Chunk { Kind = (ChunkKind)reader.Byte() };
                if (chunk.Kind > ChunkKind.Cancel) throw new MalformedException("a chunk is of no known kind");
                if (chunk.Kind != ChunkKind.Messages) (chunk.Slot, chunk.Generation) = (reader.Byte(), reader.Varint());
                if (chunk.Kind != ChunkKind.Cancel) (chunk.Offset, chunk.Data) = (reader.Varint(), reader.Take(reader.Varint()));
                Chunks.Add(chunk);
            }
        }

        /// <summary>Whether it acks one of our packets, given the whole of its ack.</summary>
        public bool Acks(long number, long ack)
        {
            long bit = ack - number - Range;
            return number <= ack && (bit < 0 || (bit < 8 * Bitmap.Count && (Bitmap[(int)bit >> 3] & (1 << (int)(bit & 7))) != 0));
        }
    }
}
