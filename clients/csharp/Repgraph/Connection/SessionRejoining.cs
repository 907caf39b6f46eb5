namespace Repgraph
{
    // A session that asks a gateway for the connection of one that is away. Frames count from the same origin in both, so all that
    // is drawn or predicted goes on.
    internal sealed partial class Session
    {
        private bool hasRejoined;

        public Session(Session old, byte[] proof)
            : this(old.Uplink.Link!, old.world, old.options, old.departures, old.Server, old.Requests)
        {
            Uplink.AddMessage(Uplink.StartMessage(FromClient.Rejoin).Append(proof, 8 * proof.Length).Uvar(old.decoder.GlobalCalls));
            Greet();
        }

        /// <summary>The session that is using the link: this one, or its successor.</summary>
        public Session Speaker => Resumption.Successor ?? this;

        /// <summary>Is Flush for one that has yet to hear whether it has rejoined.</summary>
        public void SendHello()
        {
            Flow.Now = world.Clock.Now;
            Flow.ResendOverdue();
            Uplink.Flush(Flow.Now);
        }

        /// <summary>Goes on with the connection, as the gateway has granted that.</summary>
        public void TakeOver(Session old)
        {
            (hasRejoined, IsWelcomed, lastCommand, decoder.GlobalCalls) = (true, true, old.lastCommand, old.decoder.GlobalCalls);
            Uplink.TakeOver(old.Uplink);
            Resumption.TakeOver(old.Resumption);
            View.TakeOver(old.View);
            world.Orphans.AddAll();
            world.Notifier.Add(EventKind.Back);
        }

        /// <summary>Becomes a first join, as the gateway has not.</summary>
        public Session JoinAnew()
        {
            if (Inbox.FirstMessage() != FromServer.Schema) return this;
            Server = new ServerSchema(world.Catalog);
            decoder = new Decoder(Server, world);
            return this;
        }
    }
}
