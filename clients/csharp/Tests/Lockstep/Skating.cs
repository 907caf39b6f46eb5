using System;
using System.Collections.Generic;
using System.Linq;
using Rink;

namespace Repgraph.Tests
{
    /// <summary>Plays the rink of checks/tsinterop, over 100 ms each way with 5% loss and 20 ms of jitter.</summary>
    internal sealed class Skating : Relay<Client>
    {
        public readonly Input<PushArgs> Pushes;
        public readonly Prediction<SkaterState, PushArgs> Me;
        public readonly PredictedSpawns<PuckState> Shots;
        public readonly List<Spawned<PuckState>> Added = new();

        public Skating(string description = RinkClient.Description) : base("\"rink\": true", options => new Client(description, options))
        {
            Pushes = new(Client, "Push");
            Me = new(new ReplicaClass<SkaterState>(Client, "Skater"), Pushes, Skate);
            Shots = new(Me, new ReplicaClass<PuckState>(Client, "Puck"),
                (ref PuckState puck, double seconds) => puck.Pos.X += puck.Speed * seconds);
            Pushes.Sample(() => default);
            Draw(3000);
        }

        /// <summary>Repeats the server's skate.</summary>
        private void Skate(ref SkaterState s, InputFrame<PushArgs> input)
        {
            s.Yaw += 3 * input.Value.Turn * input.Seconds;
            double sin = Math.Sin(s.Yaw), cos = Math.Cos(s.Yaw);
            s.Lean = new() { Z = (float)sin, W = (float)cos };
            s.Velocity.X = 0.98 * (s.Velocity.X + 6 * cos * input.Value.Thrust * input.Seconds);
            s.Velocity.Y = 0.98 * (s.Velocity.Y + 6 * sin * input.Value.Thrust * input.Seconds);
            s.Pos.X += s.Velocity.X * input.Seconds;
            s.Pos.Y += s.Velocity.Y * input.Seconds;
            if (input.Value.Thrust != 0) s.Heat = s.Heat.With(1, s.Heat[1] + (float)(input.Value.Thrust / 7));
            if (!input.Value.Shoot || s.Pucks == 0) return;
            s.Pucks--;
            if (Shots.Add(new() { Pos = s.Pos, Speed = 12 }) is { } added) Added.Add(added);
        }

        /// <summary>Runs for some milliseconds, and returns where the pawn was drawn in each frame.</summary>
        public List<Vec> Draw(double time)
        {
            var path = new List<Vec>();
            Run(time, 60, () => path.Add(new Vec(Me.Smooth().Pos.X, Me.Smooth().Pos.Y, 0)));
            return path;
        }

        /// <summary>Makes every input differ from the last, so that none can stand in for another.</summary>
        public void Mash()
        {
            int n = 0;
            Pushes.Sample(() => new() { Thrust = Math.Sin(1.7 * ++n), Turn = Math.Cos(2.3 * n) });
        }

        public void Shoot()
        {
            int n = 0;
            Pushes.Sample(() => new() { Shoot = n++ == 0 });
        }

        /// <summary>Runs, and checks that the server confirms each frame as it was first predicted.</summary>
        public void WantForesight(double time)
        {
            var (foreseen, confirmed, before) = (new Dictionary<long, double>(), new HashSet<long>(), Me.Corrections.ToArray());
            Run(time, 60, () =>
            {
                foreseen.TryAdd((long)Client.InputClock, Me.State.Pos.X);
                var (state, frame) = Me.Replica!.Confirmed();
                if (foreseen.TryGetValue(frame, out double x) && Math.Abs(x - state.Pos.X) < 1e-6) confirmed.Add(frame);
            });
            Want.True(confirmed.Count > 0.7 * foreseen.Count
                && foreseen.Count > time / 40, $"most frames were foreseen, and not {confirmed.Count} of {foreseen.Count}");
            Want.Items(Me.Corrections, before);
            Want.Items(Bench.Logged);
        }
    }
}
