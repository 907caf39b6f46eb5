using System;
using System.Globalization;
using System.Linq;

namespace Repgraph
{
    internal enum Kind
    {
        Bool, Int, Float, Stepped, Angle, Quat, Position, Vector,
        String, Bytes, Name, Ref, Custom, Time,
        Struct, Optional, Array, Slice, Map, List,
    }

    /// <summary>
    /// A type, as docs/protocol-values.md describes it. A server's comes from the network, so the constructor checks
    /// all that the readers rely on, and throws a FormatException otherwise.
    /// </summary>
    internal sealed class TypeDescription
    {
        private const int HighestLimit = (1 << 28) - 1;
        private static readonly string[] KindNames =
        {
            "bool", "int", "float", "stepped", "angle", "quat", "position", "vector",
            "string", "bytes", "name", "ref", "custom", "time",
            "struct", "optional", "array", "slice", "map", "list",
        };

        public readonly Kind Kind;
        public readonly int Bits, Length, Limit;
        public readonly long Weight;
        public readonly bool Signed, Degrees, Smooth;
        /// <summary>Its floats have 32 bits.</summary>
        public readonly bool Narrow;
        public readonly string Min, Max, Codec;
        public readonly double Step;
        public readonly byte[] Zero;
        /// <summary>Empty if the axes have no names.</summary>
        public readonly string[] Axes;
        public readonly TypeDescription? Key, Elem;
        public readonly FieldDescription[] Members;
        /// <summary>It takes no bits.</summary>
        public readonly bool HoldsNothing;
        /// <summary>It holds no collection or optional value, so each of its floats has a fixed place.</summary>
        public readonly bool IsFixed;

        /// <summary>With prune, it leaves out the members that hold nothing, so that all work is paid for in bits.</summary>
        public TypeDescription(Json type, bool prune)
        {
            Codec = type["codec"].Text;
            string kind = type["kind"].Text;
            Kind = (Kind)Array.IndexOf(KindNames, kind);
            if (Kind < 0) throw new FormatException($"a type is of the kind \"{kind}\", which this client lacks; update it");
            Bits = (int)type["bits"].Whole(0, 64);
            Length = (int)type["length"].Whole(0, HighestLimit);
            Limit = (int)type["limit"].Whole(0, HighestLimit);
            Weight = (long)Math.Clamp(type["weight"].Number, 0, int.MaxValue);
            Signed = type["signed"].Bool;
            Degrees = type["degrees"].Bool;
            Smooth = type["smooth"].Bool;
            Min = type["min"].Text;
            Max = type["max"].Text;
            Step = type["step"].Number;
            Zero = Convert.FromBase64String(type["zero"].Text);
            Axes = type["axes"].Items.Select(axis => axis.Text).ToArray();
            StartsWithW = Axes.Length > 0 && Axes[0].ToLowerInvariant() is "w" or "real";
            if (Kind is Kind.Map or Kind.List) Key = new TypeDescription(type["key"], prune);
            if (Kind is Kind.Vector or >= Kind.Optional) Elem = new TypeDescription(type["elem"], prune);
            Narrow = Kind == Kind.Vector ? Elem!.Narrow : type["float"].Number == 32;
            Members = FieldDescription.ParseAll(Kind == Kind.Struct ? type["fields"] : default, prune);
            if (prune) Members = Array.FindAll(Members, member => !member.Type.HoldsNothing);
            HoldsNothing = Kind == Kind.Struct
                ? Members.All(member => member.Type.HoldsNothing)
                : Kind == Kind.Array && (Length == 0 || Elem!.HoldsNothing);
            IsFixed = Kind == Kind.Array ? Elem!.IsFixed : Kind < Kind.Optional && Members.All(member => member.Type.IsFixed);
            if (!IsSound()) throw new FormatException($"a type of the kind \"{kind}\" is not described as any can be");
        }

        public string KindName => KindNames[(int)Kind];

        /// <summary>An angle's full turn.</summary>
        public double Turn => Degrees ? 360 : 2 * Math.PI;

        public bool StartsWithW { get; }

        public (decimal Min, decimal Max) Range => (ParseWhole(Min), ParseWhole(Max));

        private static decimal ParseWhole(string text)
        {
            bool valid = decimal.TryParse(text, NumberStyles.AllowLeadingSign, CultureInfo.InvariantCulture, out decimal number);
            return valid && number >= long.MinValue && number <= ulong.MaxValue ? number : throw new FormatException("a bound is wrong");
        }

        private bool IsSound()
        {
            bool hasStep = Step is >= 1e-12 and <= 1e12;
            bool HasAxes(int least, int most) => Length >= least && Length <= most && (Axes.Length == 0 || Axes.Length == Length);
            return Kind switch
            {
                Kind.Int => HasRange(),
                Kind.Stepped => hasStep && HasRange() && Range.Max <= long.MaxValue,
                Kind.Float => Bits is 32 or 64,
                Kind.Angle => Bits is >= 1 and <= 32,
                Kind.Quat => Bits is >= 4 and <= 20 && HasAxes(4, 4),
                Kind.Position => hasStep && HasAxes(2, 3),
                Kind.Vector => HasAxes(2, 4) && Elem!.Kind == Kind.Stepped,
                Kind.Map or Kind.List => Key!.Kind is Kind.Int or Kind.String or Kind.Ref,
                _ => true,
            };
        }

        private bool HasRange()
        {
            var (min, max) = Range;
            return min <= max && (min >= 0 || max <= long.MaxValue);
        }
    }
}
