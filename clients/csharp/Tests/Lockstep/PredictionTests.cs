using System;
using System.Collections.Generic;
using System.Linq;
using Rink;

namespace Repgraph.Tests
{
    [Suite("Lockstep")]
    internal static class PredictionTests
    {
        private static List<double> Strides(IList<double> path) => path.Skip(1).Zip(path, (next, last) => next - last).ToList();

        public static void AThousandInputsNeedNoCorrection()
        {
            var rink = new Skating();
            rink.Mash();
            rink.WantForesight(34_000);
            Want.Items(rink.Me.Corrections);
        }

        public static void AnInputShowsBeforeTheServerHasIt()
        {
            var rink = new Skating();
            rink.Pushes.Sample(() => new() { Thrust = 1 });
            Want.True(rink.Draw(100)[^1].X > 0.013 && rink.Me.Replica!.State.Pos.X == 0, "only the prediction has moved");
        }

        public static void APushIsOneCorrectionThatEasesOutAndATeleportIsNotEased()
        {
            var rink = new Skating();
            rink.Act("push");
            List<double> eased = Strides(rink.Draw(2000).ConvertAll(at => at.Y));
            Want.Items(rink.Me.Corrections, KeyValuePair.Create("Pos", 1));
            Want.True(eased.All(stride => stride is >= 0 and < 0.4)
                && eased.Count(stride => stride > 0.01) > 12, "it moves in small strides");
            rink.Act("teleport");
            Want.Items(rink.Draw(1000).Select(at => at.Y).Distinct(), 2, 4);
        }

        public static void APawnIsDrawnWithNoJumpAsItGetsOnAndOff()
        {
            var rink = new Skating();
            rink.Pushes.Sample(() => new() { Thrust = 0.3 });
            foreach (string act in new[] { "board", "alight" })
            {
                rink.Act(act);
                List<Vec> path = rink.Draw(3000);
                Want.Equal(rink.Me.Replica!.Rides, act == "board");
                Want.True(path.Skip(1).Zip(path, (next, last) => (next - last).Length).Max() < 0.3, "it does not jump");
                rink.WantForesight(3000);
            }
        }

        public static void AShotShowsAtOnceAndIsMatchedOrElseWithdrawn()
        {
            var rink = new Skating();
            rink.Shoot();
            rink.Draw(100);
            Spawned<PuckState> puck = rink.Shots.All().Single();
            Want.Equal(puck.Replica, null);
            var path = new List<double>();
            rink.Run(2000, 60, () => path.Add(puck.Smooth().Pos.X));
            Want.True(Strides(path).All(stride => 60 * stride is > 10.5 and < 14)
                && puck.Replica?.IsPresent == true, "it flies evenly, and is matched");

            rink.Act("disarm");
            rink.Shoot();
            rink.Draw(100);
            Want.Equal(rink.Shots.All().Count, 2);
            rink.Draw(1500);
            Want.Items(rink.Shots.All(), puck);
            Want.Items(rink.Added.Select(added => added.IsWithdrawn), false, true);
        }

        public static void PredictionGoesOnAcrossAResume()
        {
            var rink = new Skating();
            Replica? pawn = rink.Me.Replica;
            rink.Mash();
            foreach (int outage in new[] { 30, 1000, 8000 })
            {
                rink.Act("break");
                rink.Draw(outage);
                rink.Redial();
                rink.Draw(3000);
                Want.Equal((rink.Me.Replica == pawn, rink.Client.IsAway), (true, false));
                rink.WantForesight(3000);
            }
        }

        public static void ABuildWithOtherTypesNeedsNoCorrection()
        {
            Json schema = Json.Parse(RinkClient.Description);
            schema.Members["hash"] = new Json(new string('0', 32));
            BuildTests.Named(BuildTests.Named(schema["classes"], "Skater")["fields"], "Noise").Members["name"] = new Json("Hum");
            BuildTests.Named(schema["calls"][0]["fields"], "Thrust").Members["type"] = Json.Parse("{\"kind\": \"float\", \"bits\": 64, \"float\": 64}");
            var rink = new Skating(Plain.Write(schema));
            rink.Mash();
            rink.WantForesight(10_000);
        }

        public static void AnInputThatBreaksItsTagsIsAFaultAndIsMissing()
        {
            var rink = new Skating();
            var faults = new List<Fault>();
            rink.Client.Faulted += faults.Add;
            rink.Pushes.Sample(() => new() { Thrust = 2 });
            rink.Run(1000);
            Want.Contains(faults[0].Message, "Push.Thrust: 2 is not a number from -1 to 1");
            Want.True(rink.Client.IsConnected && rink.Pushes.At((long)rink.Client.InputClock).IsMissing, "the input is missing");
        }

        public static void SteadyFramesOfInputsAndPredictionAllocateNothing()
        {
            var rink = new Skating();
            int n = 0;
            rink.Pushes.Sample(() => new() { Turn = Math.Cos(2.3 * ++n) });
            rink.Shoot();
            rink.Draw(100);
            rink.Pushes.Sample(() => new() { Turn = Math.Cos(2.3 * ++n) });
            double sum = 0;
            Action draw = () =>
            {
                sum += rink.Me.Smooth().Yaw + rink.Me.State.Yaw + rink.Client.Stats.Replicas;
                foreach (Spawned<PuckState> shot in rink.Shots.All()) sum += shot.Smooth().Pos.X;
            };
            rink.Run(10_000, 60, draw);
            rink.Allocated = 0;
            rink.Run(3000, 60, draw);
            Want.Equal((rink.Allocated, sum > 0), (0, true));
        }

        public static void SteadyFramesOfCommandsAndCallsAllocateNothing()
        {
            var relay = new ZooRelay();
            relay.Join();
            int changes = 0;
            relay.Client.Classes.Beast.Changed += (beast, old) => changes += beast.State.Handled > old.Handled ? 1 : 0;
            Action send = () => relay.Client.Commands.Step.Send(new() { N = relay.Feed(1) });
            relay.Run(2000, 60, send);
            relay.Allocated = 0;
            relay.Run(2000, 60, send);
            Want.Equal((relay.Allocated, changes > 100), (0, true));
        }
    }
}
