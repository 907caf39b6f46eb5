using System;
using System.Collections.Generic;
using System.Text;

namespace Repgraph
{
    /// <summary>A string or a name.</summary>
    internal sealed class TextType : WireType
    {
        public TextType(TypeDescription description) : base(description) { }

        public override long FixedWeight => 32;

        public override void Read(BitReader reader, Span<Cell> value)
        {
            if (Kind == Kind.String || reader.Symbols == null)
            {
                value[0].Text = reader.Text(Description.Limit);
                return;
            }
            long number = reader.Uvar();
            value[0].Text = number == 0 ? "" : reader.Symbols.Text(number - 1);
            if (value[0].Text.Length > Description.Limit) throw new MalformedException("a name is too long");
        }

        public override void Write(BitWriter writer, ReadOnlySpan<Cell> value)
        {
            BytesType.CheckSize(Encoding.UTF8.GetByteCount(value[0].Text), Description.Limit);
            writer.Text(value[0].Text);
        }
    }

    /// <summary>Bytes, or the encoding of a time or of a custom type.</summary>
    internal sealed class BytesType : WireType
    {
        private readonly byte[] zero;

        public BytesType(TypeDescription description) : base(description) =>
            zero = description.Kind == Kind.Time ? TimeFormat.Encode(default) : description.Zero;

        public override long FixedWeight => Kind == Kind.Bytes ? 32 : 64;

        public static void CheckSize(int size, int limit)
        {
            if (size > limit) throw new ArgumentException($"{size} bytes are above the limit of {limit}");
        }

        private byte[] BytesOf(ReadOnlySpan<Cell> value) => (byte[]?)value[0].Object ?? zero;

        public override void Clear(Span<Cell> value) => value[0] = new Cell { Object = zero };

        public override void Read(BitReader reader, Span<Cell> value)
        {
            byte[] bytes = reader.Bytes(Description.Limit);
            // A server sends no bytes for a time that it has never been able to encode.
            if (Kind == Kind.Time && bytes.Length == 0) bytes = zero;
            if (Kind == Kind.Time && !TimeFormat.IsValid(bytes)) throw new MalformedException("a time is of no known form");
            value[0].Object = bytes;
        }

        public override void Write(BitWriter writer, ReadOnlySpan<Cell> value)
        {
            CheckSize(BytesOf(value).Length, Description.Limit);
            writer.Bytes(BytesOf(value));
        }

        public override bool Equal(ReadOnlySpan<Cell> a, ReadOnlySpan<Cell> b) => BytesOf(a).AsSpan().SequenceEqual(BytesOf(b));
    }

    internal sealed class RefType : WireType
    {
        public RefType(TypeDescription description) : base(description) { }

        public override bool HasRefs => true;

        public override void Read(BitReader reader, Span<Cell> value) => value[0].Bits = reader.Id();

        public override void Write(BitWriter writer, ReadOnlySpan<Cell> value) =>
            writer.Id(value[0].Bits is >= 0 and < 1L << 53 ? value[0].Bits : throw Refusal(value[0].Bits, $"an ID"));

        public override void AddRefs(ReadOnlySpan<Cell> value, List<long> ids)
        {
            if (value[0].Bits != 0) ids.Add(value[0].Bits);
        }
    }
}
