using System;
using System.Globalization;
using System.Linq;
using System.Numerics;

namespace Repgraph
{
    /// <summary>
    /// Reads a number as the double that is nearest to it. Mono's own parser is at times off by the last bit, and with such a
    /// step or bound the client would not agree with the server.
    /// </summary>
    internal static class DecimalText
    {
        private const int Longest = 400;
        /// <summary>A quotient of about so many bits fits a long, and has some to spare beyond a double's.</summary>
        private const int QuotientBits = 60;

        public static double Parse(string text)
        {
            const NumberStyles Signed = NumberStyles.AllowLeadingSign;
            CultureInfo culture = CultureInfo.InvariantCulture;
            if (text.Length > Longest) throw new FormatException("a number is too long");
            if (long.TryParse(text, Signed, culture, out long whole) && whole != 0) return whole;

            string[] parts = text.Split(new[] { 'e', 'E' }, 2), digits = parts[0].Split('.', 2);
            int exponent = 0;
            if (parts.Length > 1 && !(int.TryParse(parts[1], Signed, culture, out exponent) && exponent is >= -Longest and <= Longest))
            {
                throw new FormatException("a number's exponent is wrong");
            }
            if (digits.Length > 1) exponent -= digits[1].Length;
            BigInteger above = BigInteger.Abs(BigInteger.Parse(string.Concat(digits), Signed, culture));
            BigInteger power = BigInteger.Pow(10, Math.Abs(exponent));
            double size = above.IsZero ? 0 : exponent < 0 ? Divide(above, power) : Divide(above * power, 1);
            return text[0] == '-' ? -size : size;
        }

        private static double Divide(BigInteger above, BigInteger below)
        {
            int shift = QuotientBits - (int)(BigInteger.Log(above, 2) - BigInteger.Log(below, 2));
            long quotient = (long)BigInteger.DivRem(above << Math.Max(shift, 0), below << Math.Max(-shift, 0), out BigInteger rest);
            double rounded = rest.IsZero ? quotient : quotient | 1; // the low bit keeps a near tie from being taken for one
            int half = shift / 2; // the whole power might be beyond a double
            return rounded / Math.Pow(2, half) / Math.Pow(2, shift - half);
        }
    }
}
