using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;

namespace Repgraph
{
    /// <summary>A level that the client has loaded, or has placed replicas in.</summary>
    internal sealed class Level
    {
        public readonly string Name;
        public readonly List<Placement> Copies = new();
        public bool IsLoaded;

        public Level(string name) => (Name, IsLoaded) = (name, name == "");
    }

    /// <summary>The levels that are loaded or have copies. The empty name stands for no level, and is always loaded.</summary>
    internal sealed class Levels
    {
        public const int MaxName = 1024;
        private const int MaxLoaded = 4096;

        /// <summary>The loaded levels with copies that the server has not been told of.</summary>
        public readonly HashSet<Level> WithNewCopies = new();

        private readonly Dictionary<string, Level> byName = new();
        private int loadedCount;

        public IEnumerable<Level> Loaded => byName.Values.Where(level => level.IsLoaded);

        public static void CheckName(string name, string of)
        {
            if (Encoding.UTF8.GetByteCount(name) is 0 or > MaxName)
            {
                throw new ArgumentException($"the name of {of} has 1 to {MaxName} bytes");
            }
        }

        /// <summary>Returns a level, which it adds if it is new.</summary>
        public Level Named(string name) => byName.TryGetValue(name, out Level? level) ? level : byName[name] = new Level(name);

        /// <summary>Returns the level, unless it was loaded already.</summary>
        public Level? Load(string name)
        {
            CheckName(name, "a level");
            if (byName.GetValueOrDefault(name)?.IsLoaded == true) return null;
            if (loadedCount == MaxLoaded) throw new InvalidOperationException($"a client can have {MaxLoaded} levels loaded");
            Level level = Named(name);
            level.IsLoaded = true;
            loadedCount++;
            return level;
        }

        /// <summary>Returns the level, if it was loaded.</summary>
        public Level? Unload(string name)
        {
            if (name == "" || byName.GetValueOrDefault(name) is not { IsLoaded: true } level) return null;
            level.IsLoaded = false;
            loadedCount--;
            WithNewCopies.Remove(level);
            if (level.Copies.Count == 0) byName.Remove(name);
            return level;
        }

        /// <summary>Forgets a level, which must be unloaded if it can be, and returns its copies.</summary>
        public List<Placement> Remove(string name)
        {
            if (!byName.Remove(name, out Level? level)) return new();
            WithNewCopies.Remove(level);
            return level.Copies;
        }
    }
}
