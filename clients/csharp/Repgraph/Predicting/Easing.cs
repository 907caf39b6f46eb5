using System;

namespace Repgraph
{
    /// <summary>How far an actor's position and rotations are drawn from where they are predicted, because of corrections.</summary>
    internal sealed class Easing
    {
        /// <summary>The seconds in which a correction falls to about a third.</summary>
        private const double EaseTime = 0.1;
        private const double Unseen = 1e-4;

        private readonly Field[] fields;
        /// <summary>For each field, the differences of its numbers or, for a quaternion, a rotation.</summary>
        private readonly Cell[] offsets;
        /// <summary>The share of them that is left.</summary>
        private double weight;

        public Easing(Layout layout)
        {
            fields = Array.FindAll(layout.Fields, field => field.Type.Kind is Kind.Position or Kind.Angle or Kind.Quat);
            offsets = new Cell[layout.Size];
        }

        public void Clear() => weight = 0;

        public void Decay(double seconds)
        {
            weight *= Math.Exp(-seconds / EaseTime);
            if (weight < Unseen) Clear();
        }

        /// <summary>Has a state that was drawn as before be drawn the same, now that it is after. It writes to before.</summary>
        public void Add(Cell[] before, Cell[] after)
        {
            Apply(before);
            weight = 1;
            foreach (Field field in fields)
            {
                Span<Cell> to = field.In(before), from = field.In(after), offset = field.In(offsets);
                if (field.Type is QuatType) (Quat.Load(to) * Quat.Load(from).Conjugate).Store(offset);
                else if (field.Type is AngleType angle) offset[0].Number = angle.ShortWay(to[0].Number - from[0].Number);
                else for (int i = 0; i < offset.Length; i++) offset[i].Number = to[i].Number - from[i].Number;
            }
        }

        /// <summary>Moves a state by what is left of the offsets.</summary>
        public void Apply(Cell[] state)
        {
            if (weight == 0) return;
            foreach (Field field in fields)
            {
                Span<Cell> value = field.In(state), offset = field.In(offsets);
                if (field.Type is QuatType) (Quat.Load(offset).Part(weight) * Quat.Load(value)).Store(value);
                else for (int i = 0; i < value.Length; i++) value[i].Number += weight * offset[i].Number;
            }
        }
    }
}
