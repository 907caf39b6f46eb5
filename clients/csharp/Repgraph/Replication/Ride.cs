namespace Repgraph
{
    /// <summary>
    /// One actor's stay on one carrier. Each actor's state arrives by itself, so a client may have a rider without its carrier,
    /// or two actors that each ride on the other. A ride always has some basis to offer meanwhile.
    /// </summary>
    internal sealed class Ride
    {
        public const int MaxCarriers = 32;

        public readonly long Id;
        /// <summary>The basis that leaves the rider where it was just before it got on.</summary>
        public readonly Transform Boarded;

        private readonly Registry registry;
        private Replica? carrier;

        public Ride(long id, Transform boarded, Registry registry)
        {
            (Id, Boarded, this.registry) = (id, boarded, registry);
            Find();
        }

        /// <summary>Returns the carrier as the client has it, or last had it.</summary>
        public Replica? Find() => registry.Find(Id) is { Phase: not Phase.Absent } found ? carrier = found : carrier;

        /// <summary>Returns where the carrier is in the world.</summary>
        public Transform Basis()
        {
            Transform basis = Transform.Identity;
            Ride next = this;
            for (int depth = 0; depth < MaxCarriers; depth++)
            {
                if (next.Find() is not { } below) return next.Boarded.Apply(basis);
                basis = below.OwnTransform().Apply(basis);
                if (below.Ride == null) return basis;
                next = below.Ride;
            }
            return Boarded;
        }
    }
}
