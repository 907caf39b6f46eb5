using System;
using Repgraph.Binding;

namespace Repgraph
{
    /// <summary>What a player does in each of the server's frames.</summary>
    public sealed class Input<TValue> where TValue : struct, IStruct
    {
        private readonly Inputs inputs;
        private readonly CallDefinition definition;

        /// <summary>Is for generated code.</summary>
        public Input(Client client, string name) =>
            (inputs, definition) = (client.World.Inputs, client.CallOf<TValue>(name, CallKind.Input));

        /// <summary>
        /// Sets the function that makes the input, or with null removes it. Update calls it once for each of the server's frames,
        /// however fast the game draws, so a key press that is shorter than one has to be kept until it is next called.
        /// </summary>
        public void Sample(Func<TValue>? make) =>
            inputs.SetSampler(definition, make == null ? null : () => Binder.Store(make(), definition.Scratch));

        /// <summary>Returns the input for one of the server's recent frames, as the server will read it.</summary>
        public InputFrame<TValue> At(long frame) => At(frame, replayed: false);

        internal InputFrame<TValue> At(long frame, bool replayed)
        {
            var (value, missing) = inputs.At(definition, frame);
            return new InputFrame<TValue>(Binder.Load<TValue>(value), frame, 1.0 / inputs.TickRate, missing, replayed);
        }
    }

    /// <summary>The client's input for one of the server's frames.</summary>
    public readonly struct InputFrame<TValue>
    {
        internal InputFrame(TValue value, long frame, double seconds, bool missing, bool replayed) =>
            (Value, Frame, Seconds, IsMissing, IsReplayed) = (value, frame, seconds, missing, replayed);

        /// <summary>The input, quantized by its tags.</summary>
        public TValue Value { get; }

        /// <summary>The server's frame.</summary>
        public long Frame { get; }

        /// <summary>The length of the frame.</summary>
        public double Seconds { get; }

        /// <summary>The client made none. The value is then the last that it did make, for a quarter of a second, and then zero.</summary>
        public bool IsMissing { get; }

        /// <summary>A prediction has stepped through this frame before, so its sounds and effects have been played.</summary>
        public bool IsReplayed { get; }
    }
}
