using System;

namespace Repgraph
{
    internal sealed class BoolType : WireType
    {
        public BoolType(TypeDescription description) : base(description) { }

        public override void Read(BitReader reader, Span<Cell> value) => value[0].Bits = reader.Bits(1);

        public override void Write(BitWriter writer, ReadOnlySpan<Cell> value) => writer.Bits(value[0].Bits, 1);
    }

    /// <summary>An integer. One above the highest long is held as the long with the same bits.</summary>
    internal sealed class IntType : WireType
    {
        public readonly long Min, Max;
        public readonly bool Unsigned;

        public IntType(TypeDescription description) : base(description)
        {
            var (min, max) = description.Range;
            Unsigned = max > long.MaxValue;
            (Min, Max) = Unsigned ? ((long)(ulong)min, (long)(ulong)max) : ((long)min, (long)max);
        }

        public bool Holds(long number) => (ulong)(number - Min) <= (ulong)(Max - Min);

        public long ReadNumber(BitReader reader)
        {
            int bits = Description.Bits;
            long number = bits > 0 ? Min + (long)reader.Wide(bits) : Description.Signed ? reader.Svar() : (long)reader.WideUvar();
            return Holds(number) ? number : throw new MalformedException("a number is outside its range");
        }

        public void WriteNumber(BitWriter writer, long number)
        {
            if (!Holds(number)) throw Refusal(Unsigned ? (object)(ulong)number : number, $"from {Description.Min} to {Description.Max}");
            if (Description.Bits > 0) writer.Bits(number - Min, Description.Bits);
            else if (Description.Signed) writer.Svar(number);
            else writer.Uvar(number);
        }

        public override void Read(BitReader reader, Span<Cell> value) => value[0].Bits = ReadNumber(reader);

        public override void Write(BitWriter writer, ReadOnlySpan<Cell> value) => WriteNumber(writer, value[0].Bits);

        public override void Blend(Span<Cell> value, ReadOnlySpan<Cell> to, double share) =>
            value[0].Bits += (long)Math.Round(share * (to[0].Bits - value[0].Bits), MidpointRounding.AwayFromZero);
    }

    internal sealed class FloatType : WireType
    {
        public readonly double Min, Max;

        public FloatType(TypeDescription description) : base(description)
        {
            double most = description.Bits == 32 ? float.MaxValue : double.MaxValue;
            Min = description.Min == "" ? -most : DecimalText.Parse(description.Min);
            Max = description.Max == "" ? most : DecimalText.Parse(description.Max);
        }

        public static double ReadNumber(BitReader reader, int bits)
        {
            long raw = (long)reader.Wide(bits);
            double number = bits == 32 ? BitConverter.Int32BitsToSingle((int)raw) : BitConverter.Int64BitsToDouble(raw);
            return double.IsFinite(number) ? number : throw new MalformedException("a number is not finite");
        }

        public override void Read(BitReader reader, Span<Cell> value)
        {
            double number = ReadNumber(reader, Description.Bits);
            value[0].Number = number >= Min && number <= Max ? number : throw new MalformedException("a number is outside its range");
        }

        public override void Write(BitWriter writer, ReadOnlySpan<Cell> value)
        {
            bool narrow = Description.Bits == 32;
            double number = Quantizer.Fit(value[0].Number, narrow);
            if (!(number >= Min && number <= Max)) throw Refusal(value[0].Number, $"a number from {Min} to {Max}");
            writer.Bits(narrow ? BitConverter.SingleToInt32Bits((float)number) : value[0].Bits, Description.Bits);
        }

        public override bool Near(ReadOnlySpan<Cell> a, ReadOnlySpan<Cell> b) => IsWithin(a[0].Number, b[0].Number, 0);
    }

    internal sealed class SteppedType : WireType
    {
        public readonly IntType Count;
        public readonly Quantizer Quantizer;

        public SteppedType(TypeDescription description) : base(description) =>
            (Count, Quantizer) = (new IntType(description), new Quantizer(description));

        public override void Read(BitReader reader, Span<Cell> value) => value[0].Number = Quantizer.Value(Count.ReadNumber(reader));

        public override void Write(BitWriter writer, ReadOnlySpan<Cell> value) =>
            Count.WriteNumber(writer, Quantizer.Within(value[0].Number, Count.Min, Count.Max));

        public override bool Near(ReadOnlySpan<Cell> a, ReadOnlySpan<Cell> b) => IsWithin(a[0].Number, b[0].Number, Description.Step);
    }

    /// <summary>Converts between a float and its number of steps, with the server's arithmetic.</summary>
    internal sealed class Quantizer
    {
        private readonly double step, scale;
        private readonly bool divides, narrow;

        public Quantizer(TypeDescription type)
        {
            (step, scale, narrow) = (type.Step, 1 / type.Step, type.Narrow);
            divides = scale == Math.Floor(scale);
        }

        /// <summary>Rounds to 32 bits, if narrow is set.</summary>
        public static double Fit(double value, bool narrow) => narrow ? (float)value : value;

        public double Value(long steps) => Fit(divides ? steps / scale : steps * step, narrow);

        /// <summary>Ties go to the even number.</summary>
        public double Nearest(double value) => Math.Round(Fit(value, narrow) * scale);

        /// <summary>Throws unless the result is from min to max.</summary>
        public long Within(double value, long min, long max)
        {
            double steps = Nearest(value);
            if (steps >= min && steps <= max) return (long)steps;
            throw new ArgumentException(FormattableString.Invariant($"{value} is not a number from {Value(min)} to {Value(max)}"));
        }
    }
}
