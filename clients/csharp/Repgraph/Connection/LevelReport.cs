using System.Collections.Generic;
using System.Linq;

namespace Repgraph
{
    /// <summary>Tells one connection's server which levels the client has loaded, and takes its refusals.</summary>
    internal sealed class LevelReport
    {
        private readonly World world;
        private readonly Uplink uplink;
        private readonly View view;
        /// <summary>For each loaded level, the number of the message that told of its present load.</summary>
        private readonly Dictionary<string, long> loadMessages = new();
        private long told;

        public LevelReport(World world, Uplink uplink, View view) => (this.world, this.uplink, this.view) = (world, uplink, view);

        /// <summary>Follows a hello.</summary>
        public void TellAll()
        {
            told = view.LastLoad = 0;
            foreach (Level level in world.Levels.Loaded) TellLoaded(level);
        }

        /// <summary>Tells the server that a level has been loaded or unloaded.</summary>
        public void TellLoaded(Level level)
        {
            Tell(level);
            if (level.IsLoaded) loadMessages[level.Name] = told;
            else loadMessages.Remove(level.Name);
            if (level.IsLoaded && level.Name != "") view.LastLoad = told;
        }

        /// <summary>Saying again that a level is loaded has the server tell of its tombstones.</summary>
        public void TellNewCopies()
        {
            if (world.Levels.WithNewCopies.Count > 0) world.Levels.WithNewCopies.ToList().ForEach(Tell);
        }

        private void Tell(Level level)
        {
            told++;
            world.Levels.WithNewCopies.Remove(level);
            uplink.AddMessage(uplink.StartMessage(FromClient.Level).Bool(level.IsLoaded).Bool(level.Copies.Count > 0).Text(level.Name));
        }

        /// <summary>Unloads a level, unless its present load came after the Level messages that the server had heard.</summary>
        public void TakeRefusal(BitReader reader)
        {
            var (name, heard) = (reader.Text(Levels.MaxName), reader.Uvar());
            if (loadMessages.GetValueOrDefault(name) > heard || world.Placements.SetLoaded(name, false) is not { } level) return;
            TellLoaded(level);
            world.Notifier.Add(EventKind.LevelRefused).Level = name;
        }
    }
}
