using System;

namespace Repgraph
{
    /// <summary>
    /// A motion field's numbers: its axes, its angle as X, or a quat's three components and then the index of its fourth.
    /// </summary>
    internal struct Steps
    {
        public long X, Y, Z, W;

        public Steps(long x, long y = 0, long z = 0, long w = 0) => (X, Y, Z, W) = (x, y, z, w);

        public long this[int axis]
        {
            readonly get => axis switch { 0 => X, 1 => Y, 2 => Z, _ => W };
            set
            {
                if (axis == 0) X = value;
                else if (axis == 1) Y = value;
                else if (axis == 2) Z = value;
                else W = value;
            }
        }
    }

    /// <summary>What an open or an update says of a motion field: its numbers, or only so many of their low bits.</summary>
    internal struct Move
    {
        public Steps Numbers;
        public bool IsWhole;
        private byte xBits, yBits, zBits, wBits;

        public void ReadLow(BitReader reader, int x, int y, int z, int w)
        {
            IsWhole = false;
            xBits = (byte)x;
            yBits = (byte)y;
            zBits = (byte)z;
            wBits = (byte)w;
            // A move has at most 54 bits, so one read takes them all. Nearest ignores those above each number's own.
            long low = reader.Bits(x + y + z + w);
            Numbers.X = low;
            Numbers.Y = low >> x;
            Numbers.Z = low >> (x + y);
            Numbers.W = low >> (x + y + z);
        }

        /// <summary>Turns the numbers last received into the new ones.</summary>
        public readonly void ApplyTo(ref Steps steps)
        {
            if (IsWhole)
            {
                steps = Numbers;
                return;
            }
            steps.X = Nearest(steps.X, Numbers.X, xBits);
            steps.Y = Nearest(steps.Y, Numbers.Y, yBits);
            steps.Z = Nearest(steps.Z, Numbers.Z, zBits);
            steps.W = Nearest(steps.W, Numbers.W, wBits);
        }

        /// <summary>Returns the number nearest to the last that has some low bits. Shifting up and back extends the sign.</summary>
        private static long Nearest(long last, long low, int width) =>
            width == 0 ? last : last + (((low - last) << (64 - width)) >> (64 - width));
    }

    /// <summary>The index of the axis that points up.</summary>
    internal enum Height { Y = 1, Z = 2 }

    /// <summary>
    /// A position, a vector, an angle or a quat. Each is a few whole numbers that change a little at a time, so an update
    /// carries only their low bits.
    /// </summary>
    internal abstract class MotionType : WireType
    {
        /// <summary>The bits of each axis, by code. The code after them means whole.</summary>
        private static readonly byte[] AxisWidths = { 4, 5, 6, 7, 8, 10, 13 };

        protected MotionType(TypeDescription description) : base(description, Math.Max(description.Length, 1)) { }

        public override bool Blends => true;

        public abstract Steps ReadSteps(BitReader reader);

        /// <summary>Returns the numbers of a value that was once read, or is zero.</summary>
        public abstract Steps Quantize(ReadOnlySpan<Cell> value);

        /// <summary>Undoes <see cref="Quantize"/>, and returns whether that changed the cells. Any numbers give a value in range.</summary>
        public abstract bool Store(in Steps steps, Span<Cell> value);

        public sealed override void Read(BitReader reader, Span<Cell> value) => Store(ReadSteps(reader), value);

        public void ReadWhole(BitReader reader, ref Move move)
        {
            move.IsWhole = true;
            move.Numbers = ReadSteps(reader);
        }

        /// <summary>Reads the change of a position or a vector. Of three axes, the height has a width of its own.</summary>
        public virtual void ReadMove(BitReader reader, Height height, ref Move move)
        {
            int code = (int)reader.Bits(3);
            if (code == AxisWidths.Length)
            {
                ReadWhole(reader, ref move);
                return;
            }
            int width = AxisWidths[code];
            if (Size != 3)
            {
                int more = Size == 4 ? width : 0;
                move.ReadLow(reader, width, width, more, more);
                return;
            }
            int up = reader.Bits(2) switch { 0 => width, 1 => width - 2, 2 => width - 3, _ => 0 };
            move.ReadLow(reader, width, height == Height.Y ? up : width, height == Height.Y ? width : up, 0);
        }

        /// <summary>Reads the change of an angle or a quat.</summary>
        protected void ReadTurn(BitReader reader, ref Move move)
        {
            int bits = Description.Bits;
            bool coarse = bits <= 8;
            int code = (int)reader.Bits(coarse ? 1 : 2);
            if (code == (coarse ? 1 : 3))
            {
                ReadWhole(reader, ref move);
                return;
            }
            int width = coarse ? Math.Max(bits - 3, 0) : bits - 6 + 2 * code;
            int more = Size == 1 ? 0 : width;
            move.ReadLow(reader, width, more, more, 0);
        }

        /// <summary>Returns whether the cell held another number.</summary>
        protected static bool Set(ref Cell cell, double number)
        {
            long before = cell.Bits;
            cell.Number = number;
            return cell.Bits != before;
        }

        /// <summary>Compares each axis of one value with that of another times a sign.</summary>
        protected bool AxesAreWithin(ReadOnlySpan<Cell> a, ReadOnlySpan<Cell> b, double sign, double within)
        {
            for (int i = 0; i < Size; i++)
            {
                if (!IsWithin(a[i].Number, sign * b[i].Number, within)) return false;
            }
            return true;
        }
    }
}
