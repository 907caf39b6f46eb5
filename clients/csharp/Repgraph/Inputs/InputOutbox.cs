using System;
using System.Collections.Generic;

namespace Repgraph
{
    /// <summary>Keeps a session's recent inputs, and repeats each in every batch for as long as it might still come in time.</summary>
    internal sealed class InputOutbox
    {
        /// <summary>The least milliseconds between two batches, unless there is a new input.</summary>
        private const double RepeatInterval = 12;
        /// <summary>About the most bytes of a batch. Commands have the rest of the packet.</summary>
        private const int BatchRoom = Packet.MaxPayload / 2;

        public readonly InputClock Clock = new();
        public readonly Dictionary<CallDefinition, InputLog> Logs = new();

        /// <summary>The actors that the server is asked to confirm, oldest first, each with its last confirmation.</summary>
        private readonly List<(Replica Actor, Confirmation Last, FloatPlace?[] Floats)> predicted = new();
        private double sentAt = double.NegativeInfinity;
        private int serial;

        /// <summary>
        /// Asks for an actor to be confirmed. If its present state has been, it gives that state its exact floats and returns
        /// the frame. Otherwise it returns 0.
        /// </summary>
        public long Confirm(Replica actor, Cell[] state)
        {
            foreach (var (known, last, floats) in predicted)
            {
                if (known != actor) continue;
                if (!last.HoldsFor(actor)) return 0;
                for (int i = 0; i < floats.Length; i++)
                {
                    if (!double.IsNaN(last.Floats[i])) floats[i]?.Set(state, last.Floats[i]);
                }
                return last.Frame;
            }
            if (predicted.Count == Receipt.MaxPredicted) predicted.RemoveAt(0);
            predicted.Add((actor, new Confirmation(), FloatPlace.Of(actor.Class)));
            return 0;
        }

        /// <summary>Takes a receipt that is newer than the last, with those of its confirmations whose records have come.</summary>
        public void Take(Receipt receipt)
        {
            if (receipt.Frame <= Clock.SteeredIn) return;
            (Clock.Steering, Clock.SteeredIn) = (receipt.Steering, receipt.Frame);
            foreach (Confirmation confirmation in receipt.Confirmations.AsSpan(0, receipt.Count))
            {
                foreach (var (actor, last, _) in predicted)
                {
                    if (confirmation.HoldsFor(actor)) confirmation.CopyTo(last);
                }
            }
        }

        /// <summary>Adds a batch to a payload, if one is due.</summary>
        public void Write(BitWriter writer, double now)
        {
            bool due = Clock.Steering.Repeat && now - sentAt >= RepeatInterval;
            foreach (InputLog log in Logs.Values) due |= log.HasUnsent;
            int runs = 0;
            foreach (InputLog log in Logs.Values) runs += due && log.ChooseRun(Clock, BatchRoom / Logs.Count) ? 1 : 0;
            if (runs == 0) return;
            sentAt = now;
            predicted.RemoveAll(one => !one.Actor.IsPlayed);
            writer.Uvar(0).Bits(++serial, 8).Uvar((long)(Math.Max(Clock.Arriving, 0) * Receipt.FrameParts)).Uvar(predicted.Count);
            foreach (var (actor, _, _) in predicted) writer.Id(actor.Id);
            writer.Uvar(runs);
            foreach (InputLog log in Logs.Values) log.WriteRun(writer);
        }
    }
}
