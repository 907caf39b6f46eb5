using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Threading;
using System.Threading.Tasks;
using Zoo;

namespace Repgraph.Tests
{
    /// <summary>
    /// Plays on a real server, over sockets that lose a fifth of the packets. Its arguments are the transport to test, the UDP
    /// address and key, the WebSocket URL, and a file of values with what the server makes of each.
    /// </summary>
    [Suite("Live")]
    internal static class LiveTests
    {
        private static string Transport => Program.Arguments[0];

        private static string OtherTransport => Transport == "UDP" ? "WebSocket" : "UDP";

        /// <summary>A token of several parts.</summary>
        private static Endpoint EndpointOf(string transport, string token = "ticket") => new()
        {
            Udp = transport == "UDP" ? Program.Arguments[1] : null,
            ServerKey = Program.Arguments[2],
            WebSocket = transport == "WebSocket" ? Program.Arguments[3] : null,
            Token = token.PadRight(2500),
        };

        private static void Await(Client client, Func<bool> done, string what)
        {
            for (var waited = Stopwatch.StartNew(); !done(); Thread.Sleep(10))
            {
                Want.True(waited.Elapsed.TotalSeconds < 90, $"{what} in time ({client.Reason})");
                client.Update();
            }
        }

        public static void AClientPlaysResumesOverTheOtherTransportAndIsKicked()
        {
            using ZooClient client = Zookeeper.NewClient(new ClientOptions { Timeout = TimeSpan.FromSeconds(30) });
            var heard = new List<string>();
            client.Connected += () => heard.Add("connected");
            client.WentAway += _ => heard.Add("away");
            client.CameBack += () => heard.Add($"back over {client.Transport}");
            client.GaveUp += reason => heard.Add($"{reason}");
            Fragile? link = null;
            client.Connect(async cancel => link = new Fragile(await EndpointOf(link == null ? Transport : OtherTransport).DialAsync(cancel)));
            Await(client, () => client.IsComplete, "it joined");
            Want.Equal(client.Transport, Transport);
            Replica<BeastState> pawn = client.Classes.Beast.Pawn!;

            IReadOnlyList<Json> cases = Playback.Load(Program.Arguments[4]).Items;
            var (echoes, roars) = (new List<EchoArgs>(), new List<long>());
            client.Calls.Echo.Received += echoes.Add;
            client.Calls.Roar.Received += (beast, roar) =>
            {
                if (beast == pawn) roars.Add(roar.N); // it also hears the beasts of other runs
            };
            foreach (Json one in cases) client.Commands.Shout.Send(Plain.To<ShoutArgs>(one[0]));
            Await(client, () => echoes.Count == cases.Count, "every value came back");
            Plain.Want(echoes, new Json(cases.Select(one => one[1]).ToList()), "echoes");
            Await(client, () => pawn.State.Pos.X == 12
                || client.Commands.Step.Send(new() { N = 12 }) == 0, "an unreliable command moved the pawn");

            if (Transport == "UDP") WantNoGarbage(client);

            for (int n = 0; n < 100; n++)
            {
                client.Commands.Feed.Send(pawn, new() { N = n });
                client.Flush();
                if (n == 50) link!.IsBroken = true;
            }
            Await(client, () => roars.Count == 100, "every command ran");
            Want.Items(roars, ZooRelay.UpTo(100));

            client.Commands.Kick.Send();
            Await(client, () => heard.Count == 4 && !client.IsClosing, "it was kicked");
            Want.Items(heard, "connected", "away", $"back over {OtherTransport}", "Kicked: as asked");
            Want.Equal((pawn.IsPresent, client.Stats.Malformed), (false, 0));
        }

        /// <summary>Other runs' beasts come and go, so it asks only that most frames allocate nothing.</summary>
        private static void WantNoGarbage(ZooClient client)
        {
            int clean = 0;
            for (int frame = 0; frame < 40; frame++, Thread.Sleep(20))
            {
                long before = GC.GetAllocatedBytesForCurrentThread();
                client.Commands.Step.Send(new() { N = frame % 2 });
                client.Update();
                if (GC.GetAllocatedBytesForCurrentThread() == before) clean++;
            }
            Want.True(clean > 25, $"most frames over UDP allocate nothing, and not {clean} of 40");
        }

        public static void ARefusalIsFinalAndSaysWhy()
        {
            using var client = new ZooClient(Zookeeper.ApplyDiary);
            Reason? verdict = null;
            client.GaveUp += reason => verdict = reason;
            client.Connect(EndpointOf(Transport, token: "forgery"));
            Await(client, () => verdict != null, "it was refused");
            Want.Equal($"{verdict}", "Refused: no ticket");
        }

        public static void AClientThatLeavesClosesItsLink()
        {
            using ZooClient client = Zookeeper.NewClient(new ClientOptions());
            client.Connect(EndpointOf(Transport));
            Await(client, () => client.IsConnected, "it joined");
            client.Close("bye");
            Await(client, () => !client.IsClosing, "it closed");
        }

        public static void AServerWithAnotherKeyGetsNoTokenAndASilentOneIsPassedOver()
        {
            Endpoint endpoint = EndpointOf("UDP", token: "secret");
            endpoint.ServerKey = new string('7', 64);
            Want.Throws<ConnectionException>(() => endpoint.DialAsync().GetAwaiter().GetResult(), "does not hold the key");

            using var silent = new UdpClient(new IPEndPoint(IPAddress.Loopback, 0));
            endpoint = EndpointOf("WebSocket");
            (endpoint.Udp, endpoint.FallbackAfter) = ($"{silent.Client.LocalEndPoint}", TimeSpan.FromMilliseconds(100));
            ILink link = endpoint.DialAsync().GetAwaiter().GetResult();
            Want.Equal(link.Transport, "WebSocket");
            link.CloseAsync(new Reason(ReasonCode.Left)).Wait();
        }

        /// <summary>A link that the test can break, with no word to the server.</summary>
        private sealed class Fragile : ILink
        {
            private readonly ILink link;
            public bool IsBroken;

            public Fragile(ILink link) => this.link = link;

            public string Transport => link.Transport;

            public Reason? Ended => IsBroken ? new Reason(ReasonCode.Broken) : link.Ended;

            public bool TryReceive(Span<byte> buffer, out int size) => link.TryReceive(buffer, out size) && !IsBroken;

            public void Send(ReadOnlySpan<byte> packet)
            {
                if (!IsBroken) link.Send(packet);
            }

            public Task CloseAsync(Reason reason) => IsBroken ? Task.CompletedTask : link.CloseAsync(reason);
        }
    }
}
