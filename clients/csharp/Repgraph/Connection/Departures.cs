using System.Collections.Generic;
using System.Threading.Tasks;

namespace Repgraph
{
    /// <summary>
    /// What outlasts a client's connections: those that wait for their last commands to arrive, and the links that are closing.
    /// </summary>
    internal sealed class Departures
    {
        private const double LingerTime = 2000;

        private readonly List<(Session Session, double Deadline)> lingering = new();
        private readonly List<Task> closing = new();

        public bool Any => lingering.Count > 0 || closing.Exists(task => !task.IsCompleted);

        public void Close(ILink link, Reason reason) => closing.Add(link.CloseAsync(reason));

        public void Linger(Session session, double now)
        {
            lingering.Add((session, now + LingerTime));
            Step(now);
        }

        /// <summary>Closes each link whose commands have arrived, or whose time is up.</summary>
        public void Step(double now)
        {
            for (int i = lingering.Count - 1; i >= 0; i--)
            {
                var (session, deadline) = lingering[i];
                if (now < deadline && session.Linger()) continue;
                session.Uplink.Close(session.Ending!);
                lingering.RemoveAt(i);
            }
            closing.RemoveAll(task => task.IsCompleted);
        }
    }
}
