using System;

namespace Repgraph
{
    /// <summary>Turns a value of one type into the nearest of another, in cells that hold what the source lacks.</summary>
    internal delegate void Conversion(ReadOnlySpan<Cell> from, Span<Cell> to);

    /// <summary>Builds the conversions between a server's types and a client's. Those that go outward lead to the server's.</summary>
    internal sealed class Converter
    {
        /// <summary>Why a value did not fit, if one has not since this was last cleared.</summary>
        public string? Misfit;

        /// <summary>Bounds the cells that conversions make, since one bit could stand for a large struct.</summary>
        private long allowance;

        /// <summary>How many elements have been made in all.</summary>
        public long Elements { get; private set; }

        /// <summary>Is for a packet or a message of so many bytes.</summary>
        public void Allow(int size) => allowance = (1 << 17) + 24L * size;

        /// <summary>Returns the reason for a change that cannot be bridged.</summary>
        public static ConnectionException Refusal(string place, string server, string own, string advice) =>
            new(ReasonCode.Incompatible, $"{Brief(place)} is {Brief(server)} on the server and {own} on the client: {advice}");

        public static ConnectionException OtherKind(string place, string server, string own) =>
            Refusal(place, server, own, "neither converts to the other; give the field a new name");

        public static string Brief(string text) => text.Length > 200 ? text[..200] : text;

        /// <summary>Returns the same kind for all whose values can stand for each other.</summary>
        private static Kind FamilyOf(WireType type) => type.Kind switch
        {
            Kind.Float or Kind.Stepped or Kind.Angle => Kind.Int,
            Kind.Position => Kind.Vector,
            Kind.Name => Kind.String,
            Kind.List => Kind.Map,
            _ => type.Kind,
        };

        /// <summary>It throws if the two cannot stand for each other.</summary>
        public Conversion Between(WireType server, WireType own, string place, bool outward)
        {
            if (FamilyOf(server) != FamilyOf(own)) throw OtherKind(place, server.Description.KindName, own.Description.KindName);
            if (own.Kind == Kind.Custom && server.Description.Codec != own.Description.Codec)
            {
                throw OtherKind(place, server.Description.Codec, own.Description.Codec);
            }
            var (source, target) = outward ? (own, server) : (server, own);
            switch (FamilyOf(own))
            {
                case Kind.Int:
                    return new NumberConversion(source, target, this).Convert;
                case Kind.Vector or Kind.Quat:
                    return new AxesConversion(source, target, this).Convert;
                case Kind.Struct:
                    return new Plan(((StructType)server).Members, ((StructType)own).Members, place, this, outward).Convert;
                case Kind.Array or Kind.Optional or Kind.Slice or Kind.Map:
                    return new CollectionConversion((CollectionType)server, (CollectionType)own, place, this, outward).Convert;
                default:
                    return (from, to) => to[0] = from[0];
            }
        }

        /// <summary>Readies the cells of a new element.</summary>
        public void Prepare(WireType type, Span<Cell> element, string place, bool outward)
        {
            Elements++;
            allowance -= Math.Max(type.Size, 1);
            if (allowance < 0 && outward) throw new ArgumentException("it is too large");
            if (allowance < 0)
            {
                throw new ConnectionException(
                    ReasonCode.Overflow, $"{place}: its elements are too much larger in this build than as they were sent");
            }
            type.Clear(element);
            if (outward) Blank(type, element);
        }

        /// <summary>Turns a zero into the valid value that is nearest to it, for an argument that only the server has.</summary>
        public void Blank(WireType type, Span<Cell> value)
        {
            switch (type)
            {
                case IntType number:
                    value[0].Bits = NearestToZero(number);
                    break;
                case SteppedType stepped:
                    value[0].Number = stepped.Quantizer.Value(NearestToZero(stepped.Count));
                    break;
                case FloatType number:
                    value[0].Number = Math.Min(Math.Max(0, number.Min), number.Max);
                    break;
                case VectorType vector:
                    for (int i = 0; i < vector.Size; i++) Blank(vector.Axis, value.Slice(i));
                    break;
                case StructType members:
                    foreach (Field member in members.Members) Blank(member.Type, value.Slice(member.Offset));
                    break;
                case ArrayType { Description: { HoldsNothing: false } } array:
                    var items = new Items(array.Elem.Size);
                    for (int i = 0; i < array.Description.Length; i++) Prepare(array.Elem, items.Add(), "", outward: true);
                    value[0].Object = items;
                    break;
            }
        }

        private static long NearestToZero(IntType type) => type.Holds(0) ? 0 : type.Unsigned || type.Min > 0 ? type.Min : type.Max;
    }
}
