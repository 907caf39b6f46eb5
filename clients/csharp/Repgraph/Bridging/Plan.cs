using System;
using System.Collections.Generic;

namespace Repgraph
{
    /// <summary>A field that is no struct, or such a member of one at any depth.</summary>
    internal sealed class Leaf
    {
        /// <summary>The outermost field that it lies in.</summary>
        public readonly Field Field;
        public readonly WireType Type;
        /// <summary>Its place among the cells of the whole.</summary>
        public readonly int Offset;

        public Leaf(Field field, WireType type, int offset) => (Field, Type, Offset) = (field, type, offset);

        public Leaf Member(Field member) => new(Field, member.Type, Offset + member.Offset);
    }

    /// <summary>
    /// Pairs the server's fields or members with the client's, by their paths. So it does not matter which structs are atomic
    /// on either side. The constructor throws if they cannot be bridged.
    /// </summary>
    internal sealed class Plan
    {
        /// <summary>In the server's order.</summary>
        public readonly List<(Leaf Server, Leaf Own, Conversion Convert)> Pairs = new();

        private readonly string owner;
        private readonly Converter converter;
        private readonly bool outward;
        /// <summary>The client's leaves, and the paths that lead to them.</summary>
        private readonly Dictionary<string, Leaf> leaves = new();
        private readonly HashSet<string> structs = new();
        private readonly HashSet<Leaf> paired = new();

        public Plan(Field[] server, Field[] own, string owner, Converter converter, bool outward)
        {
            (this.owner, this.converter, this.outward) = (owner, converter, outward);
            foreach (Field field in own) AddLeaves(field.Name, new Leaf(field, field.Type, field.Offset));
            foreach (Field field in server) Pair(field.Name, new Leaf(field, field.Type, field.Offset));
        }

        public void Convert(ReadOnlySpan<Cell> from, Span<Cell> to)
        {
            foreach (var (server, own, convert) in Pairs)
            {
                convert(from.Slice(outward ? own.Offset : server.Offset), to.Slice(outward ? server.Offset : own.Offset));
            }
        }

        private void AddLeaves(string path, Leaf leaf)
        {
            if (leaf.Type.Description.HoldsNothing) return;
            if (leaf.Type is StructType type)
            {
                foreach (Field member in type.Members) AddLeaves($"{path}.{member.Name}", leaf.Member(member));
                return;
            }
            leaves[path] = leaf;
            for (int end = path.IndexOf('.'); end >= 0; end = path.IndexOf('.', end + 1)) structs.Add(path[..end]);
        }

        private void Pair(string path, Leaf server)
        {
            if (server.Type.Description.HoldsNothing) return;
            string place = $"{owner}.{path}", kind = server.Type.Description.KindName;
            if (structs.Contains(path))
            {
                if (server.Type is not StructType type) throw Converter.OtherKind(place, kind, "struct");
                foreach (Field member in type.Members) Pair($"{path}.{member.Name}", server.Member(member));
                return;
            }
            string start = KnownStart(path);
            if (!leaves.TryGetValue(start, out Leaf? own)) return;
            if (start != path) throw Converter.OtherKind($"{owner}.{start}", "struct", own.Type.Description.KindName);
            if (!paired.Add(own)) throw Converter.Refusal(place, kind, own.Type.Description.KindName, "it is described twice");
            Pairs.Add((server, own, converter.Between(server.Type, own.Type, place, outward)));
        }

        /// <summary>Returns a path as far as its first part that is none of the client's structs.</summary>
        private string KnownStart(string path)
        {
            int end = path.IndexOf('.');
            while (end >= 0 && structs.Contains(path[..end])) end = path.IndexOf('.', end + 1);
            return end < 0 ? path : path[..end];
        }
    }
}
