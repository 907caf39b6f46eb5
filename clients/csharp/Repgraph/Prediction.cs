using System;
using System.Collections.Generic;
using Repgraph.Binding;

namespace Repgraph
{
    /// <summary>Does what the server does with one frame's input. It may be called many times for a frame.</summary>
    public delegate void PlayerStep<TState, TInput>(ref TState state, InputFrame<TInput> input);

    /// <summary>A prediction of any class.</summary>
    public abstract class Prediction
    {
        internal readonly Predictor Predictor;

        private protected Prediction(Predictor predictor) => Predictor = predictor;

        /// <summary>For each field, the times that the server's value has differed from the one predicted by more than a step.</summary>
        public IReadOnlyDictionary<string, int> Corrections
        {
            get
            {
                Predictor.Update();
                return Predictor.Corrections;
            }
        }
    }

    /// <summary>
    /// Predicts the replica of a class that a client plays: its pawn, or else one that is autonomous. It follows the client from
    /// one such actor to the next, and over later connections. Each member first catches up with the inputs.
    /// </summary>
    public sealed class Prediction<TState, TInput> : Prediction where TState : struct, IStruct where TInput : struct, IStruct
    {
        /// <summary>Predicts a class by stepping it with an input.</summary>
        public Prediction(ReplicaClass<TState> replicas, Input<TInput> input, PlayerStep<TState, TInput> step)
            : base(new Predictor(replicas.World, replicas.Definition, (cells, frame, replayed) =>
            {
                TState state = Binder.Load<TState>(cells);
                step(ref state, input.At(frame, replayed));
                Binder.Store(state, cells);
            }))
        {
        }

        /// <summary>The one that is predicted, if the client plays any.</summary>
        public Replica<TState>? Replica => (Replica<TState>?)Predictor.Update();

        /// <summary>The state after the client's last input, for the game's logic. It is zero while the client plays no actor.</summary>
        public TState State => Binder.Load<TState>(Predictor.Update() == null ? Array.Empty<Cell>() : Predictor.Forecast.Newest);

        /// <summary>
        /// Returns the state to draw. It moves evenly from frame to frame, and eases corrections out unless they are teleports.
        /// A rider's is in the world's terms.
        /// </summary>
        public TState Smooth() => Binder.Load<TState>(Predictor.Smooth());
    }
}
