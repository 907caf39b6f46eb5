using System;
using System.Linq;

namespace Repgraph
{
    /// <summary>Converts a number. The range in a tag does not matter here: only what the C# type can hold.</summary>
    internal sealed class NumberConversion
    {
        private readonly WireType source, target;
        private readonly Converter converter;
        /// <summary>The range of the type that "repgraph schema" gives the target, if that is an integer.</summary>
        private readonly decimal least, most;

        public NumberConversion(WireType source, WireType target, Converter converter)
        {
            (this.source, this.target, this.converter) = (source, target, converter);
            if (target is IntType { Unsigned: true }) (least, most) = (0, ulong.MaxValue);
            else if (target is IntType { Min: >= int.MinValue, Max: <= int.MaxValue }) (least, most) = (int.MinValue, int.MaxValue);
            else (least, most) = (long.MinValue, long.MaxValue);
        }

        public void Convert(ReadOnlySpan<Cell> from, Span<Cell> to)
        {
            if (source is IntType integer) ConvertWhole(integer.Unsigned ? (ulong)from[0].Bits : (decimal)from[0].Bits, ref to[0]);
            else if (target is IntType) ConvertToWhole(from[0].Number, ref to[0]);
            else to[0].Number = ConvertFloat(from[0].Number);
        }

        private void ConvertWhole(decimal number, ref Cell to)
        {
            if (target is IntType)
            {
                decimal nearest = Math.Clamp(number, least, most);
                to.Bits = nearest > long.MaxValue ? (long)(ulong)nearest : (long)nearest;
                if (nearest != number) NoteMisfit(converter, number);
                return;
            }
            to.Number = Quantizer.Fit((double)number, target.Description.Narrow);
            if (Exactly(to.Number) != number) NoteMisfit(converter, number);
        }

        private void ConvertToWhole(double number, ref Cell to)
        {
            if (number != Math.Round(number)) NoteMisfit(converter, number);
            ConvertWhole(Exactly(double.IsNaN(number) ? 0 : Math.Round(number)), ref to);
        }

        /// <summary>Returns a whole number, or one past every integer type's range. A cast to decimal would keep only 15 digits.</summary>
        private static decimal Exactly(double whole)
        {
            const double UnsignedEnd = 18446744073709551616.0;
            if (Math.Abs(whole) >= UnsignedEnd) return Math.Sign(whole) * (ulong.MaxValue + 1m);
            return Math.Sign(whole) * (decimal)(ulong)Math.Abs(whole);
        }

        private double ConvertFloat(double number)
        {
            bool turns = source is AngleType && target is AngleType && source.Description.Degrees != target.Description.Degrees;
            return Fit(turns ? number / source.Description.Turn * target.Description.Turn : number, target, converter);
        }

        /// <summary>Rounds a float to the target's size.</summary>
        public static double Fit(double number, WireType target, Converter converter)
        {
            if (!target.Description.Narrow) return number;
            if (Math.Abs(number) > float.MaxValue) NoteMisfit(converter, number);
            return (float)Math.Clamp(number, float.MinValue, float.MaxValue);
        }

        private static void NoteMisfit(Converter converter, object number) =>
            converter.Misfit ??= FormattableString.Invariant($"{number} does not fit");
    }

    /// <summary>
    /// Converts a position, a vector or a quat. Axes go by name if one side has all the names of the other, and otherwise by order.
    /// </summary>
    internal sealed class AxesConversion
    {
        private readonly WireType target;
        private readonly Converter converter;
        /// <summary>The source's index for each of the target's axes, or -1.</summary>
        private readonly int[] sources;

        public AxesConversion(WireType source, WireType target, Converter converter)
        {
            (this.target, this.converter) = (target, converter);
            int[] byName = Array.ConvertAll(target.Description.Axes, name => Array.IndexOf(source.Description.Axes, name));
            bool namesMatch = byName.Count(index => index >= 0) == Math.Min(source.Size, target.Size);
            sources = namesMatch ? byName : Enumerable.Range(0, target.Size).Select(i => i < source.Size ? i : -1).ToArray();
        }

        public void Convert(ReadOnlySpan<Cell> from, Span<Cell> to)
        {
            for (int i = 0; i < sources.Length; i++)
            {
                if (sources[i] >= 0) to[i].Number = NumberConversion.Fit(from[sources[i]].Number, target, converter);
            }
        }
    }
}
