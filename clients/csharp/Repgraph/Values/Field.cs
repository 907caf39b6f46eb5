using System;
using System.Collections.Generic;
using System.Linq;

namespace Repgraph
{
    /// <summary>How a field's changes travel.</summary>
    internal enum Form { Whole, Motion, Array, Elements, Deltas }

    /// <summary>One field of a class or a call, or one member of a struct, and its place among the cells.</summary>
    internal sealed class Field
    {
        public readonly FieldDescription Description;
        public readonly WireType Type;
        /// <summary>Its type, if an update can carry it as a move.</summary>
        public readonly MotionType? Motion;
        public readonly Form Form;
        public readonly int Index, Offset;
        /// <summary>Its place among the motion fields.</summary>
        public readonly int MotionIndex;

        /// <summary>The game's function, if the field travels as deltas.</summary>
        public ApplyDelta? ApplyDelta;

        private Field(FieldDescription description, Field? previous)
        {
            Description = description;
            Type = WireType.Of(description.Type);
            Motion = Type as MotionType;
            Form = description.Update switch
            {
                "elements" => Form.Elements,
                "deltas" => Form.Deltas,
                _ => Motion != null ? Form.Motion : Type.Kind == Kind.Array ? Form.Array : Form.Whole,
            };
            if (previous == null) return;
            Index = previous.Index + 1;
            Offset = previous.Offset + previous.Type.Size;
            MotionIndex = previous.MotionIndex + (previous.Motion == null ? 0 : 1);
        }

        public static Field[] LayOut(FieldDescription[] descriptions)
        {
            var fields = new Field[descriptions.Length];
            for (int i = 0; i < fields.Length; i++) fields[i] = new Field(descriptions[i], i > 0 ? fields[i - 1] : null);
            return fields;
        }

        public string Name => Description.Name;

        /// <summary>Whether every client gets it when its object enters. Any other field may be secret.</summary>
        public bool IsPublic => Clauses.All(clause => clause.Option == "to" && clause.Traits.Contains("initial"));

        private IEnumerable<(string Option, string[] Traits)> Clauses => Description.Condition
            .Split(',', StringSplitOptions.RemoveEmptyEntries)
            .Select(clause => clause.Split('=', '|'))
            .Select(words => (words[0], words.Skip(1).ToArray()));

        /// <summary>Whether it is sent to a connection with some traits.</summary>
        public bool Admits(params string[] traits) => Clauses.All(clause => clause.Traits.Any(traits.Contains) == (clause.Option == "to"));

        public Span<Cell> In(Cell[] state) => new(state, Offset, Type.Size);

        public bool Equal(Cell[] a, Cell[] b) => Type.Equal(In(a), In(b));

        /// <summary>Writes its value, and names it in any error.</summary>
        public void Write(BitWriter writer, ReadOnlySpan<Cell> state, string owner)
        {
            try
            {
                Type.Write(writer, state.Slice(Offset));
            }
            catch (ArgumentException error)
            {
                throw new ArgumentException($"{owner}{(owner == "" ? "" : ".")}{Name}: {error.Message}");
            }
        }
    }
}
