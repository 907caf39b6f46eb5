using System;
using System.Collections.Generic;

namespace Repgraph
{
    /// <summary>The slots in which fragmented messages arrive. Each is reliable by itself, and waits for no other.</summary>
    internal sealed class FragmentedMessages
    {
        private const int Slots = 256, Window = 1 << 20, MaxMessage = 16 << 20, MaxUnfinished = (48 << 20) + (16 << 10);

        private readonly long[] generations = new long[Slots];
        private readonly Reassembly?[] open = new Reassembly?[Slots];
        private int unfinished;

        /// <summary>Stores a chunk, and lists the message that it completes, if any.</summary>
        public void Put(in Chunk chunk, List<ArraySegment<byte>> whole)
        {
            int slot = chunk.Slot;
            if (chunk.Generation > generations[slot])
            {
                Close(slot);
                generations[slot] = chunk.Generation;
                open[slot] = new Reassembly(Window, MaxMessage);
            }
            if (open[slot] is not { } stream || chunk.Generation < generations[slot]) return;
            if (chunk.Kind == ChunkKind.Cancel)
            {
                Close(slot);
                return;
            }
            int before = stream.Size;
            stream.Put(chunk);
            bool complete = stream.TryTake(out ArraySegment<byte> message);
            unfinished += stream.Size - before;
            if (unfinished > MaxUnfinished)
            {
                throw new ConnectionException(
                    ReasonCode.Overflow, $"more than {MaxUnfinished} bytes of fragmented messages are unfinished");
            }
            if (!complete) return;
            if (stream.Size > 0) throw new MalformedException("a fragmented message runs past its length");
            Close(slot);
            whole.Add(message);
        }

        private void Close(int slot)
        {
            unfinished -= open[slot]?.Size ?? 0;
            open[slot] = null;
        }
    }
}
