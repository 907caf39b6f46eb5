using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Repgraph
{
    /// <summary>A type whose one cell holds <see cref="Items"/>.</summary>
    internal abstract class CollectionType : WireType
    {
        public readonly WireType Elem;
        /// <summary>Null unless it is a map or a list.</summary>
        public readonly WireType? Key;

        protected CollectionType(TypeDescription description) : base(description)
        {
            Elem = Of(description.Elem!);
            Key = description.Key == null ? null : Of(description.Key);
            HasRefs = Elem.HasRefs || Key?.HasRefs == true;
            Blends = Elem.Blends;
        }

        public sealed override bool HasRefs { get; }
        public sealed override bool Blends { get; }

        public override long FixedWeight => 32;

        /// <summary>That of one element of an array or a slice.</summary>
        protected long ItemWeight => Elem.Kind == Kind.Bool ? 1 : Elem.Kind == Kind.Int && Elem.Description.Bits > 0 ? 2 : Elem.FixedWeight;

        public virtual Items ItemsOf(ReadOnlySpan<Cell> value) => value[0].Items;

        /// <summary>Returns the index in b of the element that pairs with one of a, or -1.</summary>
        private int Counterpart(Items a, int index, Items b) => Key == null ? index : b.Find(a.KeyAt(index));

        /// <summary>The memory grows with the elements that have been read, and not with what their count claims.</summary>
        protected Items? ReadItems(BitReader reader, int count)
        {
            if (count == 0) return null;
            var items = new Items(Elem.Size);
            for (int i = 0; i < count; i++) Elem.Read(reader, Key == null ? items.Add() : items.Put(ReadKey(reader)));
            return items;
        }

        public Cell ReadKey(BitReader reader)
        {
            Cell key = default;
            Key!.Read(reader, MemoryMarshal.CreateSpan(ref key, 1));
            return key;
        }

        protected void WriteCount(BitWriter writer, int count)
        {
            if (count > Description.Limit) throw new ArgumentException($"{count} elements are above the limit of {Description.Limit}");
            writer.Uvar(count);
        }

        public sealed override bool Equal(ReadOnlySpan<Cell> a, ReadOnlySpan<Cell> b) => Compare(a, b, near: false);

        public sealed override bool Near(ReadOnlySpan<Cell> a, ReadOnlySpan<Cell> b) => Compare(a, b, near: Key == null);

        private bool Compare(ReadOnlySpan<Cell> a, ReadOnlySpan<Cell> b, bool near)
        {
            if (a[0].Object == b[0].Object) return true;
            Items ours = ItemsOf(a), theirs = ItemsOf(b);
            if (ours.Count != theirs.Count) return false;
            for (int i = 0; i < ours.Count; i++)
            {
                int other = Counterpart(ours, i, theirs);
                if (other < 0 || !(near ? Elem.Near(ours[i], theirs[other]) : Elem.Equal(ours[i], theirs[other]))) return false;
            }
            return true;
        }

        /// <summary>Indexes mean nothing once a length has changed.</summary>
        public sealed override void Blend(Span<Cell> value, ReadOnlySpan<Cell> to, double share)
        {
            Items start = ItemsOf(value), end = ItemsOf(to);
            if (start == end || (Key == null && start.Count != end.Count)) return;
            Items between = start.Clone(Elem.Size);
            for (int i = 0; i < between.Count; i++)
            {
                int other = Counterpart(between, i, end);
                if (other >= 0) Elem.Blend(between[i], end[other], share);
            }
            value[0].Object = between;
        }

        public sealed override void AddRefs(ReadOnlySpan<Cell> value, List<long> ids)
        {
            Items items = HasRefs ? value[0].Items : Items.None;
            for (int i = 0; i < items.Count; i++)
            {
                if (Key?.Kind == Kind.Ref && items.KeyAt(i).Bits != 0) ids.Add(items.KeyAt(i).Bits);
                Elem.AddRefs(items[i], ids);
            }
        }

        public override long AddedWeight(ReadOnlySpan<Cell> value)
        {
            Items items = value[0].Items;
            long weight = 0;
            for (int i = 0; i < items.Count; i++) weight += Elem.AddedWeight(items[i]);
            return weight;
        }

        /// <summary>Returns the weight of each element: the one that the server has described, or else the usual one.</summary>
        protected long EachWeighs(long usual) => Description.Weight > 0 ? Description.Weight : usual;
    }

    /// <summary>A slice, or an optional value, which is a slice of at most one.</summary>
    internal sealed class SliceType : CollectionType
    {
        public SliceType(TypeDescription description) : base(description) { }

        private bool IsOptional => Kind == Kind.Optional;

        public override long FixedWeight => IsOptional ? 16 : 32;

        public override void Read(BitReader reader, Span<Cell> value) =>
            value[0].Object = ReadItems(reader, IsOptional ? (int)reader.Bits(1) : reader.Count(Description.Limit));

        public override void Write(BitWriter writer, ReadOnlySpan<Cell> value)
        {
            Items items = value[0].Items;
            if (IsOptional) writer.Bool(items.Count > 0);
            else WriteCount(writer, items.Count);
            for (int i = 0; i < items.Count; i++) Elem.Write(writer, items[i]);
        }

        public override long AddedWeight(ReadOnlySpan<Cell> value) =>
            value[0].Items.Count * EachWeighs(IsOptional ? Elem.FixedWeight : ItemWeight) + base.AddedWeight(value);
    }

    /// <summary>An array. A blank cell stands for one of zeros.</summary>
    internal sealed class ArrayType : CollectionType
    {
        private Items? zeros;

        public ArrayType(TypeDescription description) : base(description) =>
            FixedWeight = Math.Min(description.Length * ItemWeight, HeaviestWeight);

        public override long FixedWeight { get; }

        public override Items ItemsOf(ReadOnlySpan<Cell> value)
        {
            if (value[0].Object is Items items) return items;
            if (zeros != null) return zeros;
            zeros = new Items(Elem.Size) { Shared = true };
            for (int i = 0; i < Description.Length; i++) Elem.Clear(zeros.Add());
            return zeros;
        }

        public override void Read(BitReader reader, Span<Cell> value) =>
            value[0].Object = Description.HoldsNothing ? null : ReadItems(reader, Description.Length);

        public override void Write(BitWriter writer, ReadOnlySpan<Cell> value)
        {
            if (Description.HoldsNothing) return;
            Items items = ItemsOf(value);
            if (items.Count != Description.Length)
            {
                throw new ArgumentException($"it has {items.Count} elements, and needs {Description.Length}");
            }
            for (int i = 0; i < items.Count; i++) Elem.Write(writer, items[i]);
        }
    }
}
