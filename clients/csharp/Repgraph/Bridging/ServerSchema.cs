using System;
using System.Collections.Generic;
using System.Linq;

namespace Repgraph
{
    /// <summary>
    /// What a session's numbers and bits mean. That is the client's own schema, unless the server has described another.
    /// Only the decoder and the commands use it: all behind them is in the client's own terms.
    /// </summary>
    internal sealed class ServerSchema
    {
        public readonly Converter Converter = new();

        private readonly Catalog catalog;
        private readonly Dictionary<CallDefinition, ServerCall> byOwn = new();
        /// <summary>By the server's numbers.</summary>
        private ClassDefinition[] classes;

        public ServerSchema(Catalog catalog)
        {
            (this.catalog, Hash, Build, classes) = (catalog, catalog.Hash, catalog.Build, catalog.Classes);
            foreach (ClassDefinition own in classes) own.Bridge = null;
            Calls = PairCalls(catalog.Description);
        }

        public byte[] Hash { get; private set; }
        public long Build { get; private set; }
        public bool Differs { get; private set; }

        /// <summary>By the server's numbers.</summary>
        public ServerCall[] Calls { get; private set; }

        /// <summary>Returns null if the server's build lacks it.</summary>
        public ServerCall? CallOf(CallDefinition own) => byOwn.GetValueOrDefault(own);

        public ClassDefinition ReadClass(BitReader reader) => classes[reader.Uvar(classes.Length - 1)];

        /// <summary>
        /// Takes the server's description. It throws the reason if the two schemas cannot be bridged. A session that has ended
        /// adapts only its calls, as the classes may by now be another's.
        /// </summary>
        public void Adapt(string json, bool onlyCalls)
        {
            Differs = true;
            try
            {
                Json server = Json.Parse(json);
                (Hash, Build) = (Catalog.HashOf(server), Catalog.BuildOf(server));
                CheckBuild(server["name"].Text);
                FieldDescription.CheckNames(server["classes"]);
                FieldDescription.CheckNames(server["calls"]);
                if (!onlyCalls) classes = PairClasses(server);
                Calls = PairCalls(server);
            }
            catch (Exception error) when (error is FormatException or MalformedException)
            {
                throw new ConnectionException(
                    ReasonCode.Incompatible,
                    $"the server's schema differs, and its description cannot be read: {Converter.Brief(error.Message)}");
            }
        }

        private void CheckBuild(string name)
        {
            Json own = catalog.Description;
            if (name != own["name"].Text)
            {
                throw Converter.Refusal("the schema", $"named {name}", $"named {own["name"].Text}", "they are different games");
            }
            double oldest = own["oldest"].Number;
            if (Build >= oldest) return;
            throw new ConnectionException(
                ReasonCode.Incompatible,
                $"the server's build is {Build}, and build {catalog.Build} plays with none older than {oldest}; update the server");
        }

        private static string RoleOf(Json described) => described["subobject"].Bool ? "a subobject" : "an actor";

        private ClassDefinition[] PairClasses(Json server)
        {
            Dictionary<string, ClassDefinition> own = catalog.Classes.ToDictionary(known => known.Name);
            return server["classes"].Items
                .Select(theirs => own.GetValueOrDefault(theirs["name"].Text) is { } ours ? Pair(theirs, ours) : StandIn(theirs))
                .ToArray();
        }

        private ClassDefinition Pair(Json theirs, ClassDefinition own)
        {
            Json ours = own.Description;
            if (RoleOf(theirs) != RoleOf(ours))
            {
                throw Converter.Refusal(own.Name, RoleOf(theirs), RoleOf(ours), "give the class a new name");
            }
            if (theirs["fields"].SameAs(ours["fields"]) && theirs["defaults"].SameAs(ours["defaults"])) return own;
            long before = Converter.Elements, most = 4096 + 8L * ClassDefinition.EncodedDefaults(ours).Length;
            own.Bridge = new ClassBridge(Layout.Of(theirs, prune: true), own.Layout, ClassDefinition.EncodedDefaults(theirs), Converter);
            // Every open copies them, for no bits.
            long held = Converter.Elements - before;
            if (held <= most) return own;
            string advice = $"the server's hold {held} elements, and the client takes {most}; set those at the spawn";
            throw Converter.Refusal(own.Name, "declared with some defaults", "declared with others", advice);
        }

        /// <summary>
        /// The objects of a class that the client lacks are kept out of the game's sight, with only what their riders need.
        /// </summary>
        private ClassDefinition StandIn(Json theirs)
        {
            Layout server = Layout.Of(theirs, prune: true);
            IEnumerable<Field> kept = new[] { server.Transform.Position, server.Transform.Facing }.OfType<Field>();
            var layout = new Layout("unknown", kept.Select(field => field.Description).ToArray());
            var bridge = new ClassBridge(server, layout, ClassDefinition.EncodedDefaults(theirs), Converter);
            return new ClassDefinition(-1, theirs, layout) { Bridge = bridge };
        }

        private ServerCall[] PairCalls(Json server)
        {
            Dictionary<string, CallDefinition> own = catalog.Calls.ToDictionary(known => known.Name);
            var parts = server["classes"].Items.Where(owner => owner["subobject"].Bool).Select(owner => owner["name"].Text).ToHashSet();
            ServerCall[] calls = server["calls"].Items
                .Select((theirs, number) => new ServerCall(
                    number, theirs, parts.Contains(theirs["class"].Text), own.GetValueOrDefault(theirs["name"].Text), Converter))
                .ToArray();
            byOwn.Clear();
            foreach (ServerCall call in calls.Where(call => call.Own != null)) byOwn[call.Own!] = call;
            return calls;
        }
    }
}
