using System;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

namespace Repgraph
{
    /// <summary>A link over encrypted UDP. It has no thread: its socket is read when the client asks for packets.</summary>
    internal sealed class UdpLink : ILink
    {
        private const int TokenPart = 1024;
        private const int CloseInterval = 50; // milliseconds
        /// <summary>Bounds the work that a flood of datagrams can cause in one call.</summary>
        private const int MostDropped = 1024;

        private readonly DatagramSocket socket;
        private readonly Sealer sealer;
        /// <summary>Data that came in place of Accept.</summary>
        private byte[]? early;
        private bool closeAcked;

        public UdpLink(DatagramSocket socket, Sealer sealer) => (this.socket, this.sealer) = (socket, sealer);

        public string Transport => "UDP";

        public Reason? Ended { get; private set; }

        public bool IsAdmitted { get; private set; }

        public void SendToken(byte[] token)
        {
            int parts = Math.Max((token.Length + TokenPart - 1) / TokenPart, 1);
            for (int i = 0; i < parts; i++)
            {
                byte[] body = new[] { (byte)i, (byte)parts }.Concat(token.Skip(i * TokenPart).Take(TokenPart)).ToArray();
                socket.Send(sealer.Seal(TransportMessage.Token, body));
            }
        }

        public bool HasVerdict()
        {
            if (TryRead(out ReadOnlySpan<byte> packet)) early = packet.ToArray();
            return IsAdmitted || Ended != null;
        }

        public bool TryReceive(Span<byte> buffer, out int size)
        {
            ReadOnlySpan<byte> packet = early;
            bool found = early != null || TryRead(out packet);
            early = null;
            packet.CopyTo(buffer);
            size = packet.Length;
            return found;
        }

        /// <summary>Deals with the transport's own messages, up to the next packet.</summary>
        private bool TryRead(out ReadOnlySpan<byte> packet)
        {
            for (int i = 0; i < MostDropped && Ended == null && socket.TryReceive(out ReadOnlySpan<byte> datagram); i++)
            {
                ReadOnlySpan<byte> message = sealer.Open(datagram);
                if (message.IsEmpty) continue;
                packet = message.Slice(1);
                IsAdmitted |= message[0] is TransportMessage.Data or TransportMessage.Accept;
                if (message[0] == TransportMessage.Data && packet.Length <= TransportMessage.MaxPacket) return true;
                Answer(message[0], packet);
            }
            packet = default;
            return false;
        }

        private void Answer(byte kind, ReadOnlySpan<byte> body)
        {
            closeAcked |= kind == TransportMessage.CloseAck;
            if (kind == TransportMessage.Challenge) socket.Send(sealer.Seal(TransportMessage.Response, body));
            if (kind != TransportMessage.Close) return;
            Ended = TransportMessage.ReadClose(body);
            socket.Send(sealer.Seal(TransportMessage.CloseAck, default));
        }

        public void Send(ReadOnlySpan<byte> packet)
        {
            if (Ended == null) socket.Send(sealer.Seal(TransportMessage.Data, packet));
        }

        public async Task CloseAsync(Reason reason)
        {
            using var linger = new CancellationTokenSource(TransportMessage.Linger);
            byte[] body = TransportMessage.CloseBody(reason);
            try
            {
                if (Ended != null) return;
                await UdpDialer.Repeat(() => socket.Send(sealer.Seal(TransportMessage.Close, body)), IsClosed, linger.Token, CloseInterval)
                    .ConfigureAwait(false);
            }
            catch (OperationCanceledException)
            {
                // The server will time the link out.
            }
            finally
            {
                socket.Dispose();
            }
        }

        private bool IsClosed()
        {
            for (int i = 0; i < MostDropped && TryRead(out _); i++) { }
            return closeAcked || Ended != null;
        }
    }
}
