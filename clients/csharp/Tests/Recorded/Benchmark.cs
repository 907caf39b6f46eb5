using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using Crowd;

namespace Repgraph.Tests
{
    /// <summary>
    /// Times one client of the crowd workload, 500 actors that all move in every frame, from packets to acks. It takes the
    /// output of checks/tsinterop/crowd and a number of rounds, and fails if a steady frame allocates. Its work and its
    /// measure are those of clients/ts/bench/crowd.js.
    /// </summary>
    [Suite("Benchmark")]
    internal static class Benchmark
    {
        private const int WarmUpFrames = 60;

        public static void ASteadyFrameOfCrowdAllocatesNothing()
        {
            IReadOnlyList<Json> recorded = Playback.Load(Program.Arguments[0])["frames"].Items;
            byte[][][] frames = recorded.Select(frame => frame["packets"].Items.Select(Playback.WithoutAcks).ToArray()).ToArray();
            foreach (string work in new[] { "decoding", "with a change handler", "drawing each smoothed" })
            {
                double[] times = new double[int.Parse(Program.Arguments[1])];
                for (int round = 0; round < times.Length; round++) times[round] = Time(frames, recorded[^1]["bodies"], work);
                Console.WriteLine($"{work}: {Median(times):0} microseconds a frame, and no garbage");
            }
        }

        /// <summary>The processor time of all the process's threads, in microseconds.</summary>
        [DllImport("libc", EntryPoint = "clock")]
        private static extern nint ProcessorTime();

        /// <summary>Returns the mean microseconds of processor time a frame, once the result has been checked.</summary>
        private static double Time(byte[][][] frames, Json bodies, string work)
        {
            var (bench, link) = (new Bench(), new FakeLink());
            var client = new CrowdClient(bench.Options());
            bool listens = work == "with a change handler", draws = work == "drawing each smoothed";
            int heard = 0;
            if (listens) client.Classes.Walker.Changed += (walker, _) => heard += walker.State.Pos.X != 0 ? 1 : 0;
            client.Attach(link);
            long allocated = 0, began = ProcessorTime();
            for (int i = 0; i < frames.Length; i++)
            {
                if (i == WarmUpFrames) (allocated, began) = (GC.GetAllocatedBytesForCurrentThread(), ProcessorTime());
                bench.Now += 1000.0 / 30;
                foreach (byte[] packet in frames[i]) link.Arriving.Add(packet);
                client.Update();
                link.Sent.Clear();
                if (draws) heard += Draw(client);
            }
            double elapsed = ProcessorTime() - began;
            // A background collection would add to this count, so the runtime's configuration turns those off.
            Want.Equal(GC.GetAllocatedBytesForCurrentThread() - allocated, 0, $"the garbage of {work}");
            Want.True(!(listens || draws)
                || heard > 0.9 * frames.Length * bodies.Items.Count, "nearly every actor was heard of in every frame");
            CheckBodies(client, bodies);
            return elapsed / (frames.Length - WarmUpFrames);
        }

        private static double Median(double[] values) => values.OrderBy(value => value).ElementAt(values.Length / 2);

        private static int Draw(CrowdClient client)
        {
            int drawn = 0;
            foreach (Replica<WalkerState> walker in client.Classes.Walker.Drawn()) drawn += walker.Smooth().Pos.X != 0 ? 1 : 0;
            return drawn;
        }

        private static void CheckBodies(CrowdClient client, Json bodies)
        {
            Want.Equal(client.Classes.Walker.Count, bodies.Items.Count, "the number of walkers");
            foreach (var (state, body) in client.Classes.Walker.OrderBy(walker => walker.Id).Zip(
                bodies.Items, (walker, body) => (walker.State, body)))
            {
                double gap = new Vec(state.Pos.X - body["X"].Number, state.Pos.Y - body["Y"].Number, state.Pos.Z - body["Z"].Number).Length;
                Want.True(gap < 0.01 && Math.Cos(state.Yaw - body["Heading"].Number) > 0.9999
                    && state.Health == body["Health"].Number, "each walker is as its body");
            }
        }
    }
}
