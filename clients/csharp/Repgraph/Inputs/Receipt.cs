using System;
using System.Linq;

namespace Repgraph
{
    /// <summary>When to send inputs. Its numbers are in frames, ahead of the one that is arriving.</summary>
    internal struct Steering
    {
        /// <summary>An input that is less far ahead usually comes too late.</summary>
        public double Trip;
        /// <summary>How far ahead to make them.</summary>
        public double Lead;
        /// <summary>Packets are being lost, so send more than one a frame.</summary>
        public bool Repeat;
    }

    /// <summary>What a predicted actor's state is in a frame.</summary>
    internal sealed class Confirmation
    {
        public long Id, Frame;
        /// <summary>For how many frames it has not changed, so a record that old still holds.</summary>
        public long Still;
        /// <summary>Its floats before they were quantized. One that is not told is NaN.</summary>
        public readonly double[] Floats = new double[FloatPlace.MaxCount];

        /// <summary>Whether an actor's last record had the state that was confirmed.</summary>
        public bool HoldsFor(Replica actor) => Id == actor.Id && actor.StateFrame <= Frame && Frame - actor.StateFrame <= Still;

        public void CopyTo(Confirmation other)
        {
            (other.Id, other.Frame, other.Still) = (Id, Frame, Still);
            Floats.CopyTo(other.Floats, 0);
        }
    }

    /// <summary>The server's answer to a client's inputs. Its frame counts from the start of the connection. It is reused.</summary>
    internal sealed class Receipt
    {
        /// <summary>A fraction of a frame travels in so many.</summary>
        public const double FrameParts = 16;
        /// <summary>How many actors a client can have confirmed.</summary>
        public const int MaxPredicted = 4;

        public long Frame;
        public Steering Steering;
        /// <summary>The first Count are this receipt's.</summary>
        public readonly Confirmation[] Confirmations = Enumerable.Range(0, MaxPredicted).Select(_ => new Confirmation()).ToArray();
        public int Count;

        public void Read(BitReader reader)
        {
            Frame = reader.Uvar();
            Steering = new Steering { Trip = reader.Uvar() / FrameParts, Lead = reader.Uvar() / FrameParts, Repeat = reader.Bool() };
            Count = reader.Count(MaxPredicted);
            foreach (Confirmation one in Confirmations.AsSpan(0, Count))
            {
                (one.Id, one.Frame, one.Still) = (reader.Id(), Frame, reader.Uvar());
                int told = reader.Count(FloatPlace.MaxCount);
                for (int i = 0; i < one.Floats.Length; i++) one.Floats[i] = i < told ? ReadFloat(reader) : double.NaN;
            }
        }

        private static double ReadFloat(BitReader reader) => reader.Bits(2) switch
        {
            0 => double.NaN,
            1 => 0,
            2 => FloatType.ReadNumber(reader, 32),
            _ => FloatType.ReadNumber(reader, 64),
        };
    }
}
