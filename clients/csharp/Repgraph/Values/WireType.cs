using System;
using System.Collections.Generic;

namespace Repgraph
{
    /// <summary>How one kind of value travels whole, and what can be done with its cells.</summary>
    internal abstract class WireType
    {
        /// <summary>Keeps the products of weights and lengths from overflowing. No command can weigh as much.</summary>
        protected const long HeaviestWeight = int.MaxValue;

        public readonly TypeDescription Description;
        /// <summary>How many cells a value takes. Each method is given at least so many.</summary>
        public readonly int Size;

        protected WireType(TypeDescription description, int size = 1) => (Description, Size) = (description, size);

        public static WireType Of(TypeDescription type) => type.Kind switch
        {
            Kind.Bool => new BoolType(type),
            Kind.Int => new IntType(type),
            Kind.Float => new FloatType(type),
            Kind.Stepped => new SteppedType(type),
            Kind.Angle => new AngleType(type),
            Kind.Quat => new QuatType(type),
            Kind.Position => new PositionType(type),
            Kind.Vector => new VectorType(type),
            Kind.String or Kind.Name => new TextType(type),
            Kind.Bytes or Kind.Custom or Kind.Time => new BytesType(type),
            Kind.Ref => new RefType(type),
            Kind.Struct => StructType.Of(type),
            Kind.Optional or Kind.Slice => new SliceType(type),
            Kind.Array => new ArrayType(type),
            _ => new MapType(type),
        };

        public Kind Kind => Description.Kind;

        public virtual bool HasRefs => false;

        /// <summary>Whether it is blended between two updates, or holds a value that is.</summary>
        public virtual bool Blends => Description.Smooth;

        /// <summary>Its weight in a command, without the elements of its collections.</summary>
        public virtual long FixedWeight => 8;

        public abstract void Read(BitReader reader, Span<Cell> value);

        /// <summary>Throws an ArgumentException for a value that the server would refuse.</summary>
        public abstract void Write(BitWriter writer, ReadOnlySpan<Cell> value);

        public virtual void Clear(Span<Cell> value) => value.Slice(0, Size).Clear();

        public virtual bool Equal(ReadOnlySpan<Cell> a, ReadOnlySpan<Cell> b)
        {
            for (int i = 0; i < Size; i++)
            {
                if (!a[i].Equals(b[i])) return false;
            }
            return true;
        }

        /// <summary>Is <see cref="Equal"/>, except that floats may differ by a step of their quantization.</summary>
        public virtual bool Near(ReadOnlySpan<Cell> a, ReadOnlySpan<Cell> b) => Equal(a, b);

        /// <summary>Moves a value that blends a share of the way to another. It writes to no collection that the value had.</summary>
        public virtual void Blend(Span<Cell> value, ReadOnlySpan<Cell> to, double share)
        {
            for (int i = 0; i < Size; i++) value[i].Number += share * (to[i].Number - value[i].Number);
        }

        /// <summary>Lists each ID in a value.</summary>
        public virtual void AddRefs(ReadOnlySpan<Cell> value, List<long> ids) { }

        /// <summary>Returns the weight of the elements of a value's collections.</summary>
        public virtual long AddedWeight(ReadOnlySpan<Cell> value) => 0;

        /// <summary>It also allows for what rounding does to 32 bits.</summary>
        protected static bool IsWithin(double a, double b, double within) => Math.Abs(a - b) <= within + 1e-6 * Math.Max(Math.Abs(a), 1);

        protected static ArgumentException Refusal(object value, FormattableString wanted) =>
            new(FormattableString.Invariant($"{value} is not {wanted}"));
    }
}
