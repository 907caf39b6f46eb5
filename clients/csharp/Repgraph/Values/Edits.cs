using System;
using System.Collections.Generic;

namespace Repgraph
{
    /// <summary>
    /// What became of one element of a collection. It lacks the old cells if it was added, and the new if it was removed.
    /// </summary>
    internal readonly struct ElementChange
    {
        public readonly Cell Key;
        public readonly Cell[]? Old, New;

        public ElementChange(Cell key, Cell[]? old, Cell[]? value) => (Key, Old, New) = (key, old, value);
    }

    /// <summary>What an update does to an array, a slice, a map or a list.</summary>
    internal sealed class Edits
    {
        private const int SpareRemovals = 64;

        /// <summary>A slice's or an array's new length.</summary>
        public int Length;
        public readonly List<Cell> Removed = new();
        /// <summary>The keys or the indexes of the values.</summary>
        public readonly List<Cell> Keys = new();
        public readonly Items Values;

        public Edits(CollectionType type) => Values = new Items(type.Elem.Size);

        /// <summary>Returns the cells for an element that is set.</summary>
        public Span<Cell> Set(Cell key)
        {
            Keys.Add(key);
            return Values.Add();
        }

        public static Edits Read(BitReader reader, CollectionType type)
        {
            var edits = new Edits(type);
            int limit = type.Description.Limit;
            if (type.Kind == Kind.Array)
            {
                edits.Length = type.Description.Length;
                for (int index = -1; reader.Bool();)
                {
                    index = reader.Index(index, edits.Length);
                    type.Elem.Read(reader, edits.Set(new Cell(index)));
                }
                return edits;
            }
            if (type.Key == null) edits.Length = (int)reader.Uvar(limit);
            for (int left = type.Key == null ? 0 : reader.Count(limit + SpareRemovals); left > 0; left--)
            {
                edits.Removed.Add(type.ReadKey(reader));
            }
            for (int left = reader.Count(limit); left > 0; left--)
            {
                type.Elem.Read(reader, edits.Set(type.Key == null ? new Cell(reader.Uvar(edits.Length - 1)) : type.ReadKey(reader)));
            }
            return edits;
        }

        /// <summary>Returns the edits that turn one collection into another.</summary>
        public static Edits Between(CollectionType type, Items from, Items to)
        {
            var edits = new Edits(type) { Length = to.Count };
            for (int i = 0; i < to.Count; i++) to[i].CopyTo(edits.Set(to.KeyAt(i)));
            for (int i = 0; type.Key != null && i < from.Count; i++)
            {
                if (to.Find(from.KeyAt(i)) < 0) edits.Removed.Add(from.KeyAt(i));
            }
            return edits;
        }

        /// <summary>
        /// Edits the collection in a cell, in place unless that is shared. It returns whether that changed it, and can log how.
        /// </summary>
        public bool Apply(CollectionType type, Span<Cell> collection, List<ElementChange>? log)
        {
            if (type.Kind == Kind.Array) collection[0].Object = type.ItemsOf(collection);
            return type.Key == null ? ApplyToSlice(type.Elem, ref collection[0], log) : ApplyToMap(type.Elem, ref collection[0], log);
        }

        private bool ApplyToSlice(WireType elem, ref Cell slice, List<ElementChange>? log)
        {
            int before = slice.Items.Count;
            if (Length > before + Keys.Count) throw new MalformedException("an update does not follow the state last received");
            for (int last = before - 1; last >= Length; last--)
            {
                log?.Add(new ElementChange(new Cell(last), slice.Items[last].ToArray(), null));
                Items.Writable(ref slice, elem.Size).RemoveAt(last);
            }
            for (int i = before; i < Length; i++) elem.Clear(Items.Writable(ref slice, elem.Size).Add());
            bool changed = Length != before;
            for (int i = 0; i < Keys.Count; i++)
            {
                int index = (int)Keys[i].Bits;
                if (index < before && elem.Equal(slice.Items[index], Values[i])) continue;
                log?.Add(new ElementChange(Keys[i], index < before ? slice.Items[index].ToArray() : null, Values[i].ToArray()));
                Values[i].CopyTo(Items.Writable(ref slice, elem.Size)[index]);
                changed = true;
            }
            return changed;
        }

        private bool ApplyToMap(WireType elem, ref Cell map, List<ElementChange>? log)
        {
            bool changed = false;
            foreach (Cell key in Removed)
            {
                int index = map.Items.Find(key);
                if (index < 0) continue;
                log?.Add(new ElementChange(key, map.Items[index].ToArray(), null));
                Items.Writable(ref map, elem.Size).RemoveAt(index);
                changed = true;
            }
            for (int i = 0; i < Keys.Count; i++)
            {
                int index = map.Items.Find(Keys[i]);
                if (index >= 0 && elem.Equal(map.Items[index], Values[i])) continue;
                log?.Add(new ElementChange(Keys[i], index >= 0 ? map.Items[index].ToArray() : null, Values[i].ToArray()));
                Values[i].CopyTo(Items.Writable(ref map, elem.Size).Put(Keys[i]));
                changed = true;
            }
            return changed;
        }

        /// <summary>Repeats changes to a received collection in the game's own copy, and returns whether that lacked any.</summary>
        public static bool Repeat(CollectionType type, List<ElementChange> changes, Items received, Span<Cell> own)
        {
            var edits = new Edits(type) { Length = received.Count };
            for (int i = own[0].Items.Count; type.Key == null && i < received.Count; i++) received[i].CopyTo(edits.Set(new Cell(i)));
            foreach (ElementChange change in changes)
            {
                if (change.New == null) edits.Removed.Add(change.Key);
                else change.New.CopyTo(edits.Set(change.Key));
            }
            own[0].Items.Shared = true; // the game may have taken it from another state
            return edits.Apply(type, own, null);
        }
    }
}
