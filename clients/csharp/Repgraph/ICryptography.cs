using System;

namespace Repgraph
{
    /// <summary>The primitives that encrypted UDP needs and .NET Standard lacks. Keys have 32 bytes, nonces 12 and tags 16.</summary>
    public interface ICryptography
    {
        /// <summary>Multiplies a point by a secret, as X25519 of RFC 7748 does. It returns false if the result is all zero.</summary>
        bool X25519(ReadOnlySpan<byte> secret, ReadOnlySpan<byte> point, Span<byte> result);

        /// <summary>Encrypts with AES-256-GCM, and writes the tag after the text.</summary>
        void Seal(
            ReadOnlySpan<byte> key, ReadOnlySpan<byte> nonce, ReadOnlySpan<byte> associated, ReadOnlySpan<byte> text, Span<byte> result);

        /// <summary>Undoes <see cref="Seal"/>, and returns whether the tag was right.</summary>
        bool Open(
            ReadOnlySpan<byte> key, ReadOnlySpan<byte> nonce, ReadOnlySpan<byte> associated, ReadOnlySpan<byte> box, Span<byte> result);
    }
}
