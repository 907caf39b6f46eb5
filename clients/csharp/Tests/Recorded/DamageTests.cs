using System;
using System.Collections.Generic;
using System.Linq;
using Zoo;

namespace Repgraph.Tests
{
    /// <summary>
    /// Plays a trace again and again with its packets damaged. The client may drop one or end the connection, and no more.
    /// </summary>
    [Suite("Damage")]
    internal static class DamageTests
    {
        public static void DamagedPacketsNeverThrowOrHang()
        {
            IReadOnlyList<Json> steps = Playback.Load(Program.Arguments[0])["steps"].Items;
            var (dropped, ended) = (0L, 0);
            for (int seed = 0; seed < int.Parse(Program.Arguments[1]); seed++)
            {
                var random = new Random(seed);
                var watcher = new Watcher(delay: 0);
                ZooClient client = watcher.Client;
                watcher.Playback.Tamper = packet => Damage(packet, random);
                int present = 0;
                client.Happened += happened => present += happened.Kind == EventKind.Enter ? 1 : happened.Kind == EventKind.Leave ? -1 : 0;
                foreach (Json step in steps)
                {
                    watcher.Take(step);
                    foreach (Replica<BeastState> beast in client.Classes.Beast.Drawn())
                    {
                        _ = (beast.Smooth(), beast.InWorld(), beast.Subobjects);
                    }
                }
                dropped += client.Stats.Malformed;
                ended += client.Reason == null ? 0 : 1;
                Want.True(client.Reason?.Text.Contains("Exception") != true,
                    $"seed {seed} ended for no fault of the client's, as in {client.Reason}");
                Want.Items(watcher.Faults.Where(fault => fault.Field != "Diary"));
                client.Close();
                Want.Equal(present, 0, $"with seed {seed}, the number of enters with no leave");
            }
            Want.True(dropped > 0 && ended > 0, "some packets were dropped, and some connections ended");
        }

        private static byte[] Damage(byte[] packet, Random random)
        {
            int at = random.Next(packet.Length), way = random.Next(40);
            if (way < 4) packet[at] ^= (byte)(1 << random.Next(8));
            if (way == 4) packet.AsSpan(at, Math.Min(random.Next(20), packet.Length - at)).Fill((byte)(255 * random.Next(2)));
            if (way == 5) random.NextBytes(packet.AsSpan(at));
            return way == 6 ? packet[..at] : packet;
        }
    }
}
