using System;

namespace Repgraph
{
    internal sealed class AngleType : MotionType
    {
        private const double MostSteps = 1L << 50;

        private readonly long mask;
        private readonly double turn, step, scale;

        public AngleType(TypeDescription description) : base(description)
        {
            long codes = 1L << description.Bits;
            turn = description.Turn;
            (mask, step, scale) = (codes - 1, turn / codes, codes / turn);
        }

        private double StepsOf(double angle) => Math.Round(Quantizer.Fit(angle, Description.Narrow) * scale);

        private double Decode(long code) => Quantizer.Fit((code & mask) * step, Description.Narrow);

        /// <summary>A 32-bit float cannot tell all codes of a fine angle apart, so this is the code of the one that will arrive.</summary>
        private long Encode(double angle) => (long)StepsOf(Decode((long)StepsOf(angle))) & mask;

        /// <summary>Returns the least turn that comes to the same as another.</summary>
        public double ShortWay(double angle) => angle - turn * Math.Round(angle / turn);

        public override Steps ReadSteps(BitReader reader) => new(reader.Bits(Description.Bits));

        public override void ReadMove(BitReader reader, Height height, ref Move move) => ReadTurn(reader, ref move);

        public override void Write(BitWriter writer, ReadOnlySpan<Cell> value)
        {
            double angle = value[0].Number;
            if (!(Math.Abs(StepsOf(angle)) <= MostSteps)) throw Refusal(angle, $"an angle");
            writer.Bits(Encode(angle), Description.Bits);
        }

        public override Steps Quantize(ReadOnlySpan<Cell> value) => new(Encode(value[0].Number));

        public override bool Store(in Steps steps, Span<Cell> value) => Set(ref value[0], Decode(steps.X));

        public override void Blend(Span<Cell> value, ReadOnlySpan<Cell> to, double share)
        {
            double from = value[0].Number;
            if (from != to[0].Number) value[0].Number = (from + share * ShortWay(to[0].Number - from) + turn) % turn;
        }

        public override bool Near(ReadOnlySpan<Cell> a, ReadOnlySpan<Cell> b) =>
            IsWithin(a[0].Number, a[0].Number - ShortWay(a[0].Number - b[0].Number), step);
    }
}
