using System;
using System.Collections.Generic;
using System.Linq;
using Zoo;

namespace Repgraph.Tests
{
    /// <summary>
    /// A server's description comes from the network, so the client must refuse a bad one, or else be safe with any bits under it.
    /// </summary>
    [Suite("Unit")]
    internal static class DescriptionTests
    {
        private static readonly Json[] Oddities = Json.Parse(
            "[null, true, -1, 0, 1, 2, 3, 33, 64, 0.5, 268435455, 1e300, \"\", \"-1\", \"7\", \"18446744073709551615\", \"Pos\", \"Values\", \"Pos.X\","
            + "\"int\", \"stepped\", \"angle\", \"position\", \"vector\", \"struct\", \"array\", \"slice\", \"list\", \"deltas\", \"elements\", [], {}]").Items.ToArray();

        public static void ADamagedDescriptionIsRefusedOrBridgesAnyBitsSafely()
        {
            var (refused, applied) = (0, 0);
            for (int seed = 0; seed < 200; seed++)
            {
                var random = new Random(seed);
                var client = new ZooClient(Zookeeper.ApplyDiary);
                var server = new ServerSchema(client.World.Catalog);
                try
                {
                    server.Adapt(Damage(random), onlyCalls: false);
                }
                catch (ConnectionException)
                {
                    refused++;
                    continue;
                }
                foreach (ClassDefinition owner in client.World.Catalog.Classes.Where(owner => owner.Bridge != null))
                {
                    applied += ApplyNoise(owner, server, random);
                }
                foreach (ServerCall call in server.Calls.Where(call => call.Own != null))
                {
                    Tolerate(() => call.Write(new BitWriter(), call.Own!.Layout.Zero));
                }
            }
            Want.True(refused > 50 && applied > 300, $"many were refused and many patches applied, and not {refused} and {applied}");
        }

        private static string Damage(Random random)
        {
            Json schema = Json.Parse(ZooClient.Description);
            schema["classes"][0].Members.Remove("defaults");
            List<Dictionary<string, Json>> objects = ObjectsIn(schema[random.Next(4) == 0 ? "calls" : "classes"]).ToList();
            for (int left = 1 + random.Next(2); left > 0; left--)
            {
                Dictionary<string, Json> victim = objects[random.Next(objects.Count)], donor = objects[random.Next(objects.Count)];
                string key = victim.Keys.ElementAt(random.Next(victim.Count));
                if (key == "type") victim["name"] = new Json("Novel"); // so that the client need not convert it
                victim[key] = donor.TryGetValue(key, out Json other)
                    ? Json.Parse(Plain.Write(other))
                    : Oddities[random.Next(Oddities.Length)];
            }
            return Plain.Write(schema);
        }

        private static IEnumerable<Dictionary<string, Json>> ObjectsIn(Json value) => value.Value switch
        {
            List<Json> items => items.SelectMany(ObjectsIn),
            Dictionary<string, Json> members => members.Values.SelectMany(ObjectsIn).Prepend(members),
            _ => Enumerable.Empty<Dictionary<string, Json>>(),
        };

        /// <summary>Returns how many patches of random bits were sound enough to apply.</summary>
        private static int ApplyNoise(ClassDefinition owner, ServerSchema server, Random random)
        {
            var (mirror, patch, bits) = (new Mirror(owner.Layout, owner.Layout.Zero), new Patch(), new byte[64]);
            int applied = 0;
            for (int i = 0; i < 20; i++)
            {
                random.NextBytes(bits);
                bits[0] &= 0xfc; // a list of fields, and not nearly all of them
                Tolerate(() =>
                {
                    server.Converter.Allow(bits.Length);
                    if (applied == 0) patch.ReadOpen(new BitReader().Start(bits), owner.WireLayout);
                    else patch.ReadUpdate(new BitReader().Start(bits), owner.WireLayout, Height.Z);
                    owner.Bridge!.Apply(patch, mirror, owner.Defaults, new List<FieldChange>());
                    applied++;
                });
            }
            return applied;
        }

        private static void Tolerate(Action action)
        {
            try
            {
                action();
            }
            catch (Exception error) when (error is MalformedException or ConnectionException
                || error.GetType() == typeof(ArgumentException))
            {
                // These are how the client refuses.
            }
        }

        public static void ANumberIsReadToTheLastBit()
        {
            Want.Items(
                Json.Parse("[-0.25089493575806743, 0.3, 100.0999984741211, 1.7976931348623157e308, 2.2250738585072014E-308, -0, 1e+2]").Items
                    .Select(number => BitConverter.DoubleToInt64Bits(number.Number)),
                new[] { -0.25089493575806743, 0.3, 100.0999984741211, double.MaxValue, 2.2250738585072014E-308, -0.0, 100 }
                    .Select(BitConverter.DoubleToInt64Bits).ToArray());
        }

        public static void TextThatIsNotJsonIsRefused()
        {
            foreach (string text in new[] { "", "{", "[1 2]", "{\"a\" 1}", "\"\\x\"", "\"\\u12\"", "1 1", "nul", "-", "1.2.3", "1e999999", "[1,]",
                new string('[', 100_000) })
            {
                Want.Throws<FormatException>(() => Json.Parse(text));
            }
            Want.Equal(Json.Parse(" {\"a\\u003c\\n\": [-1.5e1, {}]} ")["a<\n"][0].Number, -15);
        }
    }
}
