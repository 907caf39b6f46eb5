using System;

namespace Repgraph
{
    /// <summary>Converts an array, a slice, a map, a list or an optional value, whole or by its edits.</summary>
    internal sealed class CollectionConversion
    {
        private readonly CollectionType target;
        private readonly Conversion elem;
        private readonly Conversion? key;
        private readonly Converter converter;
        private readonly string place;
        private readonly bool outward;
        private readonly Cell[] keys = new Cell[2];

        public CollectionConversion(CollectionType server, CollectionType own, string place, Converter converter, bool outward)
        {
            (target, this.place, this.converter, this.outward) = (outward ? server : own, place, converter, outward);
            elem = converter.Between(server.Elem, own.Elem, place, outward);
            key = server.Key == null ? null : converter.Between(server.Key, own.Key!, place, outward);
        }

        private bool IsArray => target.Kind == Kind.Array;

        public void Convert(ReadOnlySpan<Cell> from, Span<Cell> to)
        {
            Items given = from[0].Items, made = new(target.Elem.Size);
            int count = IsArray ? target.Description.Length : given.Count;
            for (int i = 0; i < count; i++)
            {
                Cell converted = default;
                if (key != null && !TryConvertKey(given.KeyAt(i), out converted)) continue;
                Span<Cell> element = key == null ? made.Add() : made.Put(converted);
                converter.Prepare(target.Elem, element, place, outward);
                if (i < given.Count) elem(given[i], element);
            }
            to[0].Object = made.Count == 0 ? null : made;
        }

        /// <summary>Returns the server's edits in the client's terms.</summary>
        public Edits Convert(Edits edits)
        {
            var made = new Edits(target) { Length = IsArray ? target.Description.Length : edits.Length };
            foreach (Cell removed in edits.Removed)
            {
                if (TryConvertKey(removed, out Cell converted)) made.Removed.Add(converted);
            }
            for (int i = 0; i < edits.Keys.Count; i++)
            {
                Cell at = edits.Keys[i];
                if (key == null ? at.Bits >= made.Length : !TryConvertKey(at, out at)) continue;
                Span<Cell> element = made.Set(at);
                converter.Prepare(target.Elem, element, place, outward);
                elem(edits.Values[i], element);
            }
            return made;
        }

        /// <summary>An element whose key does not fit is left out, since the nearest key may be another's.</summary>
        private bool TryConvertKey(Cell given, out Cell converted)
        {
            string? earlier = converter.Misfit;
            (converter.Misfit, keys[0], keys[1]) = (null, given, default);
            key!(keys, keys.AsSpan(1));
            converted = keys[1];
            bool fits = converter.Misfit == null;
            converter.Misfit = earlier ?? converter.Misfit;
            return fits;
        }
    }
}
