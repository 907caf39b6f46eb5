using System;
using System.Collections.Generic;

namespace Repgraph
{
    /// <summary>The calls that wait until the frames in which they came are drawn.</summary>
    internal sealed class DrawnCalls
    {
        private readonly World world;
        private readonly List<(double Frame, ReceivedCall Call, Replica? Target)> waiting = new();
        private readonly Note note = new();

        public DrawnCalls(World world) => this.world = world;

        /// <summary>Holds a call that is arriving. Its packet may not say its frame, but that never goes back.</summary>
        public void Add(ReceivedCall call, Replica? target) =>
            waiting.Add((Math.Max(world.Smoother.Timeline.Losses.Heard, world.Smoother.Frame), call, target));

        /// <summary>Runs, in order, the calls whose moments have come, or all of them.</summary>
        public void Run(bool all)
        {
            int kept = 0;
            for (int i = 0; i < waiting.Count; i++)
            {
                var (frame, call, target) = waiting[i];
                if (!all && world.Smoother.MomentOf(target) < frame)
                {
                    waiting[kept++] = waiting[i];
                    continue;
                }
                (note.Call, note.Replica) = (call, target);
                call.Definition.DrawnListeners.Emit(note, world.Reporter);
                call.Release();
            }
            waiting.RemoveRange(kept, waiting.Count - kept);
        }

        public void Clear() => waiting.Clear();
    }
}
