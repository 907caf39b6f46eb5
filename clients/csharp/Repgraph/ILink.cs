using System;
using System.Threading.Tasks;

namespace Repgraph
{
    /// <summary>
    /// The path to a server that has admitted the client. It may lose, repeat and reorder packets. The client calls it only
    /// from the game's thread, and no method may block or throw.
    /// </summary>
    public interface ILink
    {
        /// <summary>Such as "UDP".</summary>
        string Transport { get; }

        /// <summary>Why the server or the path has ended the link. It is null until every packet before that has been taken.</summary>
        Reason? Ended { get; }

        /// <summary>Takes the next packet that has arrived, if there is one. The buffer has room for 1,162 bytes.</summary>
        bool TryReceive(Span<byte> buffer, out int size);

        /// <summary>Sends a packet, or loses it if it cannot go.</summary>
        void Send(ReadOnlySpan<byte> packet);

        /// <summary>
        /// Tells the server why, after the packets already sent, unless the link has ended. It is called once for every link.
        /// The task ends, without an error, when the link has let go of its socket.
        /// </summary>
        Task CloseAsync(Reason reason);
    }
}
