using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using Zoo;

namespace Repgraph.Tests
{
    [Suite("Lockstep")]
    internal static class RejoinTests
    {
        private const string Gateways = "\"gateways\": true";

        public static void APlayerGoesOnThroughAnotherGatewayWithoutABlink()
        {
            foreach (var (upset, grace) in new[] { ("kill", 0), ("kill", 60_000), ("drain", 0), ("drain", 60_000) })
            {
                var relay = new ZooRelay($"{Gateways}, \"grace\": {grace}");
                Replica pawn = relay.Join();
                int doors = relay.Client.Classes.Door.Count;
                Want.True(doors > 0, "it has some doors");
                List<object> heard = Listen(relay.Client);
                relay.Act(upset);
                Await(relay, () => relay.Client.IsAway);
                if (upset == "drain") relay.Act("replace");
                relay.Act("churn");
                Rejoin(relay);
                Want.Items(
                    heard, EventKind.Away, EventKind.ViewIncomplete, EventKind.Back, EventKind.Enter, LeaveReason.Relevancy, EventKind.ViewComplete);
                Want.Equal((relay.Client.Pawn, relay.Client.Classes.Door.Count), (pawn, doors));
            }
        }

        public static void ARequestToRejoinOutlivesManyLosses()
        {
            var relay = new ZooRelay(Gateways);
            Replica pawn = relay.Join();
            relay.Act("kill");
            Await(relay, () => relay.Client.IsAway);
            relay.Run(1000); // in which the next gateway gets ready
            relay.ToLose = 10;
            relay.Redial();
            relay.Run(1500);
            Want.Equal((relay.ToLose, relay.Client.IsAway, relay.Client.Pawn), (0, false, pawn));
        }

        public static void CallsCommandsAndRepliesOutliveMoreGatewaysThanAPassHasProofs()
        {
            var relay = new ZooRelay($"{Gateways}, \"loss\": 0.2");
            relay.Join();
            var (echoed, roared, fed) = (new List<long>(), new List<long>(), 0);
            var haggles = new List<Task<HaggleReply>>();
            relay.Client.Calls.Echo.Received += echo => echoed.Add(long.Parse(echo.Text));
            relay.Client.Calls.Roar.Received += (_, roar) => roared.Add(roar.N);
            for (int round = 0; round < 10; round++)
            {
                relay.Run(300 + 17 * round, work: Say);
                relay.Act("kill");
                relay.Run(100, work: Say);
                Rejoin(relay);
            }
            relay.Run(5000);
            Want.Items(relay.Ran, ZooRelay.UpTo(fed));
            Want.Items(echoed, ZooRelay.UpTo(fed));
            Want.Items(roared, ZooRelay.UpTo(fed));
            Want.True(haggles.All(haggle => haggle.IsCompletedSuccessfully), "every request has its reply");

            void Say()
            {
                relay.Client.Commands.Shout.Send(new() { Text = $"{fed}" });
                haggles.Add(relay.Client.Requests.Haggle.SendAsync(new() { N = 3 }));
                relay.Feed(fed++);
            }
        }

        public static void APlayerWhoseConnectionHasEndedJoinsAnewWithTheLevelsOfItsHandlers()
        {
            var relay = new ZooRelay(Gateways);
            long first = relay.Join().Id;
            var heard = new List<string>();
            relay.Client.Disconnected += _ => relay.Client.LoadLevel("vault");
            relay.Client.Connected += () => heard.Add("connected");
            relay.Client.LevelRefused += heard.Add;
            relay.Act("break"); // with no grace, and a gateway that lives to say so
            relay.Run(500);
            Rejoin(relay);
            relay.Run(500);
            Want.Items(heard, "connected", "vault");
            Want.True(relay.Client.Pawn!.Id != first, "it has a new pawn");
        }

        /// <summary>Returns a list that gets the kind of each event but a change, or the reason of a leave.</summary>
        private static List<object> Listen(Client client)
        {
            var heard = new List<object>();
            client.Happened += one =>
            {
                if (one.Kind != EventKind.Change) heard.Add(one.Kind == EventKind.Leave ? one.LeaveReason : one.Kind);
            };
            return heard;
        }

        private static void Rejoin(ZooRelay relay)
        {
            relay.Run(500);
            relay.Redial();
            Await(relay, () => !relay.Client.IsAway && relay.Client.IsViewComplete);
        }

        private static void Await(ZooRelay relay, Func<bool> done)
        {
            for (int i = 0; i < 200 && !done(); i++) relay.Run(50);
            Want.True(done(), $"the wait ends, with {relay.Client.Reason}");
        }
    }
}
