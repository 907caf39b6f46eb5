using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Zoo;

namespace Repgraph.Tests
{
    [Suite("Lockstep")]
    internal static class HandlerTests
    {
        public static void AHandlerThatThrowsKeepsNoOtherFromRunningAndUpdateThrowsTheSameAfterwards()
        {
            var relay = new ZooRelay();
            var thrown = new IOException("on purpose");
            int entered = 0;
            relay.Client.Classes.Beast.Entered += _ => throw thrown;
            relay.Client.Classes.Beast.Entered += _ => entered++;
            Want.Equal(Want.Throws<IOException>(() => relay.Run(1000)), thrown);
            relay.Join();
            Want.Equal((entered, relay.Client.IsConnected), (1, true));
        }

        public static void WithAHandlerForFaultsNothingIsThrown()
        {
            var relay = new ZooRelay();
            var faults = new List<Fault>();
            relay.Client.Faulted += faults.Add;
            relay.Client.Connected += relay.Client.Update;
            relay.Join();
            Want.Items(faults.Select(fault => fault.Cause!.Message), "a handler cannot call Update");
        }

        public static void AHandlerThatHasBeenRemovedIsNotRun()
        {
            var relay = new ZooRelay();
            var heard = new List<string>();
            void Gone(Replica<BeastState> _) => heard.Add("gone");
            relay.Client.Classes.Beast.Entered += Gone;
            relay.Client.Classes.Beast.Entered += _ => heard.Add("kept");
            relay.Client.Classes.Beast.Entered -= Gone;
            relay.Client.Classes.Beast.OnField(BeastFields.Secret, (_, _) => heard.Add("disposed of")).Dispose();
            relay.Client.Classes.Beast.OnField(BeastFields.Secret, (beast, old) => heard.Add($"{old.Secret} to {beast.State.Secret}"));
            relay.Join();
            Want.Items(heard, "kept", "7 to 0");
        }

        public static void AHandlerMayCloseOrDisposeOfTheClient()
        {
            foreach (bool disposes in new[] { false, true })
            {
                var relay = new ZooRelay();
                var heard = new List<string>();
                relay.Client.Classes.Beast.Entered += _ => (disposes ? relay.Client.Dispose : (Action)(() => relay.Client.Close()))();
                relay.Client.Classes.Beast.Left += (_, why) => heard.Add($"{why}");
                relay.Client.Disconnected += why => heard.Add($"{why}");
                relay.Run(1000);
                Want.Items(heard, "Disconnected", "Left");
                Want.Equal((relay.Client.IsClosing, relay.Client.Stats.Replicas), (false, 0));
            }
        }

        public static void ATimeLimitLeavesPacketsForTheNextUpdate()
        {
            var relay = new Relay<ZooClient>("", options =>
            {
                options.TimeLimit = TimeSpan.FromMilliseconds(5);
                return Zookeeper.NewClient(options);
            });
            relay.Join();
            relay.Client.Classes.Beast.Changed += (_, _) => relay.Bench.Now += 6;
            relay.Client.Commands.Step.Send();
            relay.Client.Flush();
            relay.Pause(300);
            relay.Client.Update();
            Want.True(relay.Client.Stats.QueuedPackets > 3, "the packets after the slow one wait");
        }

        public static void ASilentServerTimesOutAndTooManyReplicasOverflow()
        {
            var relay = new ZooRelay();
            relay.Join();
            for (int second = 0; second < 12; second++, relay.Bench.Now += 1000) relay.Client.Update();
            Want.Equal(relay.Client.Reason?.Code, ReasonCode.TimedOut);

            var crowded = new Relay<ZooClient>("", options =>
            {
                options.MaxReplicas = 2;
                return Zookeeper.NewClient(options);
            });
            crowded.Run(1000);
            Want.Contains($"{crowded.Client.Reason}", "Overflow: over 2 replicas");
        }
    }
}
