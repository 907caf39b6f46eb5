using System;
using System.Linq;
using System.Security.Cryptography;
using System.Text;

namespace Repgraph
{
    /// <summary>The client's half of the handshake Noise_NX_25519_AESGCM_SHA256.</summary>
    internal sealed class Noise
    {
        public const int KeySize = 32, TagSize = 16, NonceSize = 12;
        private const int LinkIdSize = 4;
        /// <summary>That of the server's message: its two keys, the second of them sealed, and then the sealed ID of the link.</summary>
        public const int AnswerSize = KeySize + KeySize + TagSize + LinkIdSize + TagSize;

        public readonly byte[] PublicKey = new byte[KeySize];

        private readonly ICryptography cryptography;
        private readonly byte[] secret;

        public Noise(ICryptography cryptography, byte[] secret)
        {
            (this.cryptography, this.secret) = (cryptography, secret);
            var basePoint = new byte[KeySize];
            basePoint[0] = 9;
            cryptography.X25519(secret, basePoint, PublicKey);
        }

        /// <summary>Reads the server's message. It returns null, and can read another, if that is not genuine.</summary>
        public Sealer? Finish(byte[] answer, out byte[] serverKey)
        {
            byte[] chain = Encoding.ASCII.GetBytes("Noise_NX_25519_AESGCM_SHA256".PadRight(KeySize, '\0'));
            byte[] hash = Hash(chain, Encoding.ASCII.GetBytes($"repgraph udp {TransportMessage.Version}"));
            hash = Hash(Hash(hash, PublicKey), Array.Empty<byte>());

            byte[] ephemeral = answer[..KeySize], sealedKey = answer[KeySize..(2 * KeySize + TagSize)];
            byte[] sealedId = answer[^(LinkIdSize + TagSize)..], linkId = new byte[LinkIdSize];
            serverKey = new byte[KeySize];
            hash = Hash(hash, ephemeral);
            if (!AgreeAndOpen(ephemeral, sealedKey, serverKey) || !AgreeAndOpen(serverKey, sealedId, linkId)) return null;
            var (sending, receiving) = Derive(chain, Array.Empty<byte>());
            return new Sealer(cryptography, linkId, sending, receiving);

            // Each key opens one box, so its nonce is zero.
            bool AgreeAndOpen(byte[] theirs, byte[] box, byte[] result)
            {
                byte[] shared = new byte[KeySize], associated = hash, key;
                if (!cryptography.X25519(secret, theirs, shared)) return false;
                (chain, key) = Derive(chain, shared);
                hash = Hash(hash, box);
                return cryptography.Open(key, new byte[NonceSize], associated, box, result);
            }
        }

        private static byte[] Hash(byte[] first, byte[] second)
        {
            using var sha = SHA256.Create();
            return sha.ComputeHash(first.Concat(second).ToArray());
        }

        /// <summary>Noise's HKDF, with two outputs.</summary>
        private static (byte[], byte[]) Derive(byte[] chain, byte[] material)
        {
            using var extract = new HMACSHA256(chain);
            using var expand = new HMACSHA256(extract.ComputeHash(material));
            byte[] first = expand.ComputeHash(new byte[] { 1 });
            return (first, expand.ComputeHash(first.Append((byte)2).ToArray()));
        }
    }
}
