using System;
using System.Collections.Generic;
using System.Linq;

namespace Repgraph
{
    /// <summary>A float that is quantized on the wire, and has a fixed place in its state. A confirmation gives these exactly.</summary>
    internal sealed class FloatPlace
    {
        public const int MaxCount = 64;

        /// <summary>The same in two layouts only for a float that means the same.</summary>
        private readonly string name;
        /// <summary>The arrays that lead to it, each with its offset and the index within it; and then its own offset.</summary>
        private readonly (int Offset, ArrayType Type, int Index)[] arrays;
        private readonly int offset;

        private FloatPlace(string name, (int, ArrayType, int)[] arrays, int offset) =>
            (this.name, this.arrays, this.offset) = (name, arrays, offset);

        /// <summary>Returns where a client keeps each of the floats that the server confirms, or null for one that it lacks.</summary>
        public static FloatPlace?[] Of(ClassDefinition owner)
        {
            List<FloatPlace> own = In(owner.Layout);
            return In(owner.WireLayout).Select(theirs => own.Find(ours => ours.name == theirs.name)).ToArray();
        }

        /// <summary>Returns the first stepped floats, angles and axes, in the order of their encoding.</summary>
        private static List<FloatPlace> In(Layout layout)
        {
            var found = new List<FloatPlace>();
            var state = new FloatPlace("", Array.Empty<(int, ArrayType, int)>(), 0);
            foreach (Field field in layout.Fields) state.Within(field.Name, field.Offset).Search(field.Type, found);
            return found.Take(MaxCount).ToList();
        }

        private FloatPlace Within(string part, int by) => new($"{name}.{part}", arrays, offset + by);

        /// <summary>Lists those of the value that starts here.</summary>
        private void Search(WireType type, List<FloatPlace> found)
        {
            TypeDescription about = type.Description;
            switch (type)
            {
                case SteppedType or AngleType:
                    found.Add(about.Degrees ? Within("in degrees", 0) : this);
                    break;
                case MotionType:
                    for (int i = 0; i < type.Size; i++) found.Add(Within(i < about.Axes.Length ? about.Axes[i] : $"{i}", i));
                    break;
                case StructType members:
                    foreach (Field member in members.Members.TakeWhile(_ => found.Count < MaxCount))
                    {
                        Within(member.Name, member.Offset).Search(member.Type, found);
                    }
                    break;
                case ArrayType array:
                    for (int i = 0, before = found.Count; i < about.Length && found.Count < MaxCount; i++)
                    {
                        new FloatPlace($"{name}.{i}", arrays.Append((offset, array, i)).ToArray(), 0).Search(array.Elem, found);
                        if (found.Count == before) break; // its elements have none
                    }
                    break;
            }
        }

        private double Get(ReadOnlySpan<Cell> state)
        {
            foreach (var (at, type, index) in arrays) state = type.ItemsOf(state.Slice(at))[index];
            return state[offset].Number;
        }

        /// <summary>Sets it in a state. If that changes it, the arrays on the way are replaced by copies.</summary>
        public void Set(Span<Cell> state, double value)
        {
            if (Get(state) == value) return;
            foreach (var (at, type, index) in arrays)
            {
                Items copy = type.ItemsOf(state.Slice(at)).Clone(type.Elem.Size);
                state[at].Object = copy;
                state = copy[index];
            }
            state[offset].Number = value;
        }
    }
}
