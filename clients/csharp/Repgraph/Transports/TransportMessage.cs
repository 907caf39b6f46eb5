using System;
using System.Linq;
using System.Text;

namespace Repgraph
{
    /// <summary>The messages of docs/protocol-transports.md.</summary>
    internal static class TransportMessage
    {
        public const byte Data = 0, Token = 1, Accept = 2, Close = 3, CloseAck = 4, Challenge = 5, Response = 6;
        public const byte Version = 2;
        public const int MaxPacket = 1162, MaxToken = 4096;
        private const int MaxReasonText = 512;

        /// <summary>How long the server has to answer a Close.</summary>
        public static readonly TimeSpan Linger = TimeSpan.FromSeconds(1);

        public static byte[] CloseBody(Reason reason)
        {
            byte[] text = Encoding.UTF8.GetBytes(reason.Text);
            int size = Math.Min(text.Length, MaxReasonText);
            while (size < text.Length && (text[size] & 0xc0) == 0x80) size--; // it would cut a character
            return text.Take(size).Prepend((byte)reason.Code).ToArray();
        }

        public static Reason ReadClose(ReadOnlySpan<byte> body)
        {
            if (body.Length == 0) return new Reason(ReasonCode.Broken, "the server gave no reason");
            var code = (ReasonCode)body[0];
            return new Reason(code <= ReasonCode.Unavailable ? code : ReasonCode.Broken, Encoding.UTF8.GetString(body.Slice(1)));
        }
    }
}
