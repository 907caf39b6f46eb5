using System;
using System.Collections.Generic;
using System.Linq;
using Zoo;

namespace Repgraph.Tests
{
    /// <summary>A client that is set up like the watcher in checks/tsinterop, and does what a trace says that one did.</summary>
    internal sealed class Watcher
    {
        public readonly ZooClient Client;
        public readonly Playback Playback;
        public readonly Replica[] Copies;
        public readonly List<object?[]> Heard = new();
        public readonly List<Fault> Faults = new();

        private readonly Bench bench = new();
        private readonly List<Replica> deferred = new();

        public Watcher(double delay)
        {
            ClientOptions options = bench.Options();
            options.InterpolationDelay = TimeSpan.FromMilliseconds(delay);
            Client = Zookeeper.NewClient(options);
            Playback = new Playback(Client);
            Copies = Enumerable.Range(0, Zookeeper.DoorCount).Select(i => Zookeeper.PlaceDoor(Client, i)).ToArray();
            Client.Faulted += Faults.Add;
            Client.LevelRefused += _ => { };

            ReplicaClass<BeastState> beasts = Client.Classes.Beast;
            beasts.DeferEnter(beast => DeferIf(beast.State.Values.On, beast));
            Client.Classes.Door.DeferEnter(door => DeferIf(door.State.Open, door));
            beasts.Changed += (beast, old) => Hear("change", beast, new object[] { old.Pos, old.Values.Series });
            beasts.OnField(BeastFields.Friend, (beast, old) => Hear("Friend", beast, old.Friend));
            beasts.OnField(BeastFields.Values, (beast, old) => Hear("Values", beast, old.Values.Scores));
            beasts.OnField(BeastFields.Secret, (beast, old) => Hear("Secret", beast, old.Secret));
            beasts.OnField(BeastFields.Secret, (beast, old) => Hear("always", beast, old.Secret), always: true);
            HearElements(BeastFields.Bag);
            HearElements(BeastFields.Values_Series);
            HearElements(BeastFields.Values_Scores);
        }

        public static object StateOf(Replica replica) => replica switch
        {
            Replica<BeastState> beast => beast.State,
            Replica<DoorState> door => door.State,
            _ => ((Replica<GearState>)replica).State,
        };

        private bool DeferIf(bool wait, Replica actor)
        {
            if (wait) deferred.Add(actor);
            return wait;
        }

        private void Hear(string what, Replica replica, object detail) => Heard.Add(new[] { what, replica.Id, Plain.Of(detail) });

        private void HearElements<TKey, TValue>(CollectionField<BeastState, TKey, TValue> field) =>
            Client.Classes.Beast.OnElement(field, (beast, one) =>
            Hear(field.Path, beast, one.Added ? new object?[] { "add", one.Key, one.New }
                : one.Removed ? new object?[] { "remove", one.Key, one.Old }
                : new object?[] { "change", one.Key, one.Old, one.New }));

        public void Take(Json step)
        {
            bench.Now = step["now"].Number;
            Heard.Clear();
            if (step["forget"].Bool) Client.ForgetLevel("cellar");
            foreach (Json placing in step["place"].Items)
            {
                Copies[(int)placing["door"].Number] = Zookeeper.PlaceDoor(Client, (int)placing["door"].Number, placing["flaw"].Text);
            }
            if (step["level"].Value is true) Client.LoadLevel("cellar");
            if (step["level"].Value is false) Client.UnloadLevel("cellar");
            if (step["resume"].Bool)
            {
                deferred.ForEach(actor => actor.Resume());
                deferred.Clear();
            }
            foreach (Json id in step["predict"].Items)
            {
                if (Client.Classes.Beast.Find((long)id.Number) is not { } beast) continue;
                ref BeastState state = ref beast.Edit();
                (state.Secret, state.Bag) = (3, state.Bag.Without(1));
            }
            Playback.Play(step);
        }
    }
}
