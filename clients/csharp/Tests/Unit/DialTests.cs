using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Zoo;

namespace Repgraph.Tests
{
    [Suite("Unit")]
    internal static class DialTests
    {
        private static void Run(Client client, Bench bench, double time)
        {
            for (double end = bench.Now + time; bench.Now < end; bench.Now += 10) client.Update();
        }

        public static void AnEndpointThatIsWrongOrWouldExposeItsTokenIsRefusedBeforeAnyDial()
        {
            foreach (var (endpoint, cause) in new (Endpoint, string)[]
            {
                (new(), "needs a Udp address"),
                (new() { Udp = "game.invalid" }, "not a UDP address"),
                (new() { WebSocket = "https://game.invalid" }, "ws:// or wss://"),
                (new() { Udp = "127.0.0.1:1", ServerKey = "abc" }, "64 hexadecimal digits"),
                (new() { Udp = "127.0.0.1:1", Token = new string('x', 4097) }, "the limit is 4096"),
                (new() { Udp = "game.invalid:7777", Token = "t" }, "set ServerKey"),
                (new() { Udp = "127.0.0.1:1", WebSocket = "ws://127.0.0.1.game.invalid", Token = "t" }, "give a wss URL"),
            })
            {
                Want.Throws<ArgumentException>(() => new ZooClient(Zookeeper.ApplyDiary).Connect(endpoint), cause);
            }
            Want.Items(new Endpoint[]
            {
                new() { Udp = "[::1]:7777", WebSocket = "ws://localhost/play", Token = "t" },
                new() { Udp = "game.invalid:7777", ServerKey = new string('a', 64) + "\r\n", WebSocket = "wss://game.invalid",
                    Token = "t" },
                new() { WebSocket = "ws://game.invalid", Token = "t", InsecureSendToken = true },
            }.Select(endpoint => endpoint.FindMistake()).Distinct(), new string?[] { null });
        }

        public static void FailedDialsBackOffAndARefusalEndsThem()
        {
            var bench = new Bench();
            var client = new ZooClient(Zookeeper.ApplyDiary, bench.Options());
            var dials = new List<double>();
            client.Connect(_ =>
            {
                dials.Add(bench.Now);
                return dials.Count < 9
                    ? throw new IOException("no route")
                    : Task.FromException<ILink>(new ConnectionException(ReasonCode.Refused, "no ticket"));
            });
            Run(client, bench, 60_000);
            double[] waits = dials.Skip(1).Zip(dials, (next, last) => next - last).ToArray();
            Want.True(waits.Length == 8 && waits[0] <= 260
                && waits[5..].All(wait => wait is >= 4000 and <= 8010), $"the waits {string.Join(' ', waits)} grow to 8 s");
            Want.Equal((bench.Logged[0], bench.Logged[^1]), ("repgraph: a dial failed: no route",
                "repgraph: the client dials no more: Refused: no ticket"));
        }

        public static void ALinkThatIsLostIsDialledAgainUntilTheGameCloses()
        {
            var bench = new Bench();
            var client = new ZooClient(Zookeeper.ApplyDiary, bench.Options());
            var links = new List<FakeLink>();
            client.Connect(_ =>
            {
                links.Add(new FakeLink { Ending = links.Count == 0 ? new Reason(ReasonCode.Shutdown) : null });
                return Task.FromResult<ILink>(links[^1]);
            });
            Run(client, bench, 1000);
            client.Close("bye");
            Run(client, bench, 20_000);
            Want.Items(links.Select(link => $"{link.ClosedFor}"), "Shutdown", "Left: bye");
        }

        public static void ALinkThatOpensAfterACloseIsClosed()
        {
            var client = new ZooClient(Zookeeper.ApplyDiary);
            var (opening, link, cancel) = (new TaskCompletionSource<ILink>(), new FakeLink(), CancellationToken.None);
            client.Connect(given =>
            {
                cancel = given;
                return opening.Task;
            });
            client.Update();
            client.Close();
            opening.SetResult(link);
            Want.Equal((cancel.IsCancellationRequested, link.ClosedFor?.Code, link.Sent.Count), (true, ReasonCode.Left, 0));
        }
    }
}
