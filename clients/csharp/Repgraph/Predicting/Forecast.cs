using System;
using System.Collections.Generic;

namespace Repgraph
{
    /// <summary>One actor's state in each frame, from the last that the server has confirmed up to the client's input clock.</summary>
    internal sealed class Forecast
    {
        public readonly Easing Easing;
        /// <summary>The fields that the last confirmation found wrong by more than their quantization.</summary>
        public readonly List<Field> Wrong = new();
        /// <summary>The last state of the server's that it has taken.</summary>
        public Standing Taken;

        private readonly Inputs inputs;
        private readonly Layout layout;
        /// <summary>Takes a state, its new frame, and whether that is replayed.</summary>
        private readonly Action<Cell[], long, bool> step;
        /// <summary>The fields that the owner is sent: at first, and as they change.</summary>
        private readonly Field[] opened, updated;
        private readonly Ring<Cell[]> states = new();
        private readonly Cell[] drawn, before;
        /// <summary>The frame of the first state.</summary>
        private long first;
        /// <summary>Of the way from the last state but one to the last, at which it is drawn.</summary>
        private double share;

        public Forecast(Inputs inputs, Layout layout, string role, Action<Cell[], long, bool> step)
        {
            (this.inputs, this.layout, this.step) = (inputs, layout, step);
            Easing = new Easing(layout);
            opened = Array.FindAll(layout.Fields, field => field.Admits(role, "owner", "group", "initial"));
            updated = Array.FindAll(layout.Fields, field => field.Admits(role, "owner", "group"));
            (drawn, before) = (new Cell[layout.Size], new Cell[layout.Size]);
        }

        /// <summary>Set while the step function runs.</summary>
        public (long Frame, bool IsReplayed)? Stepping { get; private set; }

        public Cell[] Newest => states.Last;

        /// <summary>The input clock, as far as it has come.</summary>
        public double Now => Last + share;

        private long Last => first + states.Count - 1;

        /// <summary>The most frames that it covers.</summary>
        private int Span => Inputs.Memory * inputs.TickRate;

        /// <summary>It is not until it has started, or once the input clock has left it too far behind.</summary>
        public bool IsRunning(double now) => states.Count > 0 && now != 0 && now <= Last + Span;

        /// <summary>Gives it the state at the end of a frame.</summary>
        public void Start(Cell[] state, long frame, double now)
        {
            states.Clear();
            Push(state);
            (first, share, Taken) = (Math.Max(frame, (long)now - Span), now % 1, default);
            Easing.Clear();
        }

        private void Push(Cell[] state) => layout.Copy(state, states.Add() ??= new Cell[layout.Size]);

        /// <summary>Steps until it has the state of a frame.</summary>
        private void Extend(long to, bool replayed)
        {
            try
            {
                while (Last < to)
                {
                    Push(Newest);
                    Stepping = (Last, replayed);
                    step(Newest, Last, replayed);
                }
            }
            finally
            {
                Stepping = null;
            }
        }

        private void ForgetBefore(long frame)
        {
            for (; first < frame; first++) states.RemoveFirst();
        }

        /// <summary>Brings it up to the input clock.</summary>
        public void Advance(double now)
        {
            if (now < Last) return;
            Easing.Decay((now - Now) / inputs.TickRate);
            share = now % 1;
            Extend((long)now, replayed: false);
            ForgetBefore((long)now - Span);
        }

        /// <summary>
        /// Takes the server's state, and steps the later frames again if it differs at all. It returns false if it has had that state.
        /// </summary>
        public bool Confirm(Cell[] state, Standing standing)
        {
            if (standing.Frame <= Taken.Frame || standing.Frame < first || standing.Frame > Last + Span) return false;
            Extend(standing.Frame, replayed: false);
            long last = Last;
            Between(before);
            ForgetBefore(standing.Frame);
            if (Correct(states[0], state, standing.IsExact))
            {
                states.Clear(kept: 1);
                Extend(last, replayed: true);
                Easing.Add(before, Between(drawn));
            }
            if (standing.Teleported != Taken.Teleported) Easing.Clear();
            Taken = standing;
            return true;
        }

        /// <summary>
        /// Returns whether it changed the prediction. It keeps the floats that are as near to the server's as their quantization can
        /// tell.
        /// </summary>
        private bool Correct(Cell[] predicted, Cell[] state, bool isExact)
        {
            Wrong.Clear();
            bool changed = false;
            foreach (Field field in Taken.Frame == 0 ? opened : updated)
            {
                if (field.Equal(predicted, state)) continue;
                if (!field.Type.Near(field.In(predicted), field.In(state))) Wrong.Add(field);
                else if (!isExact || !field.Type.Description.IsFixed) continue;
                field.In(state).CopyTo(field.In(predicted));
                changed = true;
            }
            return changed;
        }

        /// <summary>Sets a state to the one that is drawn, before any easing.</summary>
        private Cell[] Between(Cell[] state)
        {
            layout.Blend(state, Newest, states[Math.Max(states.Count - 2, 0)], 1 - share);
            return state;
        }

        /// <summary>Returns the state to draw, which is good until the next call.</summary>
        public Cell[] Smooth()
        {
            Easing.Apply(Between(drawn));
            return drawn;
        }
    }
}
