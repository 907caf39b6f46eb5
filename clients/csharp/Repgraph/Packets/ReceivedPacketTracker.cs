using System;

namespace Repgraph
{
    /// <summary>Remembers which of the server's packets were accepted, and writes the acks.</summary>
    internal sealed class ReceivedPacketTracker
    {
        private const int History = 1024, MaxRange = 16383, NumberMask = 0xfffff;
        /// <summary>Each ack is repeated in at least this many flushes, which may come at twice the server's rate.</summary>
        private const int Rounds = 12;

        private readonly bool[] seen = new bool[History];
        private long range, round;
        /// <summary>Acks reach back to the oldest packet of this period of rounds or the last.</summary>
        private long oldest = long.MaxValue, oldestBefore = long.MaxValue;

        public long Newest { get; private set; }

        /// <summary>Returns the number that ends in some bits, or 0 if that may have been accepted before.</summary>
        public long NumberOf(int low)
        {
            long ahead = (low - Newest) & NumberMask;
            if (ahead is > 0 and < 65536) return Newest + ahead;
            long age = -ahead & NumberMask, number = Newest - age;
            return number < 1 || age >= History || Has(number) ? 0 : number;
        }

        public void Add(long number)
        {
            if (number > Newest)
            {
                for (long n = Math.Max(Newest + 1, number - History); n < number; n++) seen[n % History] = false;
                range = number == Newest + 1 ? range + 1 : 1;
                Newest = number;
            }
            seen[number % History] = true;
            while (range < History && Has(Newest - range)) range++;
            oldest = Math.Min(oldest, number);
        }

        private bool Has(long number) => number > 0 && seen[number % History];

        /// <summary>Starts our packet with a number.</summary>
        public void WriteHeader(ByteWriter packet, long number)
        {
            long bits = Math.Min(Newest - Math.Min(oldest, oldestBefore) + 1, History) - range;
            packet.Length = 0;
            packet.Fixed((number << 4) | (bits > 0 ? Packet.BitmapFlag : 0L), 3);
            packet.Fixed(Newest, 2);
            packet.Varint(Math.Min(range, MaxRange));
            if (bits <= 0) return;
            packet.Fixed((bits + 7) / 8, 1);
            for (int first = 0; first < bits; first += 8)
            {
                int octet = 0;
                for (int i = 0; i < 8 && first + i < bits; i++) octet |= Has(Newest - range - first - i) ? 1 << i : 0;
                packet.Fixed(octet, 1);
            }
        }

        /// <summary>Notes one more flush in which the acks were sent.</summary>
        public void NoteRound()
        {
            if (++round % Rounds == 0) (oldestBefore, oldest) = (oldest, long.MaxValue);
        }
    }
}
