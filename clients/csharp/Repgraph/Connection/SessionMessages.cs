using System;
using System.Collections.Generic;
using System.Linq;

namespace Repgraph
{
    // The server's reliable messages. None can be skipped, so each method throws for one that is malformed.
    internal sealed partial class Session
    {
        private const int MaxTickRate = 1000;

        private void TakeMessage(BitReader message)
        {
            var kind = (FromServer)message.Bits(8);
            switch (kind)
            {
                case FromServer.Clock:
                    TakeClock(message);
                    break;
                case FromServer.Schema:
                    TakeDescription(message);
                    break;
                case FromServer.Symbol:
                    TakeSymbol(new Symbol(message));
                    break;
                case FromServer.Forget:
                    TakeForget(message);
                    break;
                case FromServer.Fate:
                    TakeFate(message);
                    break;
                case FromServer.Call:
                    TakeCall(decoder.ReadCallMessage(message, out int channel), channel);
                    break;
                case FromServer.Complete:
                    View.Begin();
                    break;
                case FromServer.Refusal:
                    Levels.TakeRefusal(message);
                    break;
                case FromServer.State:
                    TakeLargeRecord(message);
                    break;
                case FromServer.Ticket:
                    Resumption.Ticket.Refill(message);
                    break;
                case FromServer.Rewound:
                    world.Smoother.Lags.Add(Server.ReadClass(message));
                    break;
                case FromServer.View:
                    View.Take(message);
                    break;
                case FromServer.Pass:
                    Resumption.Pass.Refill(message);
                    break;
                case FromServer.Rejoined when hasRejoined:
                    break;
                case FromServer.Confirmed:
                    Uplink.Log.Confirm(message.Uvar());
                    break;
                case FromServer.Rollback:
                    world.Notifier.Add(EventKind.Rollback);
                    break;
                case FromServer.Tag:
                    world.Channels.At(Channels.ReadNumber(message)).Tag = message.Bits(TagLog.Bits);
                    break;
                default:
                    throw new MalformedException($"a message is of the unexpected kind {kind}");
            }
        }

        private void TakeLargeRecord(BitReader message)
        {
            var symbols = new List<Symbol>();
            Record? record = decoder.ReadLargeRecord(message, out Header header, symbols);
            foreach (Symbol symbol in symbols) world.Placements.Hear(symbol.Key, symbol.Id);
            if (record == null) return;
            settled = Math.Max(settled, header.Settled);
            Timeline.NoteSnapshot(header.Frame);
            world.Orphans.CloseIfSucceeded(record);
            if (record.Kind == RecordKind.Call) TakeCall(record.Call, record.Channel);
            else world.Apply(record, header);
        }

        private void TakeCall(ReceivedCall? call, int channel)
        {
            long tag = world.Channels.TakeTag(channel);
            if ((tag != 0 && !world.Tags.Add(tag)) || call == null) return;
            call.Tag = tag;
            bool isReply = call.Definition.Kind == CallKind.Reply;
            if (isReply) Requests.Settle(call);
            if (!isReply || call.Fault != null) world.Arrivals.TakeCall(channel, call, reliable: true);
        }

        private void TakeClock(BitReader message)
        {
            var (origin, tickRate) = (message.Uvar(), (int)message.Uvar(MaxTickRate));
            if (tickRate == 0) throw new MalformedException("the tick rate is zero");
            Timeline.SetEpoch(origin, new Epoch(message.Uvar(), message.Uvar() / 1000.0, tickRate));
            Uplink.Welcome(Pacer.Read(message));
            if (IsWelcomed) return;
            IsWelcomed = true;
            early.Clear();
            world.Notifier.Add(EventKind.Connect);
        }

        /// <summary>
        /// Adapts to a server whose schema differs. That server has ignored all since the hello, so the client starts again.
        /// </summary>
        private void TakeDescription(BitReader message)
        {
            bool hasState = !isFinished && (decoder.Count > 0 || world.Registry.ById.Count > 0);
            if (IsWelcomed || Server.Differs || hasState)
            {
                throw new MalformedException("the server's description came late, or twice");
            }
            Server.Adapt(message.Text(int.MaxValue), onlyCalls: isFinished);
            Uplink.Restart(Pacer.Read(message));
            Greet();
            foreach (var (number, command, target, args) in early)
            {
                try
                {
                    Queue(number, command, target, args);
                }
                catch (Exception error) when (error is ArgumentException or ServerLacksException or InvalidOperationException)
                {
                    world.Notifier.AddFault(new Fault(error.Message, command.Name));
                    Requests.Abandon(number);
                }
            }
            early.Clear();
        }

        private void TakeSymbol(Symbol symbol)
        {
            world.Glossary.Define(symbol);
            world.Placements.Hear(symbol.Key, symbol.Id);
        }

        /// <summary>Drops some symbols, and the late packets that may have used them.</summary>
        private void TakeForget(BitReader message)
        {
            settled = Math.Max(settled, message.Uvar());
            long number = 0;
            for (int left = message.Count(Symbol.MaxCount); left > 0; left--) world.Glossary.Forget(number += message.Uvar());
        }

        private void TakeFate(BitReader message)
        {
            var (key, id, gone) = (message.Wide(64), message.Id(), message.Bool());
            if (id == 0) throw new MalformedException("a placed actor has no ID");
            world.Glossary.TakeFate(key, id, gone);
            world.Placements.Hear(key, id, gone);
        }
    }
}
