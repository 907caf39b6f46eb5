using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Threading.Tasks;
using Zoo;

namespace Repgraph.Tests
{
    [Suite("Lockstep")]
    internal static class LevelTests
    {
        public static void ARefusedLevelIsUnloadedAndTheViewCompletesAfterALoad()
        {
            var relay = new ZooRelay();
            var heard = new List<object>();
            relay.Client.LevelRefused += heard.Add;
            relay.Client.ViewChanged += complete => heard.Add(complete);
            relay.Join();
            Replica safe = relay.Client.Classes.Door.Place("safe", default, "vault");
            relay.Client.LoadLevel("vault");
            relay.Client.LoadLevel("cellar");
            Want.Equal((safe.IsPresent, relay.Client.IsViewComplete), (true, false));
            relay.Run(1000);
            Want.Items(heard, true, false, "vault", true);
            Want.Equal((safe.IsPresent, relay.Client.Classes.Door.Count), (false, 6));
        }

        public static void BothSidesGiveAPlacedStateOfEveryKindOfValueTheSameChecksum()
        {
            var relay = new ZooRelay("\"statues\": 30");
            Replica<BeastState>[] statues = relay.Statues
                .Select((values, i) => relay.Client.Classes.Beast.Place(
                    $"statue{i}", new() { Values = Like(default(BeastState).Values, values), Secret = 5 }))
                .ToArray();
            relay.Join();
            Want.Items(statues.Select(statue => (statue.IsStale, statue.State.Secret)).Distinct(), (false, 0));
            Want.Items(relay.Bench.Logged);

            static T Like<T>(T _, Json values) => Plain.To<T>(values);
        }

        public static void TheServersDoorWinsOverACopyWithAFlaw()
        {
            foreach (string flaw in new[] { "state", "hinge", "class", "missing" })
            {
                var relay = new ZooRelay();
                relay.Client.ForgetLevel("cellar");
                Zookeeper.PlaceDoor(relay.Client, 1);
                Replica? copy = flaw == "missing" ? null : Zookeeper.PlaceDoor(relay.Client, 3, flaw);
                relay.Client.LoadLevel("cellar");
                relay.Run(2000);
                Want.Items(relay.Client.Classes.Door.Select(door => door.State.Wear), Enumerable.Repeat(0.2f, 6).ToArray());
                Want.Items(relay.Client.Classes.Gear.Select(gear => gear.State.Level), Enumerable.Repeat(3, 6).ToArray());
                Want.Equal(copy?.IsPresent == true, flaw is "state" or "hinge", $"the presence of a copy with the flaw {flaw}");
                Want.Contains(relay.Bench.Logged[0], "this client did not, or not alike");
            }
        }

        public static void AnActorEntersOnceItsTaskHasEndedEvenIfThatFailed()
        {
            var relay = new ZooRelay();
            var loading = new TaskCompletionSource<bool>();
            relay.Client.Classes.Beast.DeferEnterUntil(_ => loading.Task);
            relay.Run(1000);
            Want.Equal((relay.Client.IsComplete, relay.Client.Pawn), (true, null));
            loading.SetException(new IOException("no such model"));
            relay.Client.Update();
            Want.True(relay.Client.Pawn != null, "the pawn has entered");
            Want.Contains(relay.Bench.Logged.Single(), "no such model");
        }
    }
}
