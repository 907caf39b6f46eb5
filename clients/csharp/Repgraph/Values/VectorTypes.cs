using System;

namespace Repgraph
{
    internal sealed class PositionType : MotionType
    {
        private readonly Quantizer quantizer;

        public PositionType(TypeDescription description) : base(description) => quantizer = new Quantizer(description);

        public override long FixedWeight => 32;

        public override Steps ReadSteps(BitReader reader) => new(ReadAxis(reader), ReadAxis(reader), Size > 2 ? ReadAxis(reader) : 0);

        private static long ReadAxis(BitReader reader)
        {
            long steps = reader.Svar();
            return steps is >= -int.MaxValue and <= int.MaxValue ? steps : throw new MalformedException("a position is outside its range");
        }

        public override void Write(BitWriter writer, ReadOnlySpan<Cell> value)
        {
            for (int i = 0; i < Size; i++) writer.Svar(quantizer.Within(value[i].Number, -int.MaxValue, int.MaxValue));
        }

        public override Steps Quantize(ReadOnlySpan<Cell> value)
        {
            Steps steps = default;
            for (int i = 0; i < Size; i++) steps[i] = (long)quantizer.Nearest(value[i].Number);
            return steps;
        }

        /// <summary>Its numbers wrap at 32 bits.</summary>
        public override bool Store(in Steps steps, Span<Cell> value) =>
            Set(ref value[0], quantizer.Value((int)steps.X))
            | Set(ref value[1], quantizer.Value((int)steps.Y))
            | (Size > 2 && Set(ref value[2], quantizer.Value((int)steps.Z)));

        public override bool Near(ReadOnlySpan<Cell> a, ReadOnlySpan<Cell> b) => AxesAreWithin(a, b, 1, Description.Step);
    }

    internal sealed class VectorType : MotionType
    {
        public readonly SteppedType Axis;

        public VectorType(TypeDescription description) : base(description) => Axis = new SteppedType(description.Elem!);

        public override long FixedWeight => Size * Axis.FixedWeight;

        public override Steps ReadSteps(BitReader reader)
        {
            Steps steps = default;
            for (int i = 0; i < Size; i++) steps[i] = Axis.Count.ReadNumber(reader);
            return steps;
        }

        public override void Write(BitWriter writer, ReadOnlySpan<Cell> value)
        {
            for (int i = 0; i < Size; i++) Axis.Write(writer, value.Slice(i));
        }

        public override Steps Quantize(ReadOnlySpan<Cell> value)
        {
            Steps steps = default;
            for (int i = 0; i < Size; i++) steps[i] = (long)Axis.Quantizer.Nearest(value[i].Number);
            return steps;
        }

        public override bool Store(in Steps steps, Span<Cell> value)
        {
            bool changed = false;
            for (int i = 0; i < Size; i++)
            {
                changed |= Set(ref value[i], Axis.Quantizer.Value(Math.Clamp(steps[i], Axis.Count.Min, Axis.Count.Max)));
            }
            return changed;
        }

        public override bool Near(ReadOnlySpan<Cell> a, ReadOnlySpan<Cell> b) => AxesAreWithin(a, b, 1, Axis.Description.Step);
    }
}
