using System.Collections.Generic;
using System.Linq;

namespace Repgraph
{
    /// <summary>
    /// The actors that came on the channels of an earlier gateway. Each stands as it was until the new gateway opens it, or has
    /// sent a whole view without it.
    /// </summary>
    internal sealed class Orphans
    {
        private readonly World world;
        private readonly HashSet<Replica> actors = new();

        public Orphans(World world) => this.world = world;

        /// <summary>Takes every actor off its channel, and forgets all else that only the last gateway knew.</summary>
        public void AddAll()
        {
            foreach (Channel channel in world.Channels.InUse)
            {
                world.Arrivals.DropCalls(channel);
                if (channel.Actor == null) continue;
                channel.Actor.Channel = 0;
                actors.Add(channel.Actor);
            }
            world.Channels.Clear();
            world.Glossary.Clear();
            world.Smoother.Rejoin();
        }

        public bool Contains(Replica actor) => actors.Contains(actor);

        public bool Remove(Replica actor) => actors.Count > 0 && actors.Remove(actor);

        /// <summary>Returns whether there were any.</summary>
        public bool CloseAll()
        {
            if (actors.Count == 0) return false;
            foreach (Replica actor in actors.OrderBy(actor => actor.Id).ToList()) world.Close(actor, LeaveReason.Relevancy);
            return true;
        }

        /// <summary>Closes a placed one whose name a record gives to a later actor, so that the game's replica can serve that.</summary>
        public void CloseIfSucceeded(Record record)
        {
            if (actors.Count == 0 || record is not { Kind: RecordKind.Open, Key: { } key }) return;
            if (world.Placements.Find(key)?.Replica is not { } actor || !Contains(actor) || actor.Id == record.Id) return;
            world.Close(actor, LeaveReason.Destroyed);
            world.Dispatch();
        }
    }
}
