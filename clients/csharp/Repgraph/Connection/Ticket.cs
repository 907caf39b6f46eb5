using System.Collections.Generic;

namespace Repgraph
{
    /// <summary>The proofs that a client has yet to use, oldest first, and how long it may stay away. They are secrets.</summary>
    internal sealed class Ticket
    {
        private const int ProofSize = 24, MaxProofs = 8;
        private const long MaxGrace = 24 * 60 * 60 * 1000;

        public readonly List<byte[]> Proofs = new();

        /// <summary>In milliseconds.</summary>
        public double Grace { get; private set; }

        public bool Any => Proofs.Count > 0;

        /// <summary>Takes the body of a Ticket or a Pass.</summary>
        public void Refill(BitReader reader)
        {
            Grace = reader.Uvar(MaxGrace);
            for (long left = reader.Uvar(MaxProofs); left > 0; left--)
            {
                var proof = new byte[ProofSize];
                for (int i = 0; i < proof.Length; i++) proof[i] = (byte)reader.Bits(8);
                if (Proofs.Count == MaxProofs) Proofs.RemoveAt(0);
                Proofs.Add(proof);
            }
        }

        public byte[] Spend()
        {
            byte[] oldest = Proofs[0];
            Proofs.RemoveAt(0);
            return oldest;
        }
    }
}
