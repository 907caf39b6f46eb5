using System;

namespace Repgraph
{
    internal struct Sample
    {
        public double Frame;
        public Cell[] State;
        /// <summary>In whose terms the state is.</summary>
        public Ride? Ride;
    }

    /// <summary>An object's interpolation buffer: the states that it was sent, from the one that is being drawn on.</summary>
    internal sealed class Track
    {
        public readonly Ring<Sample> Samples = new();
        /// <summary>It is drawn from the first of these frames until the second.</summary>
        public double Came, Leaves = double.PositiveInfinity;
        /// <summary>The ID that it had as it left, or 0. A placed object may have another by now.</summary>
        public long LeftAs;

        public Track(double came) => Came = came;

        /// <summary>Copies the state last received, and returns whether that moved anything.</summary>
        public bool Add(Replica replica, Course course)
        {
            Layout layout = replica.Class.Layout;
            double moment = course.Moment;
            while (Samples.Count > 1 && (Samples[1].Frame <= moment || Samples.Count > Course.MaxLegs)) Samples.RemoveFirst();
            ref Sample sample = ref Samples.Add();
            sample.Frame = course.End;
            sample.Ride = replica.Ride;
            layout.Copy(replica.Mirror.Received, sample.State ??= new Cell[layout.Size]);
            ref Sample before = ref Samples[Math.Max(Samples.Count - 2, 0)];
            if (replica.Ride != null) course.Handover ??= new Handover();
            if (replica.Parent == null) course.NotePosition(layout.Transform.AxesOf(sample.State), sample.Frame - before.Frame);
            foreach (Field field in layout.Blended)
            {
                if (!field.Equal(before.State, sample.State)) return true;
            }
            return false;
        }

        /// <summary>Returns the sample in force at a moment, and the one that the next record brought, or else the same again.</summary>
        public (Sample From, Sample To) Around(double moment, double next)
        {
            int from = 0;
            for (int i = 0; i < Samples.Count; i++)
            {
                if (Samples[i].Frame <= moment) from = i;
                else if (Samples[i].Frame == next) return (Samples[from], Samples[i]);
            }
            return (Samples[from], Samples[from]);
        }
    }
}
