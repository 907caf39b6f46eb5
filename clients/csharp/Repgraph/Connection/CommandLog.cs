using System.Collections.Generic;
using System.Linq;

namespace Repgraph
{
    /// <summary>
    /// The reliable commands that a gateway could still lose. Only a gateway confirms commands, and it begins before its
    /// welcome, so from then on any other server needs no log.
    /// </summary>
    internal sealed class CommandLog
    {
        private readonly Queue<(long Number, BitWriter Message)> commands = new();
        private readonly Pool<BitWriter> spare = new(() => new BitWriter());
        private bool isConfirmed, isOff;

        public int Bytes { get; private set; }

        public IEnumerable<BitWriter> Messages => commands.Select(command => command.Message);

        public void Add(long number, BitWriter message)
        {
            if (isOff) return;
            commands.Enqueue((number, spare.Take().Reset().Append(message.Data, message.Length)));
            Bytes += message.Data.Count;
        }

        /// <summary>Lets go of those up to a number, which the game server has.</summary>
        public void Confirm(long number)
        {
            isConfirmed = true;
            while (commands.Count > 0 && commands.Peek().Number <= number)
            {
                BitWriter message = commands.Dequeue().Message;
                Bytes -= message.Data.Count;
                if (message.Data.Count <= Packet.MaxSize) spare.Return(message);
            }
        }

        public void NoteWelcome()
        {
            if (isConfirmed) return;
            commands.Clear();
            (Bytes, isOff) = (0, true);
        }
    }
}
