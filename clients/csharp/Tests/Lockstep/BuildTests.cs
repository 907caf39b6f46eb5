using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using Zoo;

namespace Repgraph.Tests
{
    /// <summary>Plays with clients whose schemas differ from the server's. The simulator's recordings cover their states.</summary>
    [Suite("Lockstep")]
    internal static class BuildTests
    {
        private static readonly Json Byte = Json.Parse("{\"kind\": \"int\", \"bits\": 8, \"min\": \"0\", \"max\": \"255\"}");

        public static void ArgumentsMatchByNameAndWhatOnlyTheServerHasIsZero()
        {
            Relay<Client> relay = OtherBuild("\"loss\": 0.2", schema =>
            {
                Fields(schema["calls"], "Feed").Insert(0, Json.Parse("{\"name\": \"Loud\", \"type\": {\"kind\": \"bool\"}}"));
                Fields(schema["calls"], "Shout").RemoveAll(field => field["name"].Text is not ("Series" or "Tenths"));
                Named(Named(schema["calls"], "Shout")["fields"], "Tenths").Members["type"] = Byte;
                Named(Named(schema["calls"], "Shout")["fields"], "Series")["type"].Members["elem"] = Byte;
            });
            Replica pawn = relay.Join();
            var echoes = new List<string>();
            new Call<EchoArgs>(relay.Client, "Echo").Received += echo =>
                echoes.Add($"{echo.Tenths} {echo.Series.Sum()} {echo.Word} {echo.Pair.Count}");
            relay.Client.Send(Find(relay, "Feed"), pawn, new[] { new Cell(1), new Cell(5) });
            var series = new Items(1);
            series.Add()[0].Bits = 200;
            relay.Client.Send(Find(relay, "Shout"), null, new[] { new Cell(7), new Cell { Object = series } });
            Want.Throws<ArgumentException>(() => relay.Client.Send(Find(relay, "Shout"), null, new[] { new Cell(101), default }),
                "in the server's build, Shout.Tenths: 101 is not");
            relay.Run(3000);
            Want.Items(relay.Ran, 5);
            Want.Items(echoes, "7 200 0 2");
        }

        public static void ARequestFromBeforeTheWelcomeIsAnsweredAndACommandThatTheServerLacksThrows()
        {
            Relay<Client> relay = OtherBuild("", schema => Named(schema["calls"], "Kick").Members["name"] = new Json("Dance"));
            Task<HaggleReply> haggled = new Request<HaggleArgs, HaggleReply>(relay.Client, "Haggle").SendAsync(new() { N = 3 });
            var dance = new Command<KickArgs>(relay.Client, "Dance");
            dance.Send();
            relay.Join();
            Want.Throws<ServerLacksException>(() => dance.Send(), "Dance");
            relay.Run(1000);
            Want.Equal(Want.Result(haggled).Model, "model3");
            Want.Items(relay.Bench.Logged, "repgraph: Dance: the server's build does not have it");
        }

        public static void ACommandFromAClientThatLeavesBeforeTheServerHasAnsweredStillRuns()
        {
            Relay<Client> relay = OtherBuild("", schema => Named(schema["calls"], "Step").Members["reliable"] = new Json(true));
            new Command<StepArgs>(relay.Client, "Step").Send(new() { N = 4 });
            relay.Client.Close();
            relay.Run(1000);
            Want.Equal((relay.Ran.Single(), relay.Client.IsClosing), (4, false));
        }

        public static void AValueThatDoesNotFitIsAFaultAndItsCallIsNotMade()
        {
            Relay<Client> relay = OtherBuild("", schema => Named(Named(schema["calls"], "Echo")["fields"], "Huge").Members["type"] = Byte);
            var heard = new List<string>();
            relay.Join();
            relay.Client.Faulted += fault => heard.Add(fault.Message);
            relay.Client.Happened += happened =>
                heard.AddRange(happened.Kind == EventKind.Call ? new[] { happened.Name! } : Array.Empty<string>());
            foreach (ulong huge in new ulong[] { 1000, ulong.MaxValue })
            {
                new Command<ShoutArgs>(relay.Client, "Shout").Send(new() { Huge = huge });
            }
            relay.Run(1000);
            Want.Items(heard, "Echo", "Echo.Huge: 18446744073709551615 does not fit this build's type");
        }

        public static void ARiderIsFoundInTheWorldThoughTheClientLacksItsCarriersClass()
        {
            Relay<Client> relay = OtherBuild("", schema => Named(schema["classes"], "Door").Members["name"] = new Json("Gate"));
            Replica pawn = relay.Join();
            relay.Client.Send(Find(relay, "Feed"), pawn, new[] { new Cell(ZooRelay.Board) });
            relay.Run(1000);
            Want.Equal((pawn.Rides, pawn.Carrier, pawn.WorldPosition, relay.Client.Stats.Replicas), (true, null, (3, 4, 0), 1));
        }

        public static void WhatCannotBeBridgedEndsTheConnectionAndNamesTheCause()
        {
            foreach (var (edit, cause) in new (Action<Json>, string)[]
            {
                (schema => schema.Members["build"] = schema.Members["oldest"] = new Json(3.0), "build 3 plays with none older than 3"),
                (schema => Named(Named(schema["classes"], "Door")["fields"], "Open").Members["type"] = Byte,
                    "Door.Open is bool on the server and int on the client"),
                (schema => schema.Members["name"] = new Json("farm"), "they are different games"),
            })
            {
                Relay<Client> relay = OtherBuild("", edit);
                relay.Run(1000);
                Want.Equal(relay.Client.Reason?.Code, ReasonCode.Incompatible);
                Want.Contains(relay.Client.Reason?.Text, cause);
            }
        }

        internal static Json Named(Json list, string name) => list.Items.Single(item => item["name"].Text == name);

        private static List<Json> Fields(Json list, string name) => (List<Json>)Named(list, name)["fields"].Value!;

        private static CallDefinition Find(Relay<Client> relay, string name) => relay.Client.World.Catalog.Call(name, CallKind.Command);

        private static Relay<Client> OtherBuild(string setup, Action<Json> edit)
        {
            Json schema = Json.Parse(ZooClient.Description);
            schema.Members["hash"] = new Json(new string('0', 32));
            edit(schema);
            return new Relay<Client>(setup, options => new Client(Plain.Write(schema), options, ("Beast.Diary", Zookeeper.ApplyDiary)));
        }
    }
}
