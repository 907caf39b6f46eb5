using System;
using System.Collections.Generic;
using System.Linq;

namespace Repgraph.Tests
{
    /// <summary>
    /// Gives the client the packets of recordings from checks/sim, some of them of other builds, and checks its events against Go's.
    /// </summary>
    [Suite("Simulator")]
    internal static class SimulatorTests
    {
        public static void EventsAndStatesAreTheGoClients()
        {
            var seen = new HashSet<EventKind>();
            foreach (Json recording in Program.Arguments.Select(Playback.Load))
            {
                var bench = new Bench();
                ClientOptions options = bench.Options();
                options.Timeout = TimeSpan.MaxValue;
                var client = new Client(Plain.Write(recording["schema"]), options, ("Crate.Route", ApplyRoute));
                var playback = new Playback(client);
                var events = new List<(ClientEvent Event, object? Args)>();
                client.World.Notifier.All.Add(events, note => events.Add((
                    new ClientEvent(note), note.Call == null ? null : Plain.Of(note.Call.Definition.Layout.Fields, note.Call.Args))));
                foreach (Json frame in recording["frames"].Items)
                {
                    events.Clear();
                    bench.Now = frame["time"].Number / 1000;
                    playback.Play(frame["connects"].Bool, frame["packets"], frame["closes"].Bool, frame["drops"].Bool);
                    Json wanted = frame["events"].IsNull ? new Json(new List<Json>()) : frame["events"];
                    Plain.Want(events.Select(one => Summary(one.Event, one.Args)), wanted,
                        $"seed {recording["seed"].Number}, at {bench.Now} ms ({client.Reason}): events");
                    seen.UnionWith(events.Select(one => one.Event.Kind));
                }
            }
            Want.Items(new[] { EventKind.Enter, EventKind.Change, EventKind.Leave, EventKind.Call, EventKind.Away,
                EventKind.Back }.Except(seen));
        }

        private static byte[] ApplyRoute(ReadOnlySpan<byte> old, ReadOnlySpan<byte> delta) =>
            old.Slice(0, delta[0]).ToArray().Concat(delta.Slice(2).ToArray()).ToArray();

        private static Dictionary<string, object?> Summary(ClientEvent happened, object? args)
        {
            Replica? replica = happened.Replica;
            var (x, y, z) = replica?.WorldPosition ?? default;
            var parts = new Dictionary<string, object?>
            {
                ["kind"] = Playback.Words(happened.Kind),
                ["id"] = replica?.Id,
                ["class"] = replica?.ClassName,
                ["parent"] = replica?.Parent?.Id,
                ["owned"] = replica?.IsOwned,
                ["carrier"] = replica?.Carrier?.Id,
                ["world"] = replica?.Rides == true
                    ? Plain.Of(new[] { x, y, z }.Select(axis => (long)Math.Round(axis * 1000 + 0.137)))
                    : null,
                ["state"] = replica == null ? null : Plain.Of(replica.Class.Layout.Fields, replica.Cells),
                ["reason"] = happened.Kind == EventKind.Leave ? Playback.Words(happened.LeaveReason) : null,
                ["call"] = happened.Kind == EventKind.Call ? happened.Name : null,
                ["args"] = args,
            };
            return parts.Where(part => part.Value is not (null or false or 0L)).ToDictionary(part => part.Key, part => part.Value);
        }
    }
}
