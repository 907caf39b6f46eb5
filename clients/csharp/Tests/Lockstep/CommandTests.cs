using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using Zoo;

namespace Repgraph.Tests
{
    [Suite("Lockstep")]
    internal static class CommandTests
    {
        /// <summary>A short time-out gives the server small buckets, and a path that repeats packets fills them sooner.</summary>
        private const string Strict = "\"timeout\": 1500, \"duplication\": 0.5";

        public static void NoFrameRateOrNumberOfCommandsGetsAClientDroppedForFlooding()
        {
            foreach (var (limits, framesPerSecond, commandsInFrame) in new[]
            {
                ("", 500, 1), ("", 60, 100), ("", 1, 2000),
                (", \"tickRate\": 300, \"packets\": 100", 300, 0),
                (", \"packets\": 1, \"bytes\": 1, \"commands\": 1", 144, 20),
            })
            {
                var relay = new ZooRelay(Strict + limits);
                relay.Join();
                relay.Run(4000, framesPerSecond, () =>
                {
                    for (int i = 0; i < commandsInFrame; i++) relay.Client.Commands.Step.Send(new() { N = i });
                });
                Want.Equal((relay.Client.Reason, relay.Ran.Count > 0), (null, commandsInFrame > 0));
            }
        }

        public static void ABurstOfReliableCommandsRunsInOrderDespiteLossAndAPause()
        {
            var relay = new ZooRelay("\"timeout\": 3000, \"duplication\": 0.5, \"loss\": 0.2");
            relay.Join();
            foreach (long n in ZooRelay.UpTo(5000)) relay.Feed(n);
            relay.Run(1000);
            relay.Pause(2000);
            relay.Run(10_000, 30);
            Want.Items(relay.Ran, ZooRelay.UpTo(5000));
        }

        public static void LargeCommandsKeepWithinTheLimitsAndLargeCallsComeBackWhole()
        {
            var relay = new ZooRelay(Strict + ", \"bytes\": 30000");
            relay.Join();
            byte[] data = Enumerable.Range(0, 60_000).Select(i => (byte)i).ToArray();
            var echoes = new List<string>();
            relay.Client.Calls.Echo.Received += echo =>
                echoes.Add($"{echo.Model} {echo.Data.Span.SequenceEqual(data)} {echo.Nested.Count}");
            relay.Client.Commands.Shout.Send(new() { Model = "ant", Data = data });
            // Its values take so few bits that it must be padded to their weight.
            relay.Client.Commands.Shout.Send(new() { Model = "bee", Nested = new Slice<Optional<int>>[3000] });
            relay.Run(9000, 30);
            Want.Items(echoes, "ant True 0", "bee False 3000");
        }

        public static void CommandsUpToTheOneHandledHaveRunOrNeverWill()
        {
            var relay = new ZooRelay("\"loss\": 0.2");
            Replica<BeastState> pawn = relay.Join();
            var reliable = new List<long>();
            long n = 0;
            relay.Run(5000, 60, () =>
            {
                Want.Items(reliable.Where(number => number <= pawn.State.Handled).Except(relay.Ran));
                if (++n % 3 == 0) reliable.Add(relay.Feed(n));
                else relay.Client.Commands.Step.Send(new() { N = n });
            });
            relay.Run(3000);
            Want.Items(relay.Ran, relay.Ran.Distinct().OrderBy(number => number).ToArray());
            Want.Items(relay.Ran.Where(number => number % 3 == 0), reliable.ToArray());
            Want.True(relay.Ran.Count > 2 * reliable.Count, "most unreliable commands ran");
        }

        public static void CommandsThatWereAcceptedBeforeACloseArriveDespiteLoss()
        {
            var relay = new ZooRelay("\"loss\": 0.2");
            Replica pawn = relay.Join();
            foreach (long n in ZooRelay.UpTo(1000)) relay.Feed(n);
            relay.Client.Close();
            Want.Equal((relay.Client.IsConnected, relay.Client.IsClosing, pawn.IsPresent), (false, true, false));
            relay.Run(2500);
            Want.Items(relay.Ran, ZooRelay.UpTo(1000));
            Want.True(!relay.Client.IsClosing, "it has closed");
        }

        public static void ASubobjectTakesCommandsAndItsCallsFallBetweenItsEnterAndItsLeave()
        {
            var relay = new ZooRelay("\"loss\": 0.3");
            Replica pawn = relay.Join();
            relay.Feed(ZooRelay.GiveGear);
            relay.Run(3000);
            var heard = new List<string>();
            relay.Client.Classes.Gear.Entered += gear => heard.Add($"enter {gear.State.Level}");
            relay.Client.Calls.Clank.Received += (gear, clank) => heard.Add($"clank {clank.N} on {gear.State.Level}");
            relay.Client.Classes.Gear.Left += (gear, _) => heard.Add($"leave {gear.State.Level}");
            relay.Client.Commands.Oil.Send((Replica<GearState>)pawn.Subobjects.Single(), new() { N = 7 });
            relay.Run(4000);
            Want.Items(heard, "enter 1", "clank 7 on 1", "clank 7 on 0", "leave 1", "leave 0");
        }

        public static void ACallIsHeardAsItArrivesAndAgainAsItIsDrawn()
        {
            var relay = new ZooRelay();
            relay.Join();
            var times = new List<double>();
            relay.Client.Calls.Echo.Received += _ => times.Add(relay.Bench.Now);
            relay.Client.Calls.Echo.Drawn += echo => times.Add(echo.Small == 5 ? relay.Bench.Now : 0);
            relay.Client.Commands.Shout.Send(new() { Small = 5 });
            relay.Run(1000);
            Want.True(times.Count == 2
                && times[1] - times[0] is > 30 and < 200, $"it was heard twice, a delay apart, at {string.Join(' ', times)}");
        }

        public static void AReliableCallBeforeAKickIsHeardBeforeTheEnd()
        {
            var relay = new ZooRelay("\"loss\": 0.2");
            var heard = new List<string>();
            relay.Client.Calls.Echo.Received += echo => heard.Add(echo.Text);
            relay.Client.Disconnected += reason => heard.Add(reason.Text);
            relay.Join();
            relay.Client.Commands.Kick.Send();
            relay.Run(4000);
            Want.Items(heard, "farewell", "kicked: as asked");
        }

        public static void AClockThatStepsByAnHourHarmsNobody()
        {
            foreach (int step in new[] { -3_600_000, 3_600_000 })
            {
                var relay = new ZooRelay(Strict);
                relay.Join();
                TimeSpan before = relay.Client.Time;
                relay.ClockError = step;
                int n = 0;
                relay.Run(4000, 100, () => relay.Feed(n++));
                relay.Run(500);
                Want.Items(relay.Ran, ZooRelay.UpTo(n));
                Want.True(Math.Abs((relay.Client.Time - before).TotalMilliseconds - 4500) < 200, "the game's time has run evenly");
            }
        }

        public static void EachRequestGetsItsOwnReplyDespiteLoss()
        {
            var relay = new ZooRelay("\"loss\": 0.1");
            Replica<BeastState> pawn = relay.Join();
            Task<HaggleReply>[] haggled = new[] { 3, 40_000, 4 }.Select(n => relay.Client.Requests.Haggle.SendAsync(new() { N = n })).ToArray();
            Task<WeighReply> weighed = relay.Client.Requests.Weigh.SendAsync(pawn);
            relay.Run(3000);
            Want.Items(haggled.Select(Want.Result).Select(reply => $"{reply.Model} {reply.Data.Length}"), "model3 3", "model40000 40000",
                "model4 4");
            Want.Equal(Want.Result(weighed).N, pawn.Id);
        }

        public static void ARequestWithNoReplyFailsWithTheCause()
        {
            var relay = new ZooRelay("\"statues\": 1");
            relay.Join();
            Task<HaggleReply>[] haggled = new[] { 0, 1, 2, -1 }.Select(n => relay.Client.Requests.Haggle.SendAsync(new() { N = n })).ToArray();
            Task<WeighReply> weighed = relay.Client.Requests.Weigh.SendAsync(relay.Client.Classes.Beast.Single(beast => !beast.IsOwned));
            relay.Run(3100);
            Want.Items(haggled.Take(3).Select(task => FailureOf(task).Message), "Haggle: TimedOut", "Haggle: Refused: trop peu 😀",
                "Haggle: Failed");
            Want.Equal(FailureOf(weighed).Failure, RequestFailure.NotOwner);
            Want.Throws<ArgumentException>(() => Want.Result(haggled[3]), "Haggle.N: -1 is not from 0 to 4294967295");
        }

        public static void WaitingRequestsAreBoundedAndEndWithTheirConnection()
        {
            var relay = new ZooRelay();
            relay.Join();
            List<Task<HaggleReply>> tasks = Enumerable.Range(0, 1025).Select(_ => relay.Client.Requests.Haggle.SendAsync()).ToList();
            relay.Client.Close();
            tasks.Add(relay.Client.Requests.Haggle.SendAsync());
            Want.Items(tasks.Skip(1023).Select(task => FailureOf(task).Failure), RequestFailure.Disconnected, RequestFailure.Busy,
                RequestFailure.Disconnected);
        }

        private static RequestException FailureOf<T>(Task<T> task) => Want.Throws<RequestException>(() => Want.Result(task));
    }
}
