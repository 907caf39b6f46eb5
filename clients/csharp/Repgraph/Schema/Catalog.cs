using System;
using System.Linq;

namespace Repgraph
{
    /// <summary>A client's schema, compiled. On the wire, a class or a call is its place here.</summary>
    internal sealed class Catalog
    {
        public readonly Json Description;
        public readonly byte[] Hash;
        public readonly ClassDefinition[] Classes;
        public readonly CallDefinition[] Calls;

        public Catalog(string description, (string Path, ApplyDelta Apply)[] deltas)
        {
            Description = Json.Parse(description);
            Hash = HashOf(Description);
            Classes = Description["classes"].Items.Select((json, number) => new ClassDefinition(number, json)).ToArray();
            Calls = Description["calls"].Items.Select(json => new CallDefinition(json)).ToArray();
            foreach (ClassDefinition owner in Classes)
            {
                foreach (Field field in owner.Layout.Fields.Where(field => field.Form == Form.Deltas))
                {
                    string path = $"{owner.Name}.{field.Name}";
                    field.ApplyDelta = deltas.FirstOrDefault(given => given.Path == path).Apply
                        ?? throw new ArgumentException($"{path} travels as deltas, so the client needs an ApplyDelta for it");
                }
            }
        }

        public long Build => BuildOf(Description);

        public static long BuildOf(Json description) => description["build"].Whole(0, 1L << 53);

        public static byte[] HashOf(Json description) =>
            Hex.Parse(description["hash"].Text) is { Length: 16 } hash ? hash : throw new FormatException("it has no hash");

        public ClassDefinition Class(string name) => Array.Find(Classes, definition => definition.Name == name)
            ?? throw new ArgumentException($"the schema has no class \"{name}\"");

        public CallDefinition Call(string name, CallKind kind) => Array.Find(Calls, call => call.Name == name && call.Kind == kind)
            ?? throw new ArgumentException($"the schema has no {kind} \"{name}\"");
    }
}
