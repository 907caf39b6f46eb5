using System;
using System.Linq;
using System.Net.WebSockets;
using System.Threading;
using System.Threading.Tasks;

namespace Repgraph
{
    /// <summary>A link over the runtime's own WebSocket, which reads and writes on the thread pool.</summary>
    internal sealed class WebSocketLink : ILink
    {
        private const int MaxMessage = 4098;

        private readonly ClientWebSocket socket;
        private readonly byte[] reading = new byte[MaxMessage + 1], writing = new byte[PacketQueue.BufferSize];
        private readonly TaskCompletionSource<ILink> admitted = new(TaskCreationOptions.RunContinuationsAsynchronously);
        private Task reader = Task.CompletedTask;

        /// <summary>Guards all that follows.</summary>
        private readonly object gate = new();
        private readonly PacketQueue arrived = new(4096);
        /// <summary>Whole messages. It is short, as late packets are of no use.</summary>
        private readonly PacketQueue leaving = new(256);
        private bool isWriting;
        private Reason? ended;

        private WebSocketLink(ClientWebSocket socket) => this.socket = socket;

        public static async Task<ILink> DialAsync(Uri url, byte[] token, CancellationToken cancel)
        {
            var socket = new ClientWebSocket();
            try
            {
                socket.Options.SetRequestHeader("Repgraph-Host", url.Authority);
                await socket.ConnectAsync(url, cancel).ConfigureAwait(false);
                byte[] message = new[] { TransportMessage.Token, TransportMessage.Version }.Concat(token).ToArray();
                await socket.SendAsync(new ArraySegment<byte>(message), WebSocketMessageType.Binary, true, cancel).ConfigureAwait(false);
                var link = new WebSocketLink(socket);
                link.reader = link.ReadAll();
                using (cancel.Register(() => link.admitted.TrySetCanceled())) return await link.admitted.Task.ConfigureAwait(false);
            }
            catch
            {
                socket.Dispose();
                throw;
            }
        }

        public string Transport => "WebSocket";

        public Reason? Ended
        {
            get
            {
                lock (gate) return arrived.Count == 0 ? ended : null;
            }
        }

        public bool TryReceive(Span<byte> buffer, out int size)
        {
            lock (gate) return arrived.TryTake(buffer, out size);
        }

        private async Task ReadAll()
        {
            Reason? reason = null;
            try
            {
                for (int size = 0; reason == null;)
                {
                    ValueWebSocketReceiveResult part = await socket.ReceiveAsync(reading.AsMemory(size), default).ConfigureAwait(false);
                    size += part.Count;
                    if (!part.EndOfMessage && size <= MaxMessage) continue;
                    reason = part.MessageType == WebSocketMessageType.Close
                        ? new Reason(ReasonCode.Broken, "the WebSocket closed")
                        : Take(part.MessageType == WebSocketMessageType.Binary && size <= MaxMessage ? size : 0);
                    size = 0;
                }
            }
            catch (Exception error)
            {
                reason = new Reason(ReasonCode.Broken, $"the WebSocket failed: {error.GetBaseException().Message}");
            }
            lock (gate) ended = reason;
            if (!admitted.Task.IsCompleted) admitted.TrySetException(new ConnectionException(reason));
            socket.Dispose();
        }

        /// <summary>Takes the message that has been read, and returns a reason if it ends the link.</summary>
        private Reason? Take(int size)
        {
            ReadOnlySpan<byte> body = reading.AsSpan(1, Math.Max(size - 1, 0));
            switch (size > 0 ? reading[0] : -1)
            {
                case TransportMessage.Data when admitted.Task.IsCompleted:
                    if (body.Length > TransportMessage.MaxPacket) return null;
                    lock (gate) arrived.Add(body);
                    return null;
                case TransportMessage.Accept when admitted.TrySetResult(this):
                    return null;
                case TransportMessage.Close:
                    return TransportMessage.ReadClose(body);
                default:
                    return new Reason(ReasonCode.Broken, "the server sent an unexpected message");
            }
        }

        public void Send(ReadOnlySpan<byte> packet) => Post(TransportMessage.Data, packet);

        private void Post(byte kind, ReadOnlySpan<byte> body)
        {
            Span<byte> message = stackalloc byte[1 + body.Length];
            message[0] = kind;
            body.CopyTo(message.Slice(1));
            lock (gate)
            {
                if (ended != null) return;
                leaving.Add(message);
                if (isWriting) return;
                isWriting = true;
            }
            _ = WriteAll();
        }

        private bool TryTakeLeaving(out int size)
        {
            lock (gate) return isWriting = leaving.TryTake(writing, out size);
        }

        private async Task WriteAll()
        {
            try
            {
                while (TryTakeLeaving(out int size))
                {
                    await socket.SendAsync(
                        new ReadOnlyMemory<byte>(writing, 0, size), WebSocketMessageType.Binary, true, default).ConfigureAwait(false);
                }
            }
            catch (Exception)
            {
                // The reader finds the socket broken too, but may first get the server's reason.
            }
        }

        public async Task CloseAsync(Reason reason)
        {
            Post(TransportMessage.Close, TransportMessage.CloseBody(reason));
            await Task.WhenAny(reader, Task.Delay(TransportMessage.Linger)).ConfigureAwait(false);
            socket.Dispose();
        }
    }
}
