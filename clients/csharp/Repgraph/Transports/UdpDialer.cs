using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Security.Cryptography;
using System.Threading;
using System.Threading.Tasks;

namespace Repgraph
{
    /// <summary>The UDP handshake with one of a server's addresses.</summary>
    internal sealed class UdpDialer
    {
        private const byte HelloKind = 1, RetryKind = 2, WelcomeKind = 3;
        private const int HelloSize = 128, KeyAt = 2, CookieAt = 34, CookieSize = 16, EchoSize = 8;
        private const int MostAddresses = 8, MostReads = 64;
        /// <summary>These are in milliseconds.</summary>
        private const int PollInterval = 2, RepeatInterval = 150;

        private readonly Noise noise;
        private byte[] serverKey = Array.Empty<byte>();
        private Sealer? sealer;

        public UdpDialer(Noise noise)
        {
            this.noise = noise;
            (Hello[0], Hello[1]) = (HelloKind, TransportMessage.Version);
            noise.PublicKey.CopyTo(Hello, KeyAt);
        }

        public byte[] Hello { get; } = new byte[HelloSize];

        /// <summary>Greets each of the host's addresses, and presents the token to the first that answers.</summary>
        public static async Task<ILink> DialAsync(Endpoint endpoint, Uri address, CancellationToken cancel)
        {
            Task<IPAddress[]> lookup = Dns.GetHostAddressesAsync(address.DnsSafeHost);
            await Repeat(() => { }, () => lookup.IsCompleted, cancel).ConfigureAwait(false);
            var tries = new List<(UdpDialer Dialer, DatagramSocket Socket)>();
            try
            {
                foreach (IPAddress host in (await lookup.ConfigureAwait(false)).Take(MostAddresses))
                {
                    var secret = new byte[Noise.KeySize];
                    RandomNumberGenerator.Fill(secret);
                    tries.Add((
                        new UdpDialer(new Noise(endpoint.Cryptography, secret)), new DatagramSocket(new IPEndPoint(host, address.Port))));
                }
                await Repeat(
                    () => tries.ForEach(one => one.Socket.Send(one.Dialer.Hello)),
                    () => tries.Any(one => one.Dialer.Poll(one.Socket)),
                    cancel).ConfigureAwait(false);
                var first = tries.First(one => one.Dialer.sealer != null);
                tries.Remove(first);
                return await first.Dialer.Present(first.Socket, endpoint, cancel).ConfigureAwait(false);
            }
            finally
            {
                tries.ForEach(one => one.Socket.Dispose());
            }
        }

        /// <summary>Sends something again and again until it has been answered.</summary>
        public static async Task Repeat(Action send, Func<bool> isAnswered, CancellationToken cancel, int interval = RepeatInterval)
        {
            var sinceSent = Stopwatch.StartNew();
            send();
            while (!isAnswered())
            {
                await Task.Delay(PollInterval, cancel).ConfigureAwait(false);
                if (sinceSent.ElapsedMilliseconds < interval) continue;
                sinceSent.Restart();
                send();
            }
        }

        /// <summary>Reads the answers, and returns whether there are keys.</summary>
        private bool Poll(DatagramSocket socket)
        {
            for (int i = 0; i < MostReads && sealer == null && socket.TryReceive(out ReadOnlySpan<byte> datagram); i++)
            {
                if (TakeRetry(datagram)) socket.Send(Hello);
                else sealer = TakeWelcome(datagram);
            }
            return sealer != null;
        }

        private bool Echoes(ReadOnlySpan<byte> echo) => echo.Slice(0, EchoSize).SequenceEqual(noise.PublicKey.AsSpan(0, EchoSize));

        /// <summary>Returns whether the hello has a new cookie.</summary>
        public bool TakeRetry(ReadOnlySpan<byte> datagram)
        {
            if (datagram.Length != 2 + EchoSize + CookieSize || datagram[0] != RetryKind || !Echoes(datagram.Slice(2))) return false;
            if (datagram[1] != TransportMessage.Version)
            {
                throw new ConnectionException(
                    ReasonCode.Incompatible,
                    $"the server speaks version {datagram[1]} of the protocol, and the client {TransportMessage.Version}");
            }
            ReadOnlySpan<byte> cookie = datagram.Slice(2 + EchoSize);
            bool isNew = !cookie.SequenceEqual(Hello.AsSpan(CookieAt, CookieSize));
            cookie.CopyTo(Hello.AsSpan(CookieAt));
            return isNew;
        }

        public Sealer? TakeWelcome(ReadOnlySpan<byte> datagram)
        {
            bool isWelcome = datagram.Length == 1 + EchoSize + Noise.AnswerSize && datagram[0] == WelcomeKind && Echoes(datagram.Slice(1));
            return isWelcome ? noise.Finish(datagram.Slice(1 + EchoSize).ToArray(), out serverKey) : null;
        }

        private async Task<ILink> Present(DatagramSocket socket, Endpoint endpoint, CancellationToken cancel)
        {
            var link = new UdpLink(socket, sealer!);
            try
            {
                if (endpoint.ServerKey != null && !serverKey.AsSpan().SequenceEqual(Hex.Parse(endpoint.ServerKey.Trim())))
                {
                    throw new ConnectionException(ReasonCode.Refused, "the server does not hold the key in ServerKey");
                }
                await Repeat(() => link.SendToken(endpoint.TokenBytes), link.HasVerdict, cancel).ConfigureAwait(false);
                return link.IsAdmitted ? link : throw new ConnectionException(link.Ended!);
            }
            catch (Exception error)
            {
                _ = link.CloseAsync((error as ConnectionException)?.Reason ?? new Reason(ReasonCode.Left));
                throw;
            }
        }
    }
}
