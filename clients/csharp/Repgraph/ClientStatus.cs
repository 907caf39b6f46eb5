using System;
using System.Collections.Generic;
using System.Linq;

namespace Repgraph
{
    // What a client says of its connection: its properties and its events.
    public partial class Client
    {
        private readonly Listeners gaveUp = new();

        /// <summary>The server has welcomed the client.</summary>
        public event Action Connected
        {
            add => On(EventKind.Connect).Add(value, _ => value());
            remove => On(EventKind.Connect).Remove(value);
        }

        /// <summary>All that was relevant when the client joined has arrived. This is the moment to take down a loading screen.</summary>
        public event Action Completed
        {
            add => On(EventKind.Complete).Add(value, _ => value());
            remove => On(EventKind.Complete).Remove(value);
        }

        /// <summary><see cref="IsViewComplete"/> has changed, from the first view on.</summary>
        public event Action<bool> ViewChanged
        {
            add
            {
                On(EventKind.ViewIncomplete).Add(value, _ => value(false));
                On(EventKind.ViewComplete).Add(value, _ => value(true));
                On(EventKind.Complete).Add(value, note =>
                {
                    if (note.Status) value(true);
                });
            }
            remove
            {
                On(EventKind.ViewIncomplete).Remove(value);
                On(EventKind.ViewComplete).Remove(value);
                On(EventKind.Complete).Remove(value);
            }
        }

        /// <summary>The link has dropped, and the connection can be resumed. Either CameBack or Disconnected follows.</summary>
        public event Action<Reason> WentAway
        {
            add => On(EventKind.Away).Add(value, note => value(note.Reason!));
            remove => On(EventKind.Away).Remove(value);
        }

        /// <summary>The connection has been resumed. What the client has missed is applied after this.</summary>
        public event Action CameBack
        {
            add => On(EventKind.Back).Add(value, _ => value());
            remove => On(EventKind.Back).Remove(value);
        }

        /// <summary>A game server of a cluster has died, and its part of the world goes on from a checkpoint.</summary>
        public event Action RolledBack
        {
            add => On(EventKind.Rollback).Add(value, _ => value());
            remove => On(EventKind.Rollback).Remove(value);
        }

        /// <summary>The connection has ended, and its replicas have left. After Connect, the client may go on to dial again.</summary>
        public event Action<Reason> Disconnected
        {
            add => On(EventKind.Disconnect).Add(value, note => value(note.Reason!));
            remove => On(EventKind.Disconnect).Remove(value);
        }

        /// <summary>The client dials no more, as when it was refused or kicked. With no handler, that is logged.</summary>
        public event Action<Reason> GaveUp
        {
            add => gaveUp.Add(value, note => value(note.Reason!));
            remove => gaveUp.Remove(value);
        }

        /// <summary>The server has refused a level or taken it back, and it is unloaded. With no handler, that is a fault.</summary>
        public event Action<string> LevelRefused
        {
            add => On(EventKind.LevelRefused).Add(value, note => value(note.Level!));
            remove => On(EventKind.LevelRefused).Remove(value);
        }

        /// <summary>Something went wrong, such as a handler that threw. With no handler for this, faults are logged.</summary>
        public event Action<Fault> Faulted
        {
            add => World.Reporter.Listeners.Add(value, note => value(note.Fault!));
            remove => World.Reporter.Listeners.Remove(value);
        }

        /// <summary>Hears everything in order, each after its own handlers.</summary>
        public event Action<ClientEvent> Happened
        {
            add => World.Notifier.All.Add(value, note => value(new ClientEvent(note)));
            remove => World.Notifier.All.Remove(value);
        }

        /// <summary>
        /// Whether the server has welcomed the client, and the connection has not ended since. Commands can then be sent.
        /// </summary>
        public bool IsConnected => session?.IsWelcomed ?? false;

        /// <summary>
        /// Whether the link has dropped, and the grace has not run out. The client is still connected, and keeps its replicas.
        /// </summary>
        public bool IsAway => session?.Resumption.IsAway ?? false;

        /// <summary>How long a client that is away has left in which to resume, or zero.</summary>
        public TimeSpan GraceLeft => SteadyClock.Span(session?.Resumption.GraceLeft ?? 0);

        /// <summary>Whether all that was relevant when the client joined has arrived.</summary>
        public bool IsComplete => session?.View.Began ?? false;

        /// <summary>Is <see cref="IsComplete"/>, but false again for a while after a jump, a change of scope, a load or a rejoin.</summary>
        public bool IsViewComplete => session?.View.IsComplete ?? false;

        /// <summary>Whether a closed connection still waits for its last commands to arrive, or for its link to close.</summary>
        public bool IsClosing => departures.Any;

        /// <summary>Why the last connection ended, unless there has been none or it goes on.</summary>
        public Reason? Reason => session == null ? lastSession?.Ending : null;

        /// <summary>The name of the present link's transport, if there is one.</summary>
        public string? Transport => session?.Uplink.Link?.Transport;

        /// <summary>The number of the server's build. It is 0 unless the client is connected.</summary>
        public long ServerBuild => IsConnected ? session!.Server.Build : 0;

        /// <summary>The newest server frame heard from, or 0.</summary>
        public long Frame => World.Smoother.Timeline.ServerFrame;

        /// <summary>The server's frames a second, or 30 until that is known.</summary>
        public int TickRate => World.Smoother.Timeline.Clock.TickRate;

        /// <summary>An estimate of the server's game time as of the last Update, or zero. It jumps only after a stall.</summary>
        public TimeSpan Time => SteadyClock.Span(World.Smoother.Timeline.ServerTime);

        /// <summary>The server's game time that the client draws, or zero. It never runs backwards on one connection.</summary>
        public TimeSpan DrawnTime => SteadyClock.Span(Math.Max(World.Smoother.Timeline.Drawn, 0));

        /// <summary>
        /// The last of the server's frames for which inputs have been made, plus the share of the next that has passed, or 0.
        /// </summary>
        public double InputClock => World.Inputs.Clock;

        /// <summary>The replica of the actor that the client possesses, once it has entered.</summary>
        public Replica? Pawn => World.Registry.Pawn;

        /// <summary>Every replica that has entered and not left, class by class.</summary>
        public IEnumerable<Replica> Replicas => World.Catalog.Classes.SelectMany(owner => owner.Entered.ToArray());

        /// <summary>The counts of the present connection, or the last.</summary>
        public ClientStats Stats
        {
            get
            {
                ClientStats stats = lastSession?.Stats ?? default;
                foreach (ClassDefinition owner in World.Catalog.Classes) stats.Replicas += owner.Entered.Count;
                return stats;
            }
        }

        /// <summary>Returns the replica with an ID, if it is present.</summary>
        public Replica? Find(long id) => World.Registry.Present(id);

        private Listeners On(EventKind kind) => World.Notifier.On(kind);
    }
}
