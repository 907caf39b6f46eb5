using System;

namespace Repgraph
{
    /// <summary>A class's position and facing, either of which it may lack. docs/protocol.md says how they make a transform.</summary>
    internal sealed class TransformFields
    {
        public readonly Field? Position, Facing;

        public TransformFields(Field[] fields)
        {
            Field[] rotations = Array.FindAll(fields, field => field.Type.Kind is Kind.Angle or Kind.Quat);
            Position = Array.Find(fields, field => field.Type.Kind == Kind.Position);
            Facing = rotations.Length == 1 ? rotations[0] : Array.Find(rotations, field => field.Description.Facing);
        }

        /// <summary>Returns the position's own axes, with zero for any that it lacks.</summary>
        public Vec AxesOf(Cell[] state)
        {
            if (Position == null) return default;
            Span<Cell> axes = Position.In(state);
            return new Vec(axes[0].Number, axes[1].Number, axes.Length > 2 ? axes[2].Number : 0);
        }

        public void SetAxes(Cell[] state, Vec to)
        {
            if (Position == null) return;
            Span<Cell> axes = Position.In(state);
            axes[0].Number = to.X;
            axes[1].Number = to.Y;
            if (axes.Length > 2) axes[2].Number = to.Z;
        }

        public Transform Read(Cell[] state, Height height) => new(InSpace(AxesOf(state), height), ReadRotation(state, height));

        /// <summary>Takes a state's transform to be relative to a basis, and stores it in the terms that the basis is in.</summary>
        public void Rebase(Cell[] state, in Transform basis, Height height)
        {
            Transform rebased = basis.Apply(Read(state, height));
            SetAxes(state, InSpace(rebased.Position, height));
            Quat turn = basis.Rotation, q = rebased.Rotation;
            if (Facing == null || turn.V.Length == 0) return;
            TypeDescription type = Facing.Type.Description;
            if (type.Kind == Kind.Quat)
            {
                (type.StartsWithW ? new Quat(q.W, q.X, q.Y, q.Z) : q).Store(Facing.In(state));
                return;
            }
            // An angle takes the basis's turn about the vertical, and no tilt.
            double turns = state[Facing.Offset].Number / type.Turn + Math.Atan2(turn.V.Dot(AngleAxis(height)), turn.W) / Math.PI;
            state[Facing.Offset].Number = (turns - Math.Floor(turns)) * type.Turn;
        }

        /// <summary>Gives a state a transform, as far as it has the fields for one.</summary>
        public void Write(Cell[] state, in Transform transform, Height height) =>
            Rebase(state, transform.Apply(Read(state, height).Inverse), height);

        private Quat ReadRotation(Cell[] state, Height height)
        {
            if (Facing == null) return Quat.Identity;
            TypeDescription type = Facing.Type.Description;
            if (type.Kind == Kind.Angle)
            {
                double half = state[Facing.Offset].Number / type.Turn * Math.PI;
                return new Quat(AngleAxis(height) * Math.Sin(half), Math.Cos(half));
            }
            Quat q = Quat.Load(Facing.In(state));
            if (type.StartsWithW) q = new Quat(q.Y, q.Z, q.W, q.X);
            double length = Math.Sqrt(q.Dot(q));
            return length == 0 ? Quat.Identity : new Quat(q.V * (1 / length), q.W / length);
        }

        private bool IsFlatAcrossY(Height height) => height == Height.Y && Position?.Type.Size == 2;

        /// <summary>Turns a position's axes into the point that they stand for, or back. Two of them lie on the ground.</summary>
        public Vec InSpace(Vec point, Height height) => IsFlatAcrossY(height) ? new Vec(point.X, point.Z, point.Y) : point;

        /// <summary>With two axes, an angle turns the first towards the second.</summary>
        private Vec AngleAxis(Height height) => height == Height.Z ? new Vec(0, 0, 1) : new Vec(0, IsFlatAcrossY(height) ? -1 : 1, 0);
    }
}
