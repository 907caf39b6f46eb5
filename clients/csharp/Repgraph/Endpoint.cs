using System;
using System.Net;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Repgraph
{
    /// <summary>Where a server is, and what to show it. Give either address, or both.</summary>
    public sealed class Endpoint
    {
        private static readonly TimeSpan Patience = TimeSpan.FromSeconds(20);

        /// <summary>A "host:port", which is tried first.</summary>
        public string? Udp { get; set; }

        /// <summary>A ws or wss URL.</summary>
        public string? WebSocket { get; set; }

        /// <summary>What the server's admission hook is given.</summary>
        public string Token { get; set; } = "";

        /// <summary>The key that a UDP server must prove it holds, as 64 hexadecimal digits. Without it, any will do.</summary>
        public string? ServerKey { get; set; }

        /// <summary>Sends the token beyond loopback over ws, or over UDP with no key, where anyone on the path could take it.</summary>
        public bool InsecureSendToken { get; set; }

        /// <summary>How long UDP has before WebSocket is tried.</summary>
        public TimeSpan FallbackAfter { get; set; } = TimeSpan.FromSeconds(3);

        /// <summary>The ciphers for UDP. The default is libsodium's.</summary>
        public ICryptography Cryptography { get; set; } = new Sodium();

        internal byte[] TokenBytes => Encoding.UTF8.GetBytes(Token);

        /// <summary>Opens UDP, or else WebSocket. If the server itself says no, that is final.</summary>
        /// <exception cref="ConnectionException">The dial failed. If the endpoint is wrong, its code is Incompatible.</exception>
        public async Task<ILink> DialAsync(CancellationToken cancel = default)
        {
            if (FindMistake() is { } mistake) throw new ConnectionException(ReasonCode.Incompatible, mistake);
            if (WebSocket == null) return await Within(Patience, "UDP", DialUdp, cancel).ConfigureAwait(false);
            string firstFailure = "";
            try
            {
                if (Udp != null) return await Within(FallbackAfter, "UDP", DialUdp, cancel).ConfigureAwait(false);
            }
            catch (ConnectionException error) when (error.Reason.IsDrop)
            {
                firstFailure = $" (after {error.Reason.Text})";
            }
            try
            {
                return await Within(Patience, "WebSocket", DialWebSocket, cancel).ConfigureAwait(false);
            }
            catch (ConnectionException error) when (error.Reason.IsDrop)
            {
                throw new ConnectionException(error.Reason.Code, error.Reason.Text + firstFailure);
            }
        }

        private Task<ILink> DialUdp(CancellationToken cancel) => UdpDialer.DialAsync(this, UdpAddress!, cancel);

        private Task<ILink> DialWebSocket(CancellationToken cancel) => WebSocketLink.DialAsync(WebSocketUrl!, TokenBytes, cancel);

        private Uri? UdpAddress => Uri.TryCreate("udp://" + Udp, UriKind.Absolute, out Uri? uri) && uri.Port > 0 ? uri : null;

        private Uri? WebSocketUrl => Uri.TryCreate(WebSocket, UriKind.Absolute, out Uri? uri) && uri.Scheme is "ws" or "wss" ? uri : null;

        /// <summary>It checks both addresses at once, so that a mistake does not wait for a player who needs the fallback.</summary>
        internal string? FindMistake()
        {
            if (Udp == null && WebSocket == null) return "an endpoint needs a Udp address, a WebSocket URL or both";
            if (Udp != null && UdpAddress == null) return $"\"{Udp}\" is not a UDP address, such as \"example.com:7777\"";
            if (WebSocket != null && WebSocketUrl == null) return "WebSocket must be a URL that starts with ws:// or wss://";
            if (ServerKey != null && Hex.Parse(ServerKey.Trim())?.Length != Noise.KeySize) return "ServerKey must be 64 hexadecimal digits";
            if (TokenBytes.Length > TransportMessage.MaxToken)
            {
                return $"the token has {TokenBytes.Length} bytes; the limit is {TransportMessage.MaxToken}";
            }
            if (Token == "" || InsecureSendToken) return null;
            if (UdpAddress is { } address && ServerKey == null && !IsLoopback(address))
            {
                return $"whoever answers at {Udp} would get the token; set ServerKey to the listener's public key, or else InsecureSendToken";
            }
            return WebSocketUrl is { Scheme: "ws" } url && !IsLoopback(url)
                ? $"anyone on the path to {url.Host} could read the token; give a wss URL, or else set InsecureSendToken"
                : null;
        }

        private static bool IsLoopback(Uri uri) =>
            uri.DnsSafeHost == "localhost"
                || (IPAddress.TryParse(uri.DnsSafeHost, out IPAddress? address) && IPAddress.IsLoopback(address));

        private static async Task<ILink> Within(
            TimeSpan time, string transport, Func<CancellationToken, Task<ILink>> dial, CancellationToken cancel)
        {
            using var deadline = CancellationTokenSource.CreateLinkedTokenSource(cancel);
            deadline.CancelAfter(time);
            try
            {
                return await Task.Run(() => dial(deadline.Token), deadline.Token).ConfigureAwait(false);
            }
            catch (Exception error) when (error is not ConnectionException)
            {
                cancel.ThrowIfCancellationRequested();
                throw deadline.IsCancellationRequested
                    ? new ConnectionException(ReasonCode.TimedOut, $"{transport} did not open in time")
                    : new ConnectionException(ReasonCode.Broken, $"{transport} failed: {error.GetBaseException().Message}");
            }
        }
    }
}
