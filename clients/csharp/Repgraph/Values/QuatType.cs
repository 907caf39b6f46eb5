using System;

namespace Repgraph
{
    /// <summary>A quaternion, with the server's arithmetic. Its code has three components, and the index of the one left out.</summary>
    internal sealed class QuatType : MotionType
    {
        /// <summary>Components that differ by less count as equally large, as those of a quarter turn do.</summary>
        private const double Margin = 1 + 1.0 / (1 << 21);

        private readonly long middle;
        private readonly double scale;

        public QuatType(TypeDescription description) : base(description)
        {
            middle = 1L << (description.Bits - 1);
            scale = (middle - 1) * Math.Sqrt(2);
        }

        public override long FixedWeight => 32;

        public override Steps ReadSteps(BitReader reader)
        {
            long omitted = reader.Bits(2);
            return new Steps(reader.Bits(Description.Bits), reader.Bits(Description.Bits), reader.Bits(Description.Bits), omitted);
        }

        public override void ReadMove(BitReader reader, Height height, ref Move move) => ReadTurn(reader, ref move);

        public override void Write(BitWriter writer, ReadOnlySpan<Cell> value)
        {
            Quat q = Fit(Quat.Load(value));
            if (!double.IsFinite(q.Dot(q))) throw new ArgumentException("it is not a rotation");
            Steps code = Quantize(value);
            writer.Bits(code.W, 2).Bits(code.X, Description.Bits).Bits(code.Y, Description.Bits).Bits(code.Z, Description.Bits);
        }

        public override bool Store(in Steps steps, Span<Cell> value)
        {
            long mask = 2 * middle - 1;
            Quat q = Decode(new Steps(steps.X & mask, steps.Y & mask, steps.Z & mask, steps.W));
            return Set(ref value[0], q.X) | Set(ref value[1], q.Y) | Set(ref value[2], q.Z) | Set(ref value[3], q.W);
        }

        /// <summary>Returns a code whose own value encodes to that code again.</summary>
        public override Steps Quantize(ReadOnlySpan<Cell> value)
        {
            Quat q = Fit(Quat.Load(value));
            if (q.Dot(q) < 1e-300) return default;
            Steps code = Nearest(q);
            return IsStable(code) ? code : NearestStable(q) ?? code;
        }

        private Quat Fit(Quat q) => Description.Narrow ? new Quat((float)q.X, (float)q.Y, (float)q.Z, (float)q.W) : q;

        private Quat Decode(in Steps code)
        {
            if ((code.X | code.Y | code.Z | code.W) == 0) return default;
            double a = (code.X - middle) / scale, b = (code.Y - middle) / scale, c = (code.Z - middle) / scale;
            double largest = Math.Sqrt(Math.Max(0, 1 - (a * a + b * b + c * c)));
            return Fit(code.W switch
            {
                0 => new Quat(largest, a, b, c),
                1 => new Quat(a, largest, b, c),
                2 => new Quat(a, b, largest, c),
                _ => new Quat(a, b, c, largest),
            });
        }

        /// <summary>Returns a quaternion with a length of 1, and one component positive.</summary>
        private static Quat Unit(Quat q, int positive)
        {
            double length = Math.Sqrt(q.Dot(q)) * (q[positive] < 0 ? -1 : 1);
            return new Quat(q.X / length, q.Y / length, q.Z / length, q.W / length);
        }

        private Steps Nearest(Quat q)
        {
            int largest = 0;
            for (int i = 1; i < 4; i++)
            {
                if (Math.Abs(q[i]) > Math.Abs(q[largest]) * Margin) largest = i;
            }
            Quat unit = Unit(q, largest);
            var code = new Steps { W = largest };
            for (int i = 0; i < 3; i++) code[i] = (long)Math.Round(unit[i < largest ? i : i + 1] * scale) + middle;
            return code;
        }

        private bool IsStable(in Steps code)
        {
            Steps again = Nearest(Decode(code));
            return again.X == code.X && again.Y == code.Y && again.Z == code.Z && again.W == code.W;
        }

        /// <summary>Tries each component as the one left out, with each of the others rounded down and up.</summary>
        private Steps? NearestStable(Quat q)
        {
            Steps? best = null;
            double leastError = double.PositiveInfinity;
            for (int way = 0; way < 4 * 8; way++)
            {
                int omitted = way / 8;
                Quat wanted = Unit(q, omitted);
                var code = new Steps { W = omitted };
                bool inRange = true;
                for (int i = 0; i < 3; i++)
                {
                    code[i] = (long)Math.Floor(wanted[i < omitted ? i : i + 1] * scale) + ((way >> i) & 1) + middle;
                    inRange &= code[i] >= 1 && code[i] < 2 * middle;
                }
                Quat miss = Quat.Mix(Decode(code), 1, wanted, -1);
                if (inRange && miss.Dot(miss) < leastError && IsStable(code)) (best, leastError) = (code, miss.Dot(miss));
            }
            return best;
        }

        /// <summary>Turns at an even rate. Four zeros are no rotation, so there is no way to or from them.</summary>
        public override void Blend(Span<Cell> value, ReadOnlySpan<Cell> to, double share)
        {
            const double LeastArc = 1e-6; // keeps the weights finite where the two are nearly the same
            Quat start = Quat.Load(value), end = Quat.Load(to);
            if (start.Dot(start) == 0 || end.Dot(end) == 0 || Equal(value, to)) return;
            double cosine = start.Dot(end);
            double arc = Math.Max(Math.Acos(Math.Min(Math.Abs(cosine), 1)), LeastArc);
            double keep = Math.Sin((1 - share) * arc) / Math.Sin(arc), take = Math.Sin(share * arc) / Math.Sin(arc);
            Quat.Mix(start, keep, end, cosine < 0 ? -take : take).Store(value);
        }

        public override bool Near(ReadOnlySpan<Cell> a, ReadOnlySpan<Cell> b)
        {
            double within = 3 / scale; // the largest component has the errors of the other three
            return AxesAreWithin(a, b, 1, within) || AxesAreWithin(a, b, -1, within);
        }
    }
}
