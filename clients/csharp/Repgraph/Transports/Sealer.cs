using System;
using System.Buffers.Binary;

namespace Repgraph
{
    /// <summary>Seals and opens the datagrams of one UDP link, and refuses those that are replayed.</summary>
    internal sealed class Sealer
    {
        public const int MaxDatagram = 1200;
        private const byte SealedKind = 4;
        private const int CounterAt = 5, HeaderSize = 13;
        /// <summary>How far a counter may be below the highest.</summary>
        private const int ReplayWindow = 960;

        private readonly ICryptography cryptography;
        private readonly byte[] linkId, sendingKey, receivingKey;
        private readonly byte[] nonce = new byte[Noise.NonceSize];
        private readonly byte[] toSeal = new byte[MaxDatagram], sealedDatagram = new byte[MaxDatagram], opened = new byte[MaxDatagram];
        /// <summary>One more than each recent counter, at that counter's place in a ring.</summary>
        private readonly ulong[] seen = new ulong[1024];
        private ulong sent, highest;

        public Sealer(ICryptography cryptography, byte[] linkId, byte[] sendingKey, byte[] receivingKey) =>
            (this.cryptography, this.linkId, this.sendingKey, this.receivingKey) = (cryptography, linkId, sendingKey, receivingKey);

        /// <summary>Returns a datagram, which is good until the next.</summary>
        public ArraySegment<byte> Seal(byte kind, ReadOnlySpan<byte> body)
        {
            Span<byte> header = sealedDatagram.AsSpan(0, HeaderSize);
            header[0] = SealedKind;
            linkId.CopyTo(sealedDatagram, 1);
            BinaryPrimitives.WriteUInt64BigEndian(header.Slice(CounterAt), sent++);
            toSeal[0] = kind;
            body.CopyTo(toSeal.AsSpan(1));
            Span<byte> box = sealedDatagram.AsSpan(HeaderSize, 1 + body.Length + Noise.TagSize);
            cryptography.Seal(sendingKey, NonceOf(header), header, toSeal.AsSpan(0, 1 + body.Length), box);
            return new ArraySegment<byte>(sealedDatagram, 0, HeaderSize + box.Length);
        }

        /// <summary>Returns a datagram's kind and body, which are good until the next, or nothing if it is to be dropped.</summary>
        public ReadOnlySpan<byte> Open(ReadOnlySpan<byte> datagram)
        {
            int size = datagram.Length - HeaderSize - Noise.TagSize;
            if (size < 1 || datagram.Length > MaxDatagram || datagram[0] != SealedKind) return default;
            ReadOnlySpan<byte> header = datagram.Slice(0, HeaderSize);
            if (!cryptography.Open(receivingKey, NonceOf(header), header, datagram.Slice(HeaderSize), opened.AsSpan(0, size)))
            {
                return default;
            }
            ulong counter = BinaryPrimitives.ReadUInt64BigEndian(header.Slice(CounterAt));
            ref ulong slot = ref seen[counter % (ulong)seen.Length];
            if (slot == counter + 1 || (counter < highest && highest - counter > ReplayWindow)) return default;
            slot = counter + 1;
            highest = Math.Max(highest, counter);
            return opened.AsSpan(0, size);
        }

        private byte[] NonceOf(ReadOnlySpan<byte> header)
        {
            header.Slice(CounterAt).CopyTo(nonce.AsSpan(4));
            return nonce;
        }
    }
}
