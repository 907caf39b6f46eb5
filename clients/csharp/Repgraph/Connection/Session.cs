using System;
using System.Collections.Generic;
using System.Linq;

namespace Repgraph
{
    /// <summary>
    /// One connection of a client, or its time with one gateway. Nothing in it passes to another connection, so nothing from an
    /// old server is trusted.
    /// </summary>
    internal sealed partial class Session
    {
        public readonly Flow Flow;
        public readonly Uplink Uplink;
        public readonly Resumption Resumption;
        public readonly PendingRequests Requests;
        public readonly LevelReport Levels;
        public readonly View View;
        public readonly Inbox Inbox = new();

        private readonly World world;
        private readonly Departures departures;
        private readonly ClientOptions options;
        private readonly byte[] arriving = new byte[PacketQueue.BufferSize];
        private readonly Packet packet = new();
        private readonly BitReader reader = new();
        private readonly BitWriter arguments = new();
        /// <summary>The reliable commands that were sent before the client knew whether the server's schema is its own.</summary>
        private readonly List<(long Number, CallDefinition Command, long Target, Cell[] Args)> early = new();
        private Decoder decoder;
        private ClientStats counts;
        private long settled, lastCommand;

        public Session(ILink link, World world, ClientOptions options, Departures departures)
            : this(link, world, options, departures, new ServerSchema(world.Catalog), new PendingRequests(world)) => Greet();

        private Session(ILink link, World world, ClientOptions options, Departures departures, ServerSchema server, PendingRequests requests)
        {
            (this.world, this.options, this.departures, Server, Requests) = (world, options, departures, server, requests);
            Flow = new Flow(options.Timeout.TotalMilliseconds, world.Clock.Now);
            Uplink = new Uplink(link, Flow, departures);
            Resumption = new Resumption(this, world, options.Timeout.TotalMilliseconds);
            View = new View(world);
            Levels = new LevelReport(world, Uplink, View);
            decoder = new Decoder(Server, world);
        }

        public ServerSchema Server { get; private set; }

        /// <summary>Set once the session must end.</summary>
        public Reason? Ending { get; private set; }

        public bool IsWelcomed { get; private set; }

        public ClientStats Stats
        {
            get
            {
                (counts.RoundTrip, counts.Jitter) = (SteadyClock.Span(Flow.RoundTrip.Mean), SteadyClock.Span(Flow.RoundTrip.Deviation));
                (counts.PacketsSent, counts.BytesSent, counts.PacketsLost) = (Flow.Sent, Flow.BytesSent, Flow.Lost);
                (counts.QueuedBytes, counts.QueuedPackets) = (Uplink.QueuedBytes, Inbox.Packets.Count);
                return counts;
            }
        }

        private Timeline Timeline => world.Smoother.Timeline;

        public void End(Reason reason) => Ending ??= reason;

        private void Greet()
        {
            BitWriter hello = Uplink.StartMessage(FromClient.Hello).Uvar(TransportMessage.Version);
            Uplink.AddMessage(hello.Append(Server.Hash, 8 * Server.Hash.Length).Uvar(world.Catalog.Build));
            if (!isFinished) Levels.TellAll();
        }

        /// <summary>Queues a command that is in the client's own terms, and returns its number.</summary>
        public long AddCommand(CallDefinition command, long target, Cell[] args)
        {
            bool reliable = Queue(lastCommand + 1, command, target, args);
            lastCommand++;
            if (reliable && !IsWelcomed && !Server.Differs) early.Add((lastCommand, command, target, command.Layout.Clone(args)));
            return lastCommand;
        }

        private bool Queue(long number, CallDefinition command, long target, Cell[] args)
        {
            ServerCall call = Server.CallOf(command) ?? throw new ServerLacksException(command.Name);
            return Uplink.AddCommand(number, call, target, call.Write(arguments, args));
        }

        /// <summary>Moves what has arrived from the link to the inbox.</summary>
        public void Poll()
        {
            if (Uplink.Link is not { } link) return;
            for (int i = 0; i < Inbox.Capacity && link.TryReceive(arriving, out int size); i++)
            {
                counts.PacketsReceived++;
                counts.BytesReceived += size;
                if (size == 1 && arriving[0] == Packet.ResumeFlag) Resumption.TakeRefusal();
                else Inbox.Packets.Add(arriving.AsSpan(0, size));
            }
            Inbox.Closed = link.Ended;
        }

        public void Receive()
        {
            if (View.Review()) world.Dispatch(); // the game has loaded a level
            Flow.Now = world.Clock.Now;
            Timeline.BeginFrame(Flow.Now);
            try
            {
                ApplyInbox();
            }
            catch (Exception error)
            {
                End(Reason.For(error));
            }
            if ((Inbox.Closed ?? Flow.CheckTimeout()) is { } reason) Resumption.LoseLink(reason);
            Flow.ResendOverdue();
            Timeline.EndFrame(Flow.RoundTrip.Mean);
            if (Ending != null) return;
            Requests.Expire();
            world.Notifier.Dispatch();
        }

        /// <summary>Applies packets until there are none, or the time is up.</summary>
        private void ApplyInbox()
        {
            long obsolete = Inbox.ObsoleteFrame(Timeline.Clock.TickRate);
            double timeLimit = options.TimeLimit.TotalMilliseconds;
            bool limited = timeLimit > 0 && Inbox.Closed == null;
            double deadline = world.Clock.Now + timeLimit;
            while (Inbox.Packets.Count > 0 && Ending == null)
            {
                bool applied = TryApply(Inbox.Packets.Oldest, Math.Max(obsolete, settled));
                Inbox.Packets.Drop();
                // The time is not up before one packet is applied, or every frame could be spent on dropping obsolete ones.
                if (applied && limited && world.Clock.Read() >= deadline) break;
            }
        }

        /// <summary>Applies a packet whole and only then tells the game, or returns false. What it throws ends the session.</summary>
        private bool TryApply(ArraySegment<byte> bytes, long obsolete)
        {
            if (!TryParse(bytes, obsolete, out long number, out Header header) || !SupplyBaselines(header.Frame)) return false;
            Flow.Accept(packet, number);
            settled = Math.Max(settled, header.Settled);
            Timeline.NotePacket(number, header.Frame, decoder.Count);
            for (int i = 0; hasRejoined && i < decoder.Count; i++) world.Orphans.CloseIfSucceeded(decoder.Records[i]);
            bool hasCalls = false;
            for (int i = 0; i < decoder.Count; i++)
            {
                Record record = decoder.Records[i];
                if (record.Kind == RecordKind.Call) hasCalls = true;
                else if (record.Kind == RecordKind.Symbol) world.Placements.Hear(record.Symbol!.Key, record.Symbol.Id);
                else world.Apply(record, header);
            }
            foreach (ArraySegment<byte> message in Flow.Completed) TakeLargeRecord(reader.Start(message));
            while (Flow.Messages.TryTake(out ArraySegment<byte> message)) TakeMessage(reader.Start(message));
            for (int i = 0; hasCalls && i < decoder.Count; i++)
            {
                if (decoder.Records[i] is { Kind: RecordKind.Call, Call: { } call } record)
                {
                    world.Arrivals.TakeCall(record.Channel, call, reliable: false);
                }
            }
            Uplink.Inputs.Take(decoder.Receipt);
            world.Dispatch();
            return true;
        }

        /// <summary>Parses a whole packet, or returns false if it is to be dropped. Its records are then the decoder's.</summary>
        private bool TryParse(ArraySegment<byte> bytes, long obsolete, out long number, out Header header)
        {
            (number, header) = (0, default);
            try
            {
                number = Flow.NumberOf(packet.Parse(bytes));
                if (number == 0)
                {
                    counts.Duplicates++;
                    return false;
                }
                reader.Start(packet.Payload);
                if (packet.Payload.Count > 0) header = new Header(reader);
                // The channel numbers in so old a packet may mean other actors.
                if (header.Frame > 0 && header.Frame <= obsolete) return false;
                decoder.ReadPayload(reader, header);
                return true;
            }
            catch (MalformedException error)
            {
                counts.Malformed++;
                world.Reporter.Warn($"dropped a malformed packet: {error.Message}");
                return false;
            }
        }

        /// <summary>
        /// Finds the placed states that the payload's opens build on. If the client lacks one, it says so and returns false.
        /// The server will take the packet for lost, and by then have heard to send that level's actors in full.
        /// </summary>
        private bool SupplyBaselines(long frame)
        {
            for (int i = 0; i < decoder.Count; i++)
            {
                if (decoder.Records[i] is not { Kind: RecordKind.Open, Key: { } key } open) continue;
                if (frame <= world.Channels.FrameOf(open.Channel) || world.Placements.SupplyBaselines(key, open)) continue;
                Uplink.AddLacks(key);
                if (Server.Differs) return false;
                world.Reporter.Warn(
                    $"the server placed {open.Class.Name} {open.Id}, and this client did not, or not alike; its level will come in full");
                return false;
            }
            return true;
        }

        public void Flush()
        {
            if (Ending != null) return;
            Speaker.Levels.TellNewCopies();
            Uplink.Flush(world.Clock.Now);
            Resumption.Ask();
            world.Smoother.Lags.Send(Uplink);
        }
    }
}
