using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;

namespace Repgraph.Tests
{
    /// <summary>Plays files in the format of docs/protocol-corpus.md.</summary>
    [Suite("Corpus")]
    internal static class CorpusTests
    {
        public static void EachCaseGivesItsEventsAndStates()
        {
            Want.True(Program.Arguments.Length > 0, "there are cases to play");
            foreach (string path in Program.Arguments)
            {
                Json played = Playback.Load(path);
                var viewer = new Viewer(File.ReadAllText(Path.Combine(Path.GetDirectoryName(path)!, played["schema"].Text)));
                var view = new Dictionary<string, Json>();
                foreach (Json step in played["steps"].Items)
                {
                    foreach (var (name, properties) in step["changes"].Members)
                    {
                        if (properties.IsNull) view.Remove(name);
                        else view.TryAdd(name, new Json(new Dictionary<string, Json>()));
                        foreach (var (key, value) in properties.Members) view[name].Members[key] = value;
                    }
                    string at = $"{Path.GetFileName(path)}, at {step["at"].Number} ms: ";
                    Plain.Want(viewer.Take(step), new Json(step["events"].Items.ToList()), at + "events");
                    Plain.Want(viewer.View(), new Json(view), at + "view");
                }
            }
        }
    }

    /// <summary>A client of any schema, which takes the steps of a case.</summary>
    internal sealed class Viewer
    {
        private readonly Bench bench = new();
        private readonly Client client;
        private readonly Playback playback;
        private readonly List<object?[]> events = new();
        private readonly List<Fault> faults = new();
        private readonly Dictionary<string, Replica> copies = new();
        private readonly Dictionary<long, Replica> deferred = new();

        public Viewer(string description)
        {
            client = new Client(description, bench.Options(), ("Beast.Diary", Zookeeper.ApplyDiary));
            playback = new Playback(client);
            client.World.Notifier.All.Add(events, note => events.Add(Summary(note)));
            client.LevelRefused += _ => { };
            client.Faulted += faults.Add;
        }

        /// <summary>Returns the step's events.</summary>
        public List<object?[]> Take(Json step)
        {
            events.Clear();
            bench.Now = step["at"].Number;
            foreach (Json action in step["do"].Items) Do(action);
            playback.Play(step);
            Want.Items(faults);
            return events;
        }

        private void Do(Json action)
        {
            switch (action[0].Text)
            {
                case "load":
                    client.LoadLevel(action[1].Text);
                    break;
                case "unload":
                    client.UnloadLevel(action[1].Text);
                    break;
                case "forget":
                    client.ForgetLevel(action[1].Text);
                    break;
                case "defer":
                    client.World.Catalog.Class(action[1].Text).Callbacks.Defer = actor => (deferred[actor.Id] = actor) != null;
                    break;
                case "admit":
                    deferred[(long)action[1].Number].Resume();
                    break;
                default:
                    string[] path = action[1].Text.Split('/');
                    LevelData data = DataOf(client.World.Catalog.Class(action[2].Text), action[3]);
                    copies[action[1].Text] = action[0].Text == "place"
                        ? client.World.Placements.Place(path[0], path[1], data)
                        : client.World.Placements.PlacePart(copies[$"{path[0]}/{path[1]}"], path[2], data);
                    break;
            }
        }

        /// <summary>A placed state in the corpus has only numbers and arrays of them.</summary>
        private static LevelData DataOf(ClassDefinition owner, Json state)
        {
            Cell[] cells = owner.Layout.Clone(owner.Layout.Zero);
            foreach (var (name, value) in state.Members)
            {
                Field field = owner.Layout.Lookup(name)[0];
                IReadOnlyList<Json> numbers = value.Value is double ? new[] { value } : value.Items;
                for (int i = 0; i < numbers.Count; i++)
                {
                    cells[field.Offset + i] = field.Type is IntType ? new Cell((long)numbers[i].Number) : new Cell { Number = numbers[i].Number };
                }
            }
            return new LevelData(owner, cells);
        }

        private static object?[] Summary(Note note)
        {
            var (kind, id) = (Playback.Words(note.Kind), note.Replica?.Id ?? 0);
            return note.Kind switch
            {
                EventKind.Enter or EventKind.Change or EventKind.Stale => new object?[] { kind, id },
                EventKind.Leave => new object?[] { kind, id, Playback.Words(note.LeaveReason) },
                EventKind.Call => new object?[] { kind, id, note.Call!.Definition.Name, Fields(note.Call.Definition.Layout, note.Call.Args) },
                EventKind.LevelRefused => new object?[] { kind, note.Level },
                _ => new object?[] { kind },
            };
        }

        public Dictionary<string, object?> View()
        {
            var view = new Dictionary<string, object?>
            {
                ["client"] = new Dictionary<string, object?>
                {
                    ["frame"] = client.Frame, ["clock"] = client.Time > TimeSpan.Zero, ["pawn"] = client.Pawn?.Id ?? 0,
                },
            };
            foreach (Replica one in client.Replicas)
            {
                var (x, y, z) = one.WorldPosition;
                IEnumerable<double> thousandths = new[] { x, y, z }.Select(axis => Math.Round(1000 * axis));
                view[$"{one.Id}"] = new Dictionary<string, object?>(Fields(one.Class.Layout, one.Cells))
                {
                    ["$class"] = one.ClassName, ["$parent"] = one.Parent?.Id ?? 0, ["$stale"] = one.IsStale,
                    ["$owned"] = one.IsOwned, ["$autonomous"] = one.IsAutonomous,
                    ["$ride"] = one.Rides ? Plain.Of(thousandths.Prepend(one.Carrier?.Id ?? 0)) : null,
                };
            }
            foreach (var (path, one) in copies)
            {
                view[path] = new Dictionary<string, object?>(Fields(one.Class.Layout, one.Cells))
                {
                    ["$id"] = one.Id, ["$present"] = one.IsPresent, ["$stale"] = one.IsPresent && one.IsStale,
                };
            }
            return view;
        }

        private static Dictionary<string, object?> Fields(Layout layout, Cell[] cells) =>
            layout.Fields.ToDictionary(field => field.Name, field => Plain.Of(field.Type, cells[field.Offset..(field.Offset + field.Type.Size)]));
    }
}
