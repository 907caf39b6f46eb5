using System;
using System.Collections.Generic;
using System.Linq;

namespace Repgraph
{
    /// <summary>Parses and checks what the server sends. It changes nothing.</summary>
    internal sealed class Decoder
    {
        private const int MaxArguments = (1 << 20) - 64, MaxRefusal = 1024, CallOverhead = 128;
        private const int StepEnd = 0, StepAdd = 1, StepRemove = 3;

        /// <summary>The first Count are those of the last payload.</summary>
        public readonly List<Record> Records = new();
        public int Count;
        /// <summary>That of the last payload, if its frame is not 0.</summary>
        public readonly Receipt Receipt = new();

        private readonly ServerSchema server;
        private readonly World world;
        private readonly SymbolScope symbols = new();
        private readonly BitReader arguments = new();
        private readonly Pool<ObjectState> spareSteps = new(() => new ObjectState());
        private byte[] argumentBytes = Array.Empty<byte>();
        private Height height;

        /// <summary>Counts the connection's reliable calls on no actor, even those that the client's build lacks.</summary>
        public long GlobalCalls;

        public Decoder(ServerSchema server, World world) => (this.server, this.world) = (server, world);

        /// <summary>Is for a payload or a message, which may use a glossary's names.</summary>
        private void Begin(BitReader reader, Glossary? glossary)
        {
            reader.Symbols = symbols.Start(glossary);
            server.Converter.Allow(reader.Size);
        }

        public void ReadPayload(BitReader reader, in Header header)
        {
            Begin(reader, world.Glossary);
            height = header.Height;
            Count = 0;
            Receipt.Frame = 0;
            while (!reader.Done)
            {
                var kind = (RecordKind)reader.Bits(3);
                int channel = ReadChannel(reader, kind, header.Width);
                if (kind == RecordKind.Run) ReadRun(reader, channel, header.Width);
                else ReadBody(reader, AddRecord(kind, channel), inPayload: true);
            }
        }

        /// <summary>Reads what follows a record's kind. A symbol has no channel, and a run has its count in that place.</summary>
        private static int ReadChannel(BitReader reader, RecordKind kind, int width)
        {
            if (kind == RecordKind.Symbol) return 0;
            int channel = (int)reader.Bits(width);
            return channel != 0 || kind == RecordKind.Call ? channel : throw new MalformedException("a record has no channel");
        }

        /// <summary>Parses the updates of a run, each as a record of its own.</summary>
        private void ReadRun(BitReader reader, int count, int width)
        {
            for (int channel = 0; count > 0; count--)
            {
                int digits = 0;
                while (digits < width && !reader.Bool()) digits++;
                channel += digits == 0 ? 1 : (1 << digits) + (int)reader.Bits(digits);
                if (channel >= 1 << width) throw new MalformedException("a run goes past the last channel");
                ReadUpdate(reader, AddRecord(RecordKind.Update, channel));
            }
        }

        private Record AddRecord(RecordKind kind, int channel)
        {
            if (Count == Records.Count) Records.Add(new Record());
            Record record = Records[Count++];
            record.Kind = kind;
            record.Channel = channel;
            record.IsExtended = false;
            return record;
        }

        /// <summary>
        /// Reads a snapshot or a large call, and lists its symbols. It returns null for a snapshot whose channel has newer state.
        /// </summary>
        public Record? ReadLargeRecord(BitReader reader, out Header header, List<Symbol> defined)
        {
            Begin(reader, null);
            header = new Header(reader);
            height = header.Height;
            var record = new Record();
            while ((record.Kind = (RecordKind)reader.Bits(3)) == RecordKind.Symbol) defined.Add(ReadSymbol(reader));
            record.Channel = ReadChannel(reader, record.Kind, header.Width);
            if (record.Kind is RecordKind.Close or RecordKind.Keep or RecordKind.Run)
            {
                throw new MalformedException("a snapshot is not one actor's state");
            }
            if (record.Kind != RecordKind.Call && header.Frame <= world.Channels.FrameOf(record.Channel)) return null;
            ReadBody(reader, record, inPayload: false);
            return record.IsRelative ? throw new MalformedException("a snapshot builds on a placed state") : record;
        }

        public ReceivedCall? ReadCallMessage(BitReader reader, out int channel)
        {
            Begin(reader, world.Glossary);
            channel = Channels.ReadNumber(reader);
            return ReadCall(reader, channel, inPayload: false);
        }

        private void ReadBody(BitReader reader, Record record, bool inPayload)
        {
            switch (record.Kind)
            {
                case RecordKind.Update:
                case RecordKind.Extended:
                    ReadUpdate(reader, record);
                    if (record.Kind == RecordKind.Extended) ReadExtension(reader, record);
                    break;
                case RecordKind.Open:
                    record.Owned = reader.Bool();
                    record.Autonomous = record.Owned && reader.Bool();
                    record.Pawn = record.Autonomous && reader.Bool();
                    ReadObject(reader, record, isSubobject: false, isOpen: true);
                    if (reader.Bool()) ReadExtension(reader, record);
                    break;
                case RecordKind.Close:
                    record.Reason = (LeaveReason)reader.Bits(3);
                    if (record.Reason is < LeaveReason.Destroyed or > LeaveReason.TornOff)
                    {
                        throw new MalformedException("a close has no known reason");
                    }
                    break;
                case RecordKind.Call:
                    record.Call = ReadCall(reader, record.Channel, inPayload);
                    break;
                case RecordKind.Symbol:
                    record.Symbol = ReadSymbol(reader);
                    break;
            }
        }

        private void ReadUpdate(BitReader reader, Record record)
        {
            record.Class = world.Channels.Peek(record.Channel)?.Class
                ?? throw new MalformedException("an update is for a channel that was never opened");
            record.Patch.ReadUpdate(reader, record.Class.WireLayout, height);
        }

        private Symbol ReadSymbol(BitReader reader)
        {
            var symbol = new Symbol(reader);
            symbols.Define(symbol);
            return symbol;
        }

        private void ReadObject(BitReader reader, ObjectState state, bool isSubobject, bool isOpen)
        {
            state.Class = server.ReadClass(reader);
            state.Id = reader.Id();
            if (state.Id == 0 || state.Class.IsSubobject != isSubobject)
            {
                throw new MalformedException("an object has the wrong class or no ID");
            }
            state.Key = isOpen && reader.Bool() ? reader.Wide(64) : null;
            state.Checksum = state.Key != null && reader.Bool() ? (uint)reader.Bits(32) : null;
            state.Baseline = null;
            if (isOpen) state.Patch.ReadOpen(reader, state.Class.WireLayout);
            else state.Patch.ReadUpdate(reader, state.Class.WireLayout, height);
        }

        private void ReadExtension(BitReader reader, Record record)
        {
            foreach (ObjectState step in record.Steps) spareSteps.Return(step);
            record.Steps.Clear();
            record.Removed.Clear();
            record.IsExtended = true;
            record.TeleportAge = reader.Bool() ? reader.Uvar() : null;
            record.Carrier = reader.Bool() ? reader.Id() : null;
            for (long kind = reader.Bits(2); kind != StepEnd; kind = reader.Bits(2))
            {
                if (record.Kind == RecordKind.Open && kind != StepAdd) throw new MalformedException("an open holds more than opens");
                if (kind == StepRemove) record.Removed.Add(reader.Id());
                else record.Steps.Add(ReadStep(reader, record, isOpen: kind == StepAdd));
            }
            if (Rises(record.Steps)) return;
            record.Steps.Sort((a, b) => a.Id.CompareTo(b.Id));
            // Each step may copy a large collection, so repeats would buy much work for few bits.
            if (!Rises(record.Steps)) throw new MalformedException("a subobject appears twice");
        }

        private ObjectState ReadStep(BitReader reader, Record record, bool isOpen)
        {
            ObjectState step = spareSteps.Take();
            step.Parent = isOpen && reader.Bool() ? reader.Id() : 0;
            ReadObject(reader, step, isSubobject: true, isOpen);
            bool inPlacedOpen = record.Kind == RecordKind.Open && record.Key != null;
            return step.Checksum == null || inPlacedOpen
                ? step
                : throw new MalformedException("a subobject builds on a placed state outside a placed actor's open");
        }

        private static bool Rises(List<ObjectState> steps)
        {
            for (int i = 1; i < steps.Count; i++)
            {
                if (steps[i - 1].Id >= steps[i].Id) return false;
            }
            return true;
        }

        /// <summary>It returns null for a receipt, and for a call that the client's build lacks.</summary>
        private ReceivedCall? ReadCall(BitReader reader, int channel, bool inPayload)
        {
            ServerCall sent = server.Calls[reader.Uvar(server.Calls.Length - 1)];
            if (sent.Kind is CallKind.Command or CallKind.Request) throw new MalformedException("a command came from the server");
            if ((channel != 0) != sent.HasTarget) throw new MalformedException("a call is on the wrong kind of channel");
            bool isReliable = sent.IsReliable || sent.Kind == CallKind.Reply;
            if (inPayload && isReliable) throw new MalformedException("a reliable call is in a payload");
            arguments.Start(reader.Bytes(MaxArguments, ref argumentBytes), symbols);
            long part = sent.IsOnSubobject ? reader.Id() : 0;
            if (channel == 0 && isReliable) GlobalCalls++;
            if (sent.Kind == CallKind.Input && inPayload) Receipt.Read(arguments);
            if (sent.Own == null || sent.Kind == CallKind.Input) return null;

            ReceivedCall call = sent.Own.Spare.Take();
            (call.Part, call.Size, call.Failure, call.Fault) = (part, arguments.Size + CallOverhead, null, null);
            if (sent.Kind == CallKind.Reply) ReadOutcome(call);
            if (call.Failure == null) call.Fault = sent.Read(arguments, call.Args);
            return call;
        }

        private void ReadOutcome(ReceivedCall reply)
        {
            reply.Request = arguments.Uvar();
            var code = (RequestFailure)arguments.Bits(3);
            if (code > RequestFailure.Busy) throw new MalformedException("a reply has no known outcome");
            reply.Failure = code == 0 ? null : code;
            reply.Refusal = code == RequestFailure.Refused ? arguments.Text(MaxRefusal) : "";
        }
    }
}
