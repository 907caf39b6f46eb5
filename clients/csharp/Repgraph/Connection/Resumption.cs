using System;
using System.Linq;

namespace Repgraph
{
    /// <summary>What has come of a session's absence, if its client must act on that.</summary>
    internal enum Outcome { None, Rejoined, Stranger }

    /// <summary>
    /// Lets a session outlive its link. It is then away: its packet layer is paused and its replicas stay. On each new link
    /// it shows the next proof of its ticket, until the server refuses that or sends an ordinary packet. If it has a pass, it
    /// takes a refusal or the lack of a ticket as the cue to rejoin: a successor asks a gateway for its connection.
    /// </summary>
    internal sealed class Resumption
    {
        private const double AskInterval = 100;

        private readonly Session session;
        private readonly World world;
        private readonly double timeout;
        private double awayUntil;
        /// <summary>Why it went away, while it is.</summary>
        private Reason? absence;

        // These are of the link on which it asks.
        private byte[]? request, shownPass;
        private double askAt, deadline;
        private bool isRefused;

        public Resumption(Session session, World world, double timeout) =>
            (this.session, this.world, this.timeout) = (session, world, timeout);

        public Ticket Ticket { get; private set; } = new();
        public Ticket Pass { get; private set; } = new();

        /// <summary>The session that has asked to rejoin for this one. It applies nothing until the gateway has answered.</summary>
        public Session? Successor { get; private set; }

        public bool IsAway => absence != null;

        /// <summary>Why its last link ended.</summary>
        public Reason? LastDrop { get; private set; }

        public double GraceLeft => IsAway ? Math.Max(awayUntil - Now, 0) : 0;

        private double Now => world.Clock.Now;

        private bool IsPossible => session.IsWelcomed && session.Ending == null && (Ticket.Any || Pass.Any);

        public void TakeRefusal() => isRefused = true;

        /// <summary>Leaves the session away if it can come back, and otherwise ends it.</summary>
        public void LoseLink(Reason reason)
        {
            // A server that cannot take a link just now still has the connection.
            bool isBusy = IsAway && reason.Code is ReasonCode.Full or ReasonCode.Unavailable;
            bool isSentOn = !IsAway && Pass.Any && reason.Code == ReasonCode.Unavailable; // to another gateway
            if (!IsPossible || !(reason.IsDrop || isBusy || isSentOn))
            {
                session.End(reason);
                return;
            }
            if (isSentOn) Ticket = new Ticket();
            session.Uplink.Close(reason);
            session.Inbox.Clear();
            (request, Successor, LastDrop) = (null, null, reason);
            if (IsAway) return;
            session.Flow.Pause();
            (absence, awayUntil) = (reason, Now + Math.Max(Ticket.Grace, Pass.Grace));
            world.Notifier.Add(EventKind.Away).Reason = reason;
            world.Dispatch();
        }

        /// <summary>Starts to come back on a new link, and returns whether the session can.</summary>
        public bool ResumeOn(ILink link)
        {
            session.Speaker.Poll();
            if (IsPossible) LoseLink(session.Speaker.Inbox.Closed ?? new Reason(ReasonCode.Broken, "the client has a new link"));
            if (!IsPossible) return false; // a handler may have closed it
            session.Uplink.Link = link;
            (askAt, deadline, isRefused) = (Now, Now + timeout, false);
            if (Ticket.Any) request = Ticket.Spend().Prepend(Packet.ResumeFlag).ToArray();
            else AskToRejoin();
            return true;
        }

        private void AskToRejoin()
        {
            // The last proof is shown again, as a gateway that is not ready uses none.
            shownPass = Pass.Proofs.Count > 1 ? Pass.Spend() : Pass.Proofs[0];
            (Ticket, request, session.View.IsRebuilding) = (new Ticket(), null, true); // from now on it could not resume
            (Successor, askAt) = (new Session(session, shownPass), Now + AskInterval);
        }

        /// <summary>
        /// Sends the request, if one is due. A successor's is its first packet: it reads no acks, so by itself it would find a loss
        /// only by time-outs that double.
        /// </summary>
        public void Ask()
        {
            if (IsAway && Now >= askAt)
            {
                askAt = Now + AskInterval;
                if (request != null) session.Uplink.Link?.Send(request);
                Successor?.Uplink.RepeatFirst();
            }
            Successor?.SendHello();
        }

        /// <summary>Acts on the server's answer, or the lack of one.</summary>
        public Outcome Review()
        {
            if (absence == null || session.Ending != null) return Outcome.None;
            Inbox inbox = session.Speaker.Inbox;
            if (session.Uplink.Link == null)
            {
                if (Now > awayUntil) session.End(absence);
            }
            else if (Successor != null && inbox.FirstMessage() is { } kind)
            {
                return kind == FromServer.Rejoined ? Outcome.Rejoined : Outcome.Stranger;
            }
            else if (Successor == null && inbox.Packets.Count > 0) ComeBack();
            else if (inbox.Closed != null) LoseLink(inbox.Closed);
            else if (Successor == null && isRefused)
            {
                if (!Pass.Any) return Outcome.Stranger;
                AskToRejoin();
            }
            else if (Now >= deadline) LoseLink(new Reason(ReasonCode.TimedOut, "the server did not answer a request to come back"));
            return Outcome.None;
        }

        /// <summary>Ends a session that the server no longer has, and returns its link for the next.</summary>
        public ILink GiveWay()
        {
            ILink link = session.Uplink.Link!;
            session.Uplink.Link = null;
            session.End(absence!);
            return link;
        }

        public void TakeOver(Resumption old)
        {
            Pass = old.Pass;
            Pass.Proofs.Remove(old.shownPass!);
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
