using System;
using System.Collections.Generic;
using System.Linq;

namespace Repgraph
{
    /// <summary>Sends a client's commands, inputs, messages and acks, in order and no faster than the server allows.</summary>
    internal sealed class Uplink
    {
        private const int MaxQueuedBytes = 4 << 20, MaxQueuedUnreliable = 4096;
        /// <summary>A command with more goes in a message, as it might fit in no packet.</summary>
        private const int MaxUnreliableArguments = Packet.MaxPayload - 48;
        private const double UnreliableWait = 100;

        /// <summary>A message, or an unreliable command.</summary>
        private sealed class Outgoing
        {
            public readonly BitWriter Bits = new();
            public FromClient Kind;
            /// <summary>When an unreliable command is no longer worth sending. It is set once the command has had to wait.</summary>
            public double Expires;
        }

        /// <summary>Null once it is closed, and while the session waits for another.</summary>
        public ILink? Link;

        private readonly Flow flow;
        private readonly Departures departures;
        /// <summary>Spreads out a long upload, whatever the server allows: a transport queues only so many datagrams.</summary>
        private readonly Bucket path = new(1 << 20, 16 * Packet.MaxSize);
        private readonly List<Outgoing> queue = new();
        private readonly Pool<Outgoing> spare = new(() => new Outgoing());
        private readonly BitWriter payload = new(), message = new();
        private Pacer pacer = new();
        private bool isWelcomed;
        /// <summary>What is in the queue.</summary>
        private int reliableBytes, reliableCommands, unreliableCommands;
        private long lastReliable;
        /// <summary>Where the last command ends in the stream of messages.</summary>
        private long commandsEnd;
        private byte[]? firstPacket;

        public Uplink(ILink link, Flow flow, Departures departures) => (Link, this.flow, this.departures) = (link, flow, departures);

        public InputOutbox Inputs { get; private set; } = new();
        public CommandLog Log { get; private set; } = new();

        /// <summary>The bytes of the messages that are not yet acked.</summary>
        public long QueuedBytes => reliableBytes + flow.Outbox.Queued;

        /// <summary>Whether nothing waits to be sent.</summary>
        public bool IsIdle => queue.Count == 0;

        /// <summary>Whether any command has yet to be sent or, if it is reliable, to arrive.</summary>
        public bool OwesCommands => reliableCommands + unreliableCommands > 0 || commandsEnd > flow.Outbox.Acked;

        public void Welcome(Pacer limits)
        {
            if (isWelcomed) return;
            (pacer, isWelcomed) = (limits, true);
            Log.NoteWelcome();
        }

        /// <summary>Is for a session that has rejoined. The commands that may not have run go again.</summary>
        public void TakeOver(Uplink old)
        {
            (Inputs, Log, lastReliable) = (old.Inputs, old.Log, old.lastReliable);
            foreach (BitWriter command in Log.Messages) AddMessage(command);
        }

        /// <summary>Forgets all that is queued, which a server with another schema would ignore, and takes that server's limits.</summary>
        public void Restart(Pacer limits)
        {
            queue.Clear();
            Log = new CommandLog();
            (pacer, lastReliable, reliableBytes, reliableCommands, unreliableCommands) = (limits, 0, 0, 0, 0);
        }

        /// <summary>Returns a writer for the next message, which holds its kind.</summary>
        public BitWriter StartMessage(FromClient kind) => message.Reset().Bits((int)kind, 8);

        /// <summary>Queues a message, after all that is queued.</summary>
        public void AddMessage(BitWriter written) => Enqueue(queue.Count, written, (FromClient)written.Data[0]);

        /// <summary>Puts a Lacks first, unless one is there already.</summary>
        public void AddLacks(ulong key)
        {
            if (IsIdle || queue[0].Kind != FromClient.Lacks)
            {
                Enqueue(0, StartMessage(FromClient.Lacks).Bits((long)key, 64), FromClient.Lacks);
            }
        }

        /// <summary>Queues a command, and returns whether it goes reliably. It throws, and queues nothing, if the queue is full.</summary>
        public bool AddCommand(long number, ServerCall call, long target, ArraySegment<byte> args)
        {
            bool reliable = call.IsReliable || call.Own!.IsReliable || args.Count > MaxUnreliableArguments;
            BitWriter command = reliable
                ? StartMessage(FromClient.Command).Uvar(number)
                : message.Reset().Uvar(number).Uvar(lastReliable == 0 ? 0 : number - lastReliable);
            command.Uvar(call.Number);
            if (call.HasTarget) command.Id(target);
            command.Bytes(args);
            if (reliable && Math.Max(QueuedBytes, Log.Bytes) + command.Data.Count > MaxQueuedBytes)
            {
                throw new InvalidOperationException($"more than {MaxQueuedBytes} bytes of reliable commands are unacked");
            }
            if (!reliable && unreliableCommands == MaxQueuedUnreliable)
            {
                throw new InvalidOperationException($"{MaxQueuedUnreliable} unreliable commands already wait to be sent");
            }
            Enqueue(queue.Count, command, reliable ? FromClient.Command : FromClient.None);
            if (!reliable) return false;
            Log.Add(number, command);
            lastReliable = number;
            return true;
        }

        private void Enqueue(int index, BitWriter written, FromClient kind)
        {
            Outgoing next = spare.Take();
            next.Bits.Reset().Append(written.Data, written.Length);
            (next.Kind, next.Expires) = (kind, double.PositiveInfinity);
            queue.Insert(index, next);
            Tally(next, 1);
        }

        private void Tally(Outgoing one, int sign)
        {
            if (one.Kind == FromClient.None) unreliableCommands += sign;
            else reliableBytes += sign * one.Bits.Data.Count;
            if (one.Kind == FromClient.Command) reliableCommands += sign;
        }

        /// <summary>Is for one that is leaving the queue. The memory of a large one is not kept.</summary>
        private void Release(Outgoing one)
        {
            Tally(one, -1);
            if (one.Bits.Data.Count <= Packet.MaxSize) spare.Return(one);
        }

        /// <summary>Sends as many packets as there is cause and allowance for.</summary>
        public void Flush(double now)
        {
            flow.Now = now;
            Expire(now);
            while (Link != null && !flow.Paused && pacer.Packets.Fits(1, now) && pacer.Bytes.Fits(Packet.MaxSize, now))
            {
                int room = flow.StartPacket();
                payload.Reset();
                if (flow.Writable) Fill(room, now);
                ReadOnlySpan<byte> packet = flow.FinishPacket(payload.Data, withMessages: path.Fits(Packet.MaxSize, now));
                if (packet.IsEmpty) break;
                pacer.Packets.Add(1, now);
                pacer.Bytes.Add(packet.Length, now);
                if (path.Fits(packet.Length, now)) path.Add(packet.Length, now);
                firstPacket ??= packet.ToArray();
                Link.Send(packet);
            }
            for (int i = queue.Count - 1; i >= 0 && double.IsInfinity(queue[i].Expires); i--) queue[i].Expires = now + UnreliableWait;
        }

        /// <summary>Sends its first packet again, unchanged.</summary>
        public void RepeatFirst()
        {
            if (firstPacket != null) Link?.Send(firstPacket);
        }

        /// <summary>
        /// Drops the unreliable commands that have waited too long, and all of them while the server would not take them.
        /// </summary>
        private void Expire(double now)
        {
            if (unreliableCommands == 0) return;
            int kept = 0;
            for (int i = 0; i < queue.Count; i++)
            {
                if (queue[i].Kind != FromClient.None || (isWelcomed && queue[i].Expires >= now)) queue[kept++] = queue[i];
                else Release(queue[i]);
            }
            queue.RemoveRange(kept, queue.Count - kept);
        }

        /// <summary>
        /// Takes from the front of the queue: messages for the outbox, and commands for a payload of at most so many bytes.
        /// </summary>
        private void Fill(int room, double now)
        {
            Inputs.Write(payload, now);
            int taken = 0;
            for (; taken < queue.Count && HasRoom(queue[taken], room) && pacer.Commands.Fits(1, now); taken++)
            {
                Outgoing next = queue[taken];
                pacer.Commands.Add(1, now);
                if (next.Kind == FromClient.None) payload.Append(next.Bits.Data, next.Bits.Length);
                else if (next.Kind == FromClient.Command) commandsEnd = flow.Outbox.Push(next.Bits.Data);
                else flow.Outbox.Push(next.Bits.Data);
                Release(next);
            }
            queue.RemoveRange(0, taken);
        }

        /// <summary>An unreliable command leaves room for the messages before it, without which it could not run.</summary>
        private bool HasRoom(Outgoing next, int room) => next.Kind == FromClient.None
            ? payload.Length + next.Bits.Length <= 8 * (room - flow.Outbox.RoomWanted)
            : next.Kind == FromClient.Lacks || flow.Outbox.Messages < pacer.Window;

        /// <summary>Tells the server why the link ends, if there is one.</summary>
        public void Close(Reason reason)
        {
            if (Link != null) departures.Close(Link, reason);
            Link = null;
        }
    }
}
