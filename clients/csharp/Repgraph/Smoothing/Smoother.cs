using System.Collections.Generic;
using System.Linq;

namespace Repgraph
{
    /// <summary>Keeps the recent past of the classes that the game smooths, and knows what is there at the drawn moment.</summary>
    internal sealed class Smoother
    {
        /// <summary>That of the record that is being applied, or was last.</summary>
        public double Frame;

        private readonly World world;
        /// <summary>Those that have left, and are still drawn.</summary>
        private readonly Dictionary<long, Replica> departed = new();
        private readonly List<Replica> spent = new();

        public Smoother(World world, double fixedDelay)
        {
            (this.world, Timeline, Lags) = (world, new Timeline(fixedDelay), new LagReport(world));
            foreach (ClassDefinition owner in world.Catalog.Classes) owner.IsSmoothed = fixedDelay > 0 && owner.Layout.Blended.Length > 0;
        }

        /// <summary>These two are the present connection's.</summary>
        public Timeline Timeline { get; private set; }
        public LagReport Lags { get; private set; }

        /// <summary>Starts to keep tracks for a class, unless it does already.</summary>
        public void Smooth(ClassDefinition owner)
        {
            if (owner.IsSmoothed || owner.Number < 0) return;
            owner.IsSmoothed = true;
            foreach (Replica replica in owner.Entered)
            {
                Replica actor = replica.Actor;
                actor.Course ??= new Course(Timeline, actor.Channel != 0 ? world.Channels.FrameOf(actor.Channel) : Frame);
                replica.Track = new Track(double.NegativeInfinity);
                replica.Track.Add(replica, actor.Course);
            }
        }

        /// <summary>
        /// Comes before an open is applied. However an actor that has been away got to where it is, it was not seen to move.
        /// </summary>
        public void NoteOpen(Replica actor)
        {
            if (actor.Phase == Phase.Absent)
            {
                Lags.Note(actor);
                actor.Course = null;
            }
            else if (actor.IsKept && actor.Course != null)
            {
                actor.Course.Restart(Frame);
                foreach (Replica replica in actor.SortedParts().Prepend(actor)) replica.Track?.Samples.Clear();
            }
        }

        /// <summary>Notes that a patch has just been applied to an object.</summary>
        public void Sample(Replica replica)
        {
            if (replica.IsUnknown) return;
            Course course = replica.Actor.Course ??= new Course(Timeline, Frame);
            course.ExtendTo(Frame);
            if (!replica.Class.IsSmoothed) return;
            // A placed object keeps its replica between stays.
            if (replica.Track == null || departed.Remove(replica.Track.LeftAs)) replica.Track = new Track(Frame);
            if (!replica.Track.Add(replica, course)) return;
            course.NoteMove();
            if (Timeline.FixedDelay == 0 && Timeline.Started && course.AdaptLag()) Lags.Note(replica.Actor);
        }

        /// <summary>Is for an actor whose last sample is in the terms of another carrier than before.</summary>
        public static void NoteRide(Replica actor)
        {
            if (actor.Course is not { } course || actor.Track is not { Samples: { Count: > 0 } } track) return;
            track.Samples.Last.Ride = actor.Ride;
            course.ForgetVelocity();
            course.Handover ??= new Handover();
        }

        /// <summary>Is for an object that is about to leave. It is drawn until the frame of that record is.</summary>
        public void Depart(Replica replica, LeaveReason reason)
        {
            if (replica.Phase == Phase.Absent) return;
            if (replica.Track != null && replica.Phase == Phase.Entered && reason != LeaveReason.Disconnected)
            {
                if (departed.TryGetValue(replica.Id, out Replica? earlier) && earlier != replica) DropTrack(earlier);
                departed.Remove(replica.Track.LeftAs);
                (replica.Track.Leaves, replica.Track.LeftAs) = (Frame, replica.Id);
                departed[replica.Id] = replica;
            }
            else
            {
                DropTrack(replica);
            }
        }

        private void DropTrack(Replica replica)
        {
            departed.Remove(replica.Track?.LeftAs ?? 0);
            replica.Track = null;
            Lags.Note(replica);
        }

        /// <summary>Returns the frame at which an object is drawn, or the world as a whole.</summary>
        public double MomentOf(Replica? replica) => replica?.Actor.Course?.Moment ?? Timeline.FrameAt(Timeline.Drawn);

        /// <summary>Lists the objects of a class that are there at their drawn moments, some of which have left since.</summary>
        public List<Replica> ListDrawn(ClassDefinition owner, List<Replica> drawn)
        {
            Smooth(owner);
            drawn.Clear();
            foreach (Replica replica in owner.Entered)
            {
                if (IsDrawn(replica)) drawn.Add(replica);
            }
            foreach (Replica replica in departed.Values)
            {
                if (replica.Class != owner || !IsDrawn(replica)) continue;
                if (world.Registry.Find(replica.Id) is not { Phase: Phase.Entered } successor || !IsDrawn(successor)) drawn.Add(replica);
            }
            return drawn;
        }

        private bool IsDrawn(Replica replica)
        {
            double moment = MomentOf(replica);
            return replica.Track is { } track ? track.Came <= moment && moment < track.Leaves : replica.Phase == Phase.Entered;
        }

        /// <summary>Lets go of the objects whose leaves have been drawn.</summary>
        public void ForgetDeparted()
        {
            foreach (Replica replica in departed.Values)
            {
                if (MomentOf(replica) >= replica.Track!.Leaves) spent.Add(replica);
            }
            foreach (Replica replica in spent) DropTrack(replica);
            spent.Clear();
        }

        /// <summary>Is for a new gateway, which numbers its packets afresh and has heard of no lag.</summary>
        public void Rejoin()
        {
            Timeline.Losses.Restart();
            Lags = new LagReport(world);
        }

        /// <summary>Is for a connection that has ended.</summary>
        public void Clear()
        {
            departed.Values.ToList().ForEach(DropTrack);
            (Frame, Timeline, Lags) = (0, new Timeline(Timeline.FixedDelay), new LagReport(world));
        }
    }
}
