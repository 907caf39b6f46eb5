using System;
using System.Runtime.InteropServices;

namespace Repgraph
{
    /// <summary>The primitives of libsodium, which the game ships as a native library.</summary>
    internal sealed class Sodium : ICryptography
    {
    #if UNITY_IOS && !UNITY_EDITOR
        private const string Library = "__Internal";
    #else
        private const string Library = "libsodium";
    #endif

        /// <summary>Every handshake starts here, so this is where the library is first loaded.</summary>
        public bool X25519(ReadOnlySpan<byte> secret, ReadOnlySpan<byte> point, Span<byte> result)
        {
            try
            {
                if (sodium_init() < 0 || crypto_aead_aes256gcm_is_available() == 0)
                {
                    throw new ConnectionException(ReasonCode.Broken, "UDP needs AES-GCM, which libsodium cannot do on this processor");
                }
            }
            catch (DllNotFoundException)
            {
                throw new ConnectionException(
                    ReasonCode.Incompatible, "UDP needs libsodium, which was not found; ship it with the game, or use WebSocket");
            }
            return crypto_scalarmult(ref First(result), ref First(secret), ref First(point)) == 0;
        }

        public void Seal(
            ReadOnlySpan<byte> key, ReadOnlySpan<byte> nonce, ReadOnlySpan<byte> associated, ReadOnlySpan<byte> text, Span<byte> result) =>
            crypto_aead_aes256gcm_encrypt(
                ref First(result), IntPtr.Zero, ref First(text), text.Length,
                ref First(associated), associated.Length, IntPtr.Zero, ref First(nonce), ref First(key));

        public bool Open(
            ReadOnlySpan<byte> key, ReadOnlySpan<byte> nonce, ReadOnlySpan<byte> associated, ReadOnlySpan<byte> box, Span<byte> result) =>
            crypto_aead_aes256gcm_decrypt(
                ref First(result), IntPtr.Zero, IntPtr.Zero, ref First(box), box.Length,
                ref First(associated), associated.Length, ref First(nonce), ref First(key)) == 0;

        private static ref byte First(ReadOnlySpan<byte> bytes) => ref MemoryMarshal.GetReference(bytes);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        private static extern int sodium_init();

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        private static extern int crypto_aead_aes256gcm_is_available();

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        private static extern int crypto_scalarmult(ref byte result, ref byte secret, ref byte point);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        private static extern int crypto_aead_aes256gcm_encrypt(
            ref byte box, IntPtr boxSize, ref byte text, long textSize,
            ref byte associated, long associatedSize, IntPtr unused, ref byte nonce, ref byte key);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        private static extern int crypto_aead_aes256gcm_decrypt(
            ref byte text, IntPtr textSize, IntPtr unused, ref byte box, long boxSize,
            ref byte associated, long associatedSize, ref byte nonce, ref byte key);
    }
}
