using System;
using System.Collections.Generic;

namespace Repgraph
{
    /// <summary>Tells a server how far behind the actors of the classes that it rewinds are drawn.</summary>
    internal sealed class LagReport
    {
        private const double Interval = 50;
        private const int MaxMessages = 4, LagsPerMessage = 64, MaxWaiting = 1 << 20;

        private readonly World world;
        private readonly HashSet<ClassDefinition> classes = new();
        /// <summary>IDs, oldest first, and the same as a set.</summary>
        private readonly Queue<long> changed = new();
        private readonly HashSet<long> listed = new();
        private double sentAt;

        public LagReport(World world) => this.world = world;

        /// <summary>Starts to report a class.</summary>
        public void Add(ClassDefinition rewound)
        {
            if (classes.Add(rewound)) rewound.Entered.ForEach(Note);
        }

        /// <summary>Notes that an actor's lag has changed, or is about to be forgotten.</summary>
        public void Note(Replica actor)
        {
            bool isNews = actor.Course is { Lag: { IsNone: false } } && classes.Contains(actor.Class);
            if (isNews && changed.Count < MaxWaiting && listed.Add(actor.Id)) changed.Enqueue(actor.Id);
        }

        /// <summary>Queues a report for the next flush, unless the game's own commands have to wait.</summary>
        public void Send(Uplink uplink)
        {
            if (changed.Count == 0 || !uplink.IsIdle || world.Clock.Now - sentAt < Interval) return;
            sentAt = world.Clock.Now;
            double drawn = world.Smoother.Timeline.Drawn;
            for (int sent = 0; sent < MaxMessages && changed.Count > 0; sent++)
            {
                int count = Math.Min(changed.Count, LagsPerMessage);
                BitWriter message = uplink.StartMessage(FromClient.Lags).Uvar(Whole(drawn)).Uvar(count);
                for (int i = 0; i < count; i++)
                {
                    long id = changed.Dequeue();
                    listed.Remove(id);
                    Lag lag = world.Registry.Find(id) is { Phase: not Phase.Absent, Course: { } course }
                        ? course.Lag.Since(drawn)
                        : default;
                    message.Id(id).Uvar(Whole(lag.From)).Uvar(Whole(lag.To)).Uvar(Whole(lag.Slack));
                }
                uplink.AddMessage(message);
            }
        }

        public static long Whole(double milliseconds) => (long)Math.Round(Math.Max(milliseconds, 0));
    }
}
