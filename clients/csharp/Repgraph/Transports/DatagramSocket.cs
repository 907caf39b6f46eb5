using System;
using System.Diagnostics;
using System.Net;
using System.Net.Sockets;

namespace Repgraph
{
    /// <summary>
    /// A socket to one server that never blocks or throws. It is connected, since sending to an address allocates. That ties it
    /// to one local address, so it opens anew when that is lost, as when a phone changes network.
    /// </summary>
    internal sealed class DatagramSocket : IDisposable
    {
        private const int BufferSize = 1 << 20;
        private const long ReopenAfter = 250; // milliseconds

        private readonly IPEndPoint server;
        private readonly byte[] buffer = new byte[2 * Sealer.MaxDatagram];
        private readonly Stopwatch sinceOpened = Stopwatch.StartNew();
        private Socket? socket;

        public DatagramSocket(IPEndPoint server)
        {
            this.server = server;
            Open();
        }

        private void Open()
        {
            Dispose();
            sinceOpened.Restart();
            try
            {
                socket = new Socket(server.AddressFamily, SocketType.Dgram, ProtocolType.Udp) { ReceiveBufferSize = BufferSize };
                socket.Connect(server);
                socket.Blocking = false;
            }
            catch (SocketException)
            {
                Dispose(); // there is no route just now
            }
        }

        public void Send(ArraySegment<byte> datagram)
        {
            SocketError error = SocketError.NotConnected;
            socket?.Send(datagram.Array!, datagram.Offset, datagram.Count, SocketFlags.None, out error);
            bool isUsable = error is SocketError.Success or SocketError.WouldBlock or SocketError.NoBufferSpaceAvailable
                or SocketError.ConnectionRefused or SocketError.ConnectionReset;
            if (!isUsable && sinceOpened.ElapsedMilliseconds >= ReopenAfter) Open();
        }

        /// <summary>
        /// Takes the next datagram, which is good until the one after. Anyone can forge an error, so that counts as none.
        /// </summary>
        public bool TryReceive(out ReadOnlySpan<byte> datagram)
        {
            SocketError error = SocketError.NotConnected;
            int size = socket?.Receive(buffer, 0, buffer.Length, SocketFlags.None, out error) ?? 0;
            datagram = buffer.AsSpan(0, error == SocketError.Success ? size : 0);
            return error is SocketError.Success or SocketError.MessageSize;
        }

        public void Dispose()
        {
            socket?.Dispose();
            socket = null;
        }
    }
}
