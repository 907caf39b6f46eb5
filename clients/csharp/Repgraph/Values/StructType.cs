using System;
using System.Collections.Generic;
using System.Linq;

namespace Repgraph
{
    /// <summary>A struct, whose members' cells lie end to end.</summary>
    internal sealed class StructType : WireType
    {
        public readonly Field[] Members;

        private StructType(TypeDescription description, Field[] members) : base(description, members.Sum(member => member.Type.Size))
        {
            Members = members;
            HasRefs = members.Any(member => member.Type.HasRefs);
            Blends = members.Any(member => member.Type.Blends);
            FixedWeight = Math.Min(members.Sum(member => member.Type.FixedWeight), HeaviestWeight);
        }

        public static new StructType Of(TypeDescription description) => new(description, Field.LayOut(description.Members));

        public override bool HasRefs { get; }
        public override bool Blends { get; }
        public override long FixedWeight { get; }

        public override void Read(BitReader reader, Span<Cell> value)
        {
            foreach (Field member in Members) member.Type.Read(reader, value.Slice(member.Offset));
        }

        public override void Write(BitWriter writer, ReadOnlySpan<Cell> value)
        {
            foreach (Field member in Members) member.Write(writer, value, "");
        }

        public override void Clear(Span<Cell> value)
        {
            foreach (Field member in Members) member.Type.Clear(value.Slice(member.Offset));
        }

        public override bool Equal(ReadOnlySpan<Cell> a, ReadOnlySpan<Cell> b)
        {
            foreach (Field member in Members)
            {
                if (!member.Type.Equal(a.Slice(member.Offset), b.Slice(member.Offset))) return false;
            }
            return true;
        }

        public override bool Near(ReadOnlySpan<Cell> a, ReadOnlySpan<Cell> b)
        {
            foreach (Field member in Members)
            {
                if (!member.Type.Near(a.Slice(member.Offset), b.Slice(member.Offset))) return false;
            }
            return true;
        }

        public override void Blend(Span<Cell> value, ReadOnlySpan<Cell> to, double share)
        {
            foreach (Field member in Members)
            {
                if (member.Type.Blends) member.Type.Blend(value.Slice(member.Offset), to.Slice(member.Offset), share);
            }
        }

        public override void AddRefs(ReadOnlySpan<Cell> value, List<long> ids)
        {
            foreach (Field member in Members) member.Type.AddRefs(value.Slice(member.Offset), ids);
        }

        public override long AddedWeight(ReadOnlySpan<Cell> value)
        {
            long weight = 0;
            foreach (Field member in Members) weight += member.Type.AddedWeight(value.Slice(member.Offset));
            return weight;
        }
    }
}
