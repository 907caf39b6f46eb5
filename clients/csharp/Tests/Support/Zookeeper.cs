using System;
using System.Linq;
using Zoo;

namespace Repgraph.Tests
{
    /// <summary>Makes clients of the zoo in checks/tsinterop, with its level data.</summary>
    internal static class Zookeeper
    {
        public const int DoorCount = 6;

        /// <summary>A diary's delta is a byte of 1 and what was added, or a byte of 0 and the whole.</summary>
        public static byte[] ApplyDiary(ReadOnlySpan<byte> old, ReadOnlySpan<byte> delta) =>
            old.Slice(0, delta[0] == 0 ? 0 : old.Length).ToArray().Concat(delta.Slice(1).ToArray()).ToArray();

        public static ZooClient NewClient(ClientOptions options)
        {
            var client = new ZooClient(ApplyDiary, options);
            for (int i = 0; i < DoorCount; i++) PlaceDoor(client, i);
            return client;
        }

        /// <summary>Places a door and its hinge as the server does, or with the flaw named.</summary>
        public static Replica PlaceDoor(ZooClient client, int i, string flaw = "")
        {
            string name = $"door{i}", level = i % 2 == 1 ? "cellar" : "";
            if (flaw == "class") return client.Classes.Beast.Place(name, default, level);
            var state = new DoorState { Pos = new() { X = i * 12.3f - 30, Y = 0.125f }, Wear = flaw == "state" ? 9 : 0.25f };
            Replica door = client.Classes.Door.Place(name, state, level);
            if (flaw != "bare") client.Classes.Gear.AttachPlaced(door, "hinge", new GearState { Level = flaw == "hinge" ? 4 : 3 });
            return door;
        }
    }
}
