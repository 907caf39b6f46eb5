using System.Linq;
using Zoo;

namespace Repgraph.Tests
{
    internal sealed class ZooRelay : Relay<ZooClient>
    {
        /// <summary>A Feed of this attaches a gear to its beast, and one of the next puts the beast on a door.</summary>
        public const long GiveGear = 1L << 31, Board = GiveGear + 1;

        public ZooRelay(string setup = "") : base(setup, Zookeeper.NewClient) { }

        public new Replica<BeastState> Join() => (Replica<BeastState>)base.Join();

        public long Feed(long n) => Client.Commands.Feed.Send(Client.Classes.Beast.Pawn!, new() { N = n });

        public static long[] UpTo(int count) => Enumerable.Range(0, count).Select(i => (long)i).ToArray();
    }
}
