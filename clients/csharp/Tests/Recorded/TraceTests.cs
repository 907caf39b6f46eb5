using System;
using System.Collections.Generic;
using System.Linq;
using Zoo;

namespace Repgraph.Tests
{
    /// <summary>
    /// Gives the client the packets of each trace of the zoo, and checks every frame against what the Go client made of them.
    /// </summary>
    [Suite("Traces")]
    internal static class TraceTests
    {
        public static void StatesEventsNotificationsAndSmoothingAreTheGoClients()
        {
            var seen = new HashSet<string>();
            foreach (Json trace in Program.Arguments.Select(Playback.Load))
            {
                var watcher = new Watcher(trace["delay"].Number);
                var events = new List<(ClientEvent Event, object? Args)>();
                object? args = null;
                ZooClient client = watcher.Client;
                client.Calls.Echo.Received += echo => args = echo;
                client.Calls.Roar.Received += (_, roar) => args = roar;
                client.Calls.Sniff.Received += (_, sniff) => args = sniff;
                client.Calls.Clank.Received += (_, clank) => args = clank;
                client.Happened += happened => events.Add((happened, args));
                foreach (Json step in trace["steps"].Items)
                {
                    events.Clear();
                    watcher.Take(step);
                    string at = $"{trace["name"].Text}, at {step["now"].Number} ms ({client.Reason}): ";
                    Plain.Want(events.Select(one => Summary(one.Event, one.Args)), step["events"], at + "events");
                    seen.UnionWith(events.Select(one => $"{one.Event.Kind} {one.Event.LeaveReason}"));
                    CheckHeard(watcher.Heard, step["heard"].Items.ToList(), at);
                    CheckWorld(watcher, step, at);
                    CheckDrawn(client, step, at);
                    Want.Items(watcher.Faults);
                }
            }
            string[] wanted = { "Complete 0", "Change 0", "Stale 0", "Call 0", "Leave Destroyed", "Leave Relevancy", "Leave LevelUnloaded",
                "Leave TornOff", "Leave Disconnected" };
            Want.Items(wanted.Except(seen));
        }

        private static object?[] Summary(ClientEvent happened, object? args) => new[]
        {
            Playback.Words(happened.Kind),
            happened.Replica?.Id ?? 0,
            happened.Kind == EventKind.Call
                ? new[] { happened.Name, args }
                : happened.Kind == EventKind.Leave ? (object)Playback.Words(happened.LeaveReason) : null,
        };

        /// <summary>The elements of a map that is replaced whole change in no fixed order.</summary>
        private static void CheckHeard(List<object?[]> heard, List<Json> wanted, string at)
        {
            foreach (object?[] one in heard)
            {
                int index = wanted.FindIndex(other => Plain.Compare(one.ToList(), other) == null);
                Want.True(index >= 0, $"{at}Go heard {one[0]} of {one[1]} alike, in {Plain.Write(new Json(wanted))}");
                wanted.RemoveAt(index);
            }
            Want.Equal(Plain.Write(new Json(wanted)), "[]", at + "what only Go heard");
        }

        private static void CheckWorld(Watcher watcher, Json step, string at)
        {
            ZooClient client = watcher.Client;
            Dictionary<string, object?> world = client.Replicas.ToDictionary(
                one => $"{one.Id}",
                one =>
                    Plain.Of(new[] { one.ClassName, one.Parent?.Id
                        ?? 0, one.IsOwned, one.IsAutonomous, one.IsStale, Watcher.StateOf(one) }));
            Plain.Want(world, step["world"], at + "world");
            Plain.Want(watcher.Copies.Select(one => new[] { one.Id, one.IsPresent, one.IsStale, Watcher.StateOf(one) }), step["copies"],
                at + "copies");
            Plain.Want(client.Pawn?.Id ?? 0, step["pawn"], at + "pawn");
            Plain.Want(client.Frame, step["frame"], at + "frame");
        }

        private static void CheckDrawn(ZooClient client, Json step, string at)
        {
            // A trace has no acks, by which the client could measure this.
            client.World.Smoother.Timeline.Losses.RoundTrip = step["roundTrip"].Number;
            Want.True(Math.Abs(client.DrawnTime.TotalMilliseconds - step["drawnTime"].Number) < 1e-3, at + "the drawn time is Go's");
            Want.Items(client.Classes.Beast.Drawn().Select(beast => $"{beast.Id}").OrderBy(id => id),
                step["smooth"].Members.Keys.OrderBy(id => id).ToArray());
            foreach (Replica<BeastState> beast in client.Classes.Beast.Drawn())
            {
                BeastState drawn = beast.Smooth();
                var (pos, v) = (drawn.Pos, drawn.Values);
                double[] got = { pos.X, pos.Y, pos.Z, drawn.Yaw, v.Spin.X, v.Spin.Y, v.Spin.Z, v.Spin.W, v.Tilt.X, v.Tilt.Y, v.Tilt.Z,
                    v.Tilt.W, v.Speed.X, v.Tenths, v.Ranged };
                double[] gaps = got.Zip(step["smooth"][$"{beast.Id}"].Items, (ours, theirs) => ours - theirs.Number).ToArray();
                gaps[3] = Math.Sin(gaps[3] / 2);
                Want.True(
                    gaps.All(gap => Math.Abs(gap) < 1e-3), $"{at}{beast.Id} is drawn as in Go, and not off by {string.Join(' ', gaps)}");
            }
        }
    }
}
