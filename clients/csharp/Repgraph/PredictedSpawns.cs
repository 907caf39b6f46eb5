using System;
using System.Collections.Generic;
using Repgraph.Binding;

namespace Repgraph
{
    /// <summary>Does what the server does with a predicted spawn in each frame after that of its spawn.</summary>
    public delegate void SpawnStep<TState>(ref TState state, double seconds);

    /// <summary>One of some <see cref="PredictedSpawns{TState}"/>. It stays the same one when the server's actor arrives.</summary>
    public sealed class Spawned<TState> where TState : struct, IStruct
    {
        /// <summary>That of its input.</summary>
        internal readonly long Frame;
        internal bool IsOver;
        private readonly Forecast forecast;
        private readonly Inputs inputs;
        private readonly Cell[] confirmed;

        internal Spawned(long frame, Forecast forecast, Inputs inputs)
        {
            (Frame, this.forecast, this.inputs) = (frame, forecast, inputs);
            confirmed = new Cell[forecast.Newest.Length];
        }

        /// <summary>The server's actor, once that has arrived.</summary>
        public Replica<TState>? Replica { get; internal set; }

        /// <summary>Whether it has been given up, since the server spawned no such actor.</summary>
        public bool IsWithdrawn => IsOver && Replica == null;

        /// <summary>The game's own, for such things as its model.</summary>
        public object? Data { get; set; }

        /// <summary>The state as of the client's last input.</summary>
        public TState State => Binder.Load<TState>(Update().Newest);

        /// <summary>Returns the state to draw.</summary>
        public TState Smooth() => Binder.Load<TState>(Update().Smooth());

        private Forecast Update()
        {
            if (IsOver || forecast.Stepping != null) return forecast;
            double now = inputs.Clock;
            if (Replica is { IsPresent: true })
            {
                Standing standing = inputs.Confirm(Replica, confirmed);
                if (!forecast.IsRunning(now)) forecast.Start(confirmed, standing.Frame, now);
                forecast.Confirm(confirmed, standing);
            }
            if (forecast.IsRunning(now)) forecast.Advance(now);
            return forecast;
        }
    }

    /// <summary>
    /// The actors of one class that a client's inputs have led to, such as its rockets. Each is shown from the moment of its
    /// input, ahead of the server as the player is. The class must embed Go's predict.Origin.
    /// </summary>
    public sealed class PredictedSpawns<TState> where TState : struct, IStruct
    {
        private readonly Predictor player;
        private readonly ClassDefinition owner;
        private readonly SpawnStep<TState> step;
        /// <summary>The place of the frame of a spawn's input.</summary>
        private readonly int origin;
        private readonly List<Spawned<TState>> all = new(), listed = new();

        /// <summary>Predicts the spawns of a class that a player's inputs lead to.</summary>
        public PredictedSpawns(Prediction player, ReplicaClass<TState> replicas, SpawnStep<TState> step)
        {
            (this.player, owner, this.step) = (player.Predictor, replicas.Definition, step);
            origin = owner.Layout.Lookup("Origin.InputFrame")[0].Offset;
            replicas.Entered += Match;
            replicas.World.Notifier.On(EventKind.Disconnect).Add(this, _ => Prune(everything: true));
        }

        /// <summary>
        /// Returns those to draw, oldest first: the ones that await the server, and those of the server's that have the client's
        /// origin. Draw the class's other replicas as usual. The list is good until the next call.
        /// </summary>
        public List<Spawned<TState>> All()
        {
            CatchUp();
            listed.Clear();
            foreach (Spawned<TState> spawn in all) listed.Add(spawn);
            return listed;
        }

        /// <summary>
        /// Shows an actor that the server will spawn for the present input. Call it from the player's step function, or from the
        /// one that makes the input. While a frame is being replayed, it does nothing and returns null.
        /// </summary>
        public Spawned<TState>? Add(TState state)
        {
            var (frame, replayed) = player.InputFrame;
            if (replayed) return null;
            Prune(everything: false);
            Cell[] cells = Binder.Store(state, new Cell[owner.Layout.Size]);
            cells[origin].Bits = frame;
            return Start(cells, frame);
        }

        /// <summary>Adds one that has a state at the end of a frame.</summary>
        private Spawned<TState> Start(Cell[] state, long frame)
        {
            Inputs inputs = player.World.Inputs;
            var forecast = new Forecast(inputs, owner.Layout, "simulated", Step);
            forecast.Start(state, frame, inputs.Clock);
            all.Add(new Spawned<TState>(state[origin].Bits, forecast, inputs));
            return all[^1];
        }

        private void Step(Cell[] cells, long frame, bool replayed)
        {
            TState state = Binder.Load<TState>(cells);
            step(ref state, 1.0 / player.World.Inputs.TickRate);
            Binder.Store(state, cells);
        }

        /// <summary>Gives a replica to the first spawn of its frame that has none, or else to a new one.</summary>
        private void Match(Replica<TState> replica)
        {
            long made = replica.Cells[origin].Bits;
            if (made == 0) return;
            CatchUp();
            var state = new Cell[owner.Layout.Size];
            long frame = player.World.Inputs.Confirm(replica, state).Frame;
            (all.Find(spawn => spawn.Frame == made && spawn.Replica == null) ?? Start(state, frame)).Replica = replica;
        }

        private void CatchUp()
        {
            player.Update(); // its step function may add some
            Prune(everything: false);
        }

        /// <summary>Forgets those whose replicas have left, and withdraws those that should have come.</summary>
        private void Prune(bool everything)
        {
            Timeline timeline = player.World.Smoother.Timeline;
            // This leaves time for a lost packet to be sent again.
            double patience = Math.Ceiling((2 * timeline.Losses.RoundTrip + 100) * timeline.Clock.TickRate / 1000);
            foreach (Spawned<TState> spawn in all)
            {
                spawn.IsOver = everything
                    || (spawn.Replica != null ? !spawn.Replica.IsPresent : timeline.ServerFrame > spawn.Frame + patience);
            }
            all.RemoveAll(spawn => spawn.IsOver);
        }
    }
}
