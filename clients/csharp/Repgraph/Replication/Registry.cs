using System.Collections.Generic;
using System.Linq;

namespace Repgraph
{
    /// <summary>Finds a client's replicas by ID, and knows which is its pawn.</summary>
    internal sealed class Registry
    {
        public readonly Dictionary<long, Replica> ById = new();

        /// <summary>The actor that the client possesses, which may have yet to enter, and the frame of the open that said so.</summary>
        private Replica? possessed;
        private long possessedFrame;

        public Replica? Pawn => possessed?.Phase == Phase.Entered ? possessed : null;

        public Replica? Find(long id) => ById.TryGetValue(id, out Replica? replica) ? replica : null;

        public Replica? Present(long id) => Find(id) is { IsPresent: true } replica ? replica : null;

        /// <summary>Returns the actors that have entered or are deferred, by ID.</summary>
        public List<Replica> Actors() =>
            ById.Values.Where(one => one.Parent == null && one.Phase != Phase.Absent).OrderBy(one => one.Id).ToList();

        public bool Possesses(Replica actor) => possessed == actor;

        /// <summary>Takes what an open says. The new pawn's and the old one's may arrive in either order.</summary>
        public void Possess(Replica actor, long frame)
        {
            if (frame >= possessedFrame) (possessed, possessedFrame) = (actor, frame);
        }

        public void Unpossess(Replica actor)
        {
            if (possessed == actor) possessed = null;
        }

        public static void AddEntered(Replica replica)
        {
            replica.EnteredIndex = replica.Class.Entered.Count;
            replica.Class.Entered.Add(replica);
        }

        public static void RemoveEntered(Replica replica)
        {
            List<Replica> entered = replica.Class.Entered;
            entered[^1].EnteredIndex = replica.EnteredIndex;
            entered[replica.EnteredIndex] = entered[^1];
            entered.RemoveAt(entered.Count - 1);
        }

        public void Clear()
        {
            ById.Clear();
            possessedFrame = 0;
        }
    }
}
