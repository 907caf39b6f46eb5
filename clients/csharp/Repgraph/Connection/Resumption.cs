using System;
using System.Collections.Generic;

namespace Repgraph
{
    /// <summary>
    /// Lets a session outlive its link. It is then away: its packet layer is paused and its replicas stay. On each new link
    /// it shows the next of its proofs, until the server refuses that or sends an ordinary packet.
    /// </summary>
    internal sealed class Resumption
    {
        private const int ProofSize = 24, MaxProofs = 8;
        private const long MaxGrace = 24 * 60 * 60 * 1000;
        private const double AskInterval = 100;

        private readonly Session session;
        private readonly World world;
        private readonly double timeout;
        /// <summary>One for each proof that is unused. They are secrets.</summary>
        private readonly Queue<byte[]> requests = new();
        private double grace, awayUntil;
        /// <summary>Why it went away, while it is.</summary>
        private Reason? absence;

        // These are of the link on which it asks.
        private byte[]? request;
        private double askAt, deadline;
        private bool isRefused;

        public Resumption(Session session, World world, double timeout) =>
            (this.session, this.world, this.timeout) = (session, world, timeout);

        public bool IsAway => absence != null;

        /// <summary>Why its last link ended.</summary>
        public Reason? LastDrop { get; private set; }

        public double GraceLeft => IsAway ? Math.Max(awayUntil - Now, 0) : 0;

        private double Now => world.Clock.Now;

        private bool IsPossible => session.IsWelcomed && session.Ending == null && requests.Count > 0;

        public void TakeTicket(BitReader reader)
        {
            grace = reader.Uvar(MaxGrace);
            for (long left = reader.Uvar(MaxProofs); left > 0; left--)
            {
                var next = new byte[1 + ProofSize];
                next[0] = Packet.ResumeFlag;
                for (int i = 1; i < next.Length; i++) next[i] = (byte)reader.Bits(8);
                if (requests.Count == MaxProofs) requests.Dequeue();
                requests.Enqueue(next);
            }
        }

        public void TakeRefusal() => isRefused = true;

        /// <summary>Leaves the session away if it can resume, and otherwise ends it.</summary>
        public void LoseLink(Reason reason)
        {
            // A server that cannot take a link just now still has the connection.
            bool dropped = reason.IsDrop || (IsAway && reason.Code is ReasonCode.Full or ReasonCode.Unavailable);
            if (!dropped || !IsPossible)
            {
                session.End(reason);
                return;
            }
            session.Uplink.Close(reason);
            session.Inbox.Clear();
            (request, LastDrop) = (null, reason);
            if (IsAway) return;
            session.Flow.Pause();
            (absence, awayUntil) = (reason, Now + grace);
            world.Notifier.Add(EventKind.Away).Reason = reason;
            world.Dispatch();
        }

        /// <summary>Starts to resume on a new link, and returns whether the session can.</summary>
        public bool ResumeOn(ILink link)
        {
            session.Poll();
            if (IsPossible) LoseLink(session.Inbox.Closed ?? new Reason(ReasonCode.Broken, "the client has a new link"));
            if (!IsPossible) return false; // a handler may have closed it
            session.Uplink.Link = link;
            (request, askAt, deadline, isRefused) = (requests.Dequeue(), Now, Now + timeout, false);
            return true;
        }

        /// <summary>Sends the request, if one is due.</summary>
        public void Ask()
        {
            if (request == null || Now < askAt) return;
            askAt = Now + AskInterval;
            session.Uplink.Link?.Send(request);
        }

        /// <summary>
        /// Acts on the server's answer, or the lack of one. After a refusal the session is ending, and this returns its link for the
        /// next.
        /// </summary>
        public ILink? Review()
        {
            if (absence == null || session.Ending != null) return null;
            if (request == null)
            {
                if (Now > awayUntil) session.End(absence);
            }
            else if (session.Inbox.Packets.Count > 0) ComeBack();
            else if (session.Inbox.Closed != null) LoseLink(session.Inbox.Closed);
            else if (isRefused) return HandOver(absence);
            else if (Now >= deadline) LoseLink(new Reason(ReasonCode.TimedOut, "the server did not answer a request to resume"));
            return null;
        }

        private ILink? HandOver(Reason reason)
        {
            ILink? link = session.Uplink.Link;
            session.Uplink.Link = null;
            session.End(reason);
            return link;
        }

        private void ComeBack()
        {
            (absence, request) = (null, null);
            session.Flow.Resume(Now);
            world.Notifier.Add(EventKind.Back);
            world.Dispatch();
        }
    }
}
