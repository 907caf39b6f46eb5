using System;

namespace Repgraph
{
    /// <summary>What the client made for one frame, which counts from the start of the connection. These are reused.</summary>
    internal sealed class MadeInput
    {
        public const int MaxSize = 128;

        public readonly byte[] Bytes = new byte[MaxSize];
        /// <summary>As the server will read it.</summary>
        public readonly Cell[] Value;
        public int Size;
        public long Frame;
        /// <summary>In whole milliseconds.</summary>
        public long Drawn;

        public MadeInput(Layout layout) => Value = new Cell[layout.Size];

        public ArraySegment<byte> Args => new(Bytes, 0, Size);

        /// <summary>Without a neighbour, it is compared with no bytes.</summary>
        public bool Repeats(MadeInput? neighbour) => Args.AsSpan().SequenceEqual(neighbour == null ? default : neighbour.Args.AsSpan());

        /// <summary>Returns about the bytes that it adds to a run that has its neighbour.</summary>
        public int SizeBeside(MadeInput? neighbour) => 3 + (Repeats(neighbour) ? 0 : Size);
    }

    /// <summary>The recent inputs of one declaration.</summary>
    internal sealed class InputLog
    {
        private const int MaxRun = 64;

        public readonly ServerCall Call;

        /// <summary>By frame.</summary>
        private readonly Ring<MadeInput> inputs = new();
        private readonly BitReader reader = new();
        /// <summary>The last frame that has been in a run.</summary>
        private long sent;
        /// <summary>The run that has been chosen.</summary>
        private int first, end;

        public InputLog(ServerCall call) => Call = call;

        public bool HasUnsent => inputs.Count > 0 && inputs.Last.Frame > sent;

        public void Add(long frame, long drawn, ArraySegment<byte> args)
        {
            if (args.Count > MadeInput.MaxSize)
            {
                throw new ArgumentException($"{Call.Own!.Name}: {args.Count} bytes are above the limit of {MadeInput.MaxSize}");
            }
            MadeInput input = inputs.Add() ??= new MadeInput(Call.Own!.Layout);
            args.CopyTo(input.Bytes);
            (input.Frame, input.Drawn, input.Size) = (frame, drawn, args.Count);
            Call.Read(reader.Start(input.Args), input.Value);
        }

        /// <summary>Returns the newest input for a frame or before.</summary>
        public MadeInput? Newest(long frame) => IndexFrom(frame + 1) is > 0 and int after ? inputs[after - 1] : null;

        public void ForgetBefore(double frame)
        {
            while (inputs.Count > 0 && inputs[0].Frame < frame) inputs.RemoveFirst();
        }

        /// <summary>Returns the index of the first input that is for a frame or later.</summary>
        private int IndexFrom(double frame)
        {
            int index = inputs.Count;
            while (index > 0 && inputs[index - 1].Frame >= frame) index--;
            return index;
        }

        /// <summary>
        /// Chooses the inputs to send in about so many bytes, and returns whether there are any: first those that never have been,
        /// and then those before them. A new input goes even if it is late, so that the server steers.
        /// </summary>
        public bool ChooseRun(InputClock clock, int room)
        {
            int timely = IndexFrom(clock.FirstTimely);
            first = end = 0;
            if (timely == inputs.Count && !HasUnsent) return false;
            first = Math.Min(Math.Max(IndexFrom(sent + 1), timely), inputs.Count - 1);
            end = first + 1;
            room -= inputs[first].SizeBeside(null);
            while (end < inputs.Count && Fits(inputs[end], inputs[end - 1], ref room)) end++;
            while (first > timely && Fits(inputs[first - 1], inputs[first], ref room)) first--;
            sent = inputs[end - 1].Frame;
            return true;
        }

        /// <summary>Takes the room for one more input, if it can join the run.</summary>
        private bool Fits(MadeInput input, MadeInput neighbour, ref int room)
        {
            bool fits = Math.Abs(input.Frame - neighbour.Frame) == 1 && end - first < MaxRun && input.SizeBeside(neighbour) <= room;
            if (fits) room -= input.SizeBeside(neighbour);
            return fits;
        }

        public void WriteRun(BitWriter writer)
        {
            if (first == end) return;
            writer.Uvar(Call.Number).Uvar(inputs[first].Frame).Uvar(end - first);
            for (int i = first; i < end; i++)
            {
                MadeInput? before = i > first ? inputs[i - 1] : null;
                bool changed = !inputs[i].Repeats(before);
                writer.Svar(inputs[i].Drawn - (before?.Drawn ?? 0)).Bool(changed);
                if (changed) writer.Bytes(inputs[i].Args);
            }
        }
    }
}
