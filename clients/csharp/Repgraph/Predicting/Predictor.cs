using System;
using System.Collections.Generic;

namespace Repgraph
{
    /// <summary>Predicts the replica of a class that a client plays, and follows the client from one such actor to the next.</summary>
    internal sealed class Predictor
    {
        public readonly World World;
        public readonly Forecast Forecast;
        public readonly Dictionary<string, int> Corrections = new();

        private readonly ClassDefinition owner;
        private readonly Cell[] confirmed;
        private Replica? played;
        /// <summary>The forecast starts from the server's own floats, so a difference is real.</summary>
        private bool isExact;

        // These draw the actor with no jump as it gets on or off. The forecast cannot, as its states are then in different terms.
        private readonly Easing boarding;
        private readonly Cell[] lastDrawn;
        private double? lastDrawnAt;
        private long carrier;
        private bool hasBoarded;

        public Predictor(World world, ClassDefinition owner, Action<Cell[], long, bool> step)
        {
            (World, this.owner) = (world, owner);
            Forecast = new Forecast(world.Inputs, owner.Layout, "autonomous", step);
            boarding = new Easing(owner.Layout);
            (confirmed, lastDrawn) = (new Cell[owner.Layout.Size], new Cell[owner.Layout.Size]);
        }

        /// <summary>The frame whose input the game is making or acting on.</summary>
        public (long Frame, bool IsReplayed) InputFrame => Forecast.Stepping ?? ((long)World.Inputs.Clock + 1, false);

        /// <summary>Catches up with the inputs and the server, and returns the replica that is played, if any.</summary>
        public Replica? Update()
        {
            if (Forecast.Stepping != null) return played; // the step function is asking
            Replica? before = played;
            played = FindPlayed();
            if (played == null) return null;
            double now = World.Inputs.Clock;
            Standing standing = World.Inputs.Confirm(played, confirmed);
            if (played != before || standing.Teleported != Forecast.Taken.Teleported)
            {
                lastDrawnAt = null;
                boarding.Clear();
            }
            bool boards = played.CarrierId != carrier;
            if (boards) (carrier, hasBoarded, isExact) = (played.CarrierId, true, false);
            if (played != before || !Forecast.IsRunning(now))
            {
                // If its last record is old, the actor has been at rest.
                Forecast.Start(confirmed, Math.Max(standing.Frame, World.Smoother.Timeline.ServerFrame), now);
                (Forecast.Taken, isExact) = (standing, false);
            }
            if (Forecast.Confirm(confirmed, standing)) CountCorrections(standing);
            if (boards) Forecast.Easing.Clear();
            Forecast.Advance(now);
            return played;
        }

        private void CountCorrections(Standing standing)
        {
            foreach (Field field in Forecast.Wrong)
            {
                if (isExact) Corrections[field.Name] = Corrections.GetValueOrDefault(field.Name) + 1;
            }
            isExact = standing.IsExact || (isExact && Forecast.Wrong.Count == 0);
        }

        private Replica? FindPlayed()
        {
            if (World.Registry.Pawn is { IsPlayed: true } pawn && pawn.Class == owner) return pawn;
            return played?.IsPlayed == true ? played : owner.Entered.Find(replica => replica.IsPlayed);
        }

        /// <summary>Returns the state to draw, in the world's terms.</summary>
        public Cell[] Smooth()
        {
            if (Update() is not { } actor) return owner.Layout.Zero;
            Cell[] state = Forecast.Smooth();
            Picture.ToWorld(actor, state);
            double now = Forecast.Now / World.Inputs.TickRate;
            if (lastDrawnAt != null && hasBoarded) boarding.Add(lastDrawn, state);
            boarding.Decay(Math.Max(now - (lastDrawnAt ?? now), 0));
            (hasBoarded, lastDrawnAt) = (false, now);
            state.CopyTo(lastDrawn, 0);
            boarding.Apply(state);
            return state;
        }
    }
}
