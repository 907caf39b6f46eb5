using System;

namespace Repgraph
{
    internal readonly struct Vec
    {
        public readonly double X, Y, Z;

        public Vec(double x, double y, double z) => (X, Y, Z) = (x, y, z);

        public double Length => Math.Sqrt(Dot(this));

        public static Vec operator +(Vec a, Vec b) => new(a.X + b.X, a.Y + b.Y, a.Z + b.Z);

        public static Vec operator -(Vec a, Vec b) => new(a.X - b.X, a.Y - b.Y, a.Z - b.Z);

        public static Vec operator *(Vec a, double by) => new(a.X * by, a.Y * by, a.Z * by);

        public double Dot(Vec b) => X * b.X + Y * b.Y + Z * b.Z;

        public Vec Cross(Vec b) => new(Y * b.Z - Z * b.Y, Z * b.X - X * b.Z, X * b.Y - Y * b.X);
    }

    /// <summary>A quaternion, with its real part last.</summary>
    internal readonly struct Quat
    {
        public static readonly Quat Identity = new(0, 0, 0, 1);

        public readonly double X, Y, Z, W;

        public Quat(double x, double y, double z, double w) => (X, Y, Z, W) = (x, y, z, w);

        public Quat(Vec v, double w) : this(v.X, v.Y, v.Z, w) { }

        public Vec V => new(X, Y, Z);

        public Quat Conjugate => new(-X, -Y, -Z, W);

        public double this[int axis] => axis switch { 0 => X, 1 => Y, 2 => Z, _ => W };

        public static Quat operator *(Quat a, Quat b) => new(b.V * a.W + a.V * b.W + a.V.Cross(b.V), a.W * b.W - a.V.Dot(b.V));

        public static Quat Mix(Quat a, double ofA, Quat b, double ofB) => new(a.V * ofA + b.V * ofB, a.W * ofA + b.W * ofB);

        public static Quat Load(ReadOnlySpan<Cell> cells) => new(cells[0].Number, cells[1].Number, cells[2].Number, cells[3].Number);

        public void Store(Span<Cell> cells)
        {
            for (int i = 0; i < 4; i++) cells[i].Number = this[i];
        }

        public double Dot(Quat b) => X * b.X + Y * b.Y + Z * b.Z + W * b.W;

        /// <summary>Returns a share of this rotation, the short way round. Of four zeros, it is none.</summary>
        public Quat Part(double share)
        {
            double sine = V.Length;
            if (sine == 0) return Identity;
            double half = share * (Math.Atan2(sine, W) - (W < 0 ? Math.PI : 0));
            return new Quat(V * (Math.Sin(half) / sine), Math.Cos(half));
        }

        public Vec Turn(Vec point)
        {
            Vec twice = V.Cross(point) * 2;
            return point + twice * W + V.Cross(twice);
        }
    }

    /// <summary>Where something is, and how it is turned.</summary>
    internal readonly struct Transform
    {
        public static readonly Transform Identity = new(default, Quat.Identity);

        public readonly Vec Position;
        public readonly Quat Rotation;

        public Transform(Vec position, Quat rotation) => (Position, Rotation) = (position, rotation);

        public Transform Inverse => new(Rotation.Conjugate.Turn(Position) * -1, Rotation.Conjugate);

        /// <summary>Takes a transform that is relative to this one, and returns it in the terms that this one is in.</summary>
        public Transform Apply(in Transform relative) => new(Position + Rotation.Turn(relative.Position), Rotation * relative.Rotation);

        /// <summary>Returns the transform that is a share of the way to another.</summary>
        public Transform Toward(in Transform to, double share) =>
            new(Position + (to.Position - Position) * share, (to.Rotation * Rotation.Conjugate).Part(share) * Rotation);
    }
}
