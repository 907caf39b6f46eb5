using System;
using System.Threading;
using System.Threading.Tasks;
using Repgraph.Binding;

namespace Repgraph
{
    /// <summary>
    /// Holds the part of a server's world that is relevant to it. "repgraph schema" writes a subclass with the game's classes and
    /// calls. Use it from one thread, and call <see cref="Update"/> in each frame: every handler runs there.
    /// </summary>
    public partial class Client : IDisposable
    {
        internal readonly World World;
        private readonly ClientOptions options;
        private readonly Departures departures = new();
        private Session? session, lastSession;
        /// <summary>The next session, while one whose rejoin was refused ends.</summary>
        private Session? joining;
        private Redialer? redialer;
        /// <summary>The game's handlers may be running.</summary>
        private bool busy;
        /// <summary>Counts the game's calls of Close.</summary>
        private int closes;

        /// <summary>Is for generated code. It takes the schema's JSON, and a function for each field that travels as deltas.</summary>
        public Client(string description, ClientOptions? options, params (string Path, ApplyDelta Apply)[] deltas)
        {
            this.options = (options ?? new ClientOptions()).Checked();
            World = new World(new Catalog(description, deltas), this.options);
        }

        /// <summary>
        /// Dials an endpoint, and dials again whenever the link is lost. It returns at once, and first closes any connection.
        /// </summary>
        /// <exception cref="ArgumentException">The endpoint is wrong, or would let the path read its token.</exception>
        public void Connect(Endpoint endpoint)
        {
            if (endpoint.FindMistake() is { } mistake) throw new ArgumentException(mistake, nameof(endpoint));
            Connect(endpoint.DialAsync);
        }

        /// <summary>
        /// Is the same with a function, which Update calls for each dial. So it can fetch a new token, or open a link of its own.
        /// </summary>
        public void Connect(Func<CancellationToken, Task<ILink>> dial)
        {
            Close();
            redialer = new Redialer(dial, options.Retry, World);
        }

        /// <summary>
        /// Is for a game that dials by itself. It resumes the connection on a link if that can be done, and otherwise starts another.
        /// </summary>
        public void Attach(ILink link) => RunHandlers(nameof(Attach), client =>
        {
            client.StopDialing();
            client.Take(link);
        });

        /// <summary>
        /// Applies what has arrived, runs the handlers, makes the inputs that are due, and then flushes. If a handler throws and
        /// <see cref="Faulted"/> has none, it finishes its work and then throws the same.
        /// </summary>
        public void Update() => RunHandlers(nameof(Update), client =>
        {
            client.Redial();
            client.Receive();
            client.Flush();
        });

        /// <summary>
        /// Sends the commands and the acks, as fast as the server allows. Call it after the game's own code to save its commands a
        /// frame.
        /// </summary>
        public void Flush()
        {
            World.Clock.Read();
            session?.Flush();
            departures.Step(World.Clock.Now);
        }

        /// <summary>
        /// Stops dialling, and ends the connection if there is one. Every replica leaves. Commands that were accepted get two seconds
        /// to arrive, if Update goes on while <see cref="IsClosing"/> is true.
        /// </summary>
        public void Close(string text = "")
        {
            closes++;
            StopDialing();
            End(new Reason(ReasonCode.Left, text));
        }

        /// <summary>Ends a connection that is away, with the reason why no link will come for it.</summary>
        public void GiveUp(Reason reason)
        {
            if (IsAway) End(reason);
        }

        /// <summary>
        /// Closes the client and its link at once, for a game that will call Update no more. Its last commands are sent only once.
        /// </summary>
        public void Dispose()
        {
            try
            {
                Close();
            }
            finally
            {
                // If a handler is disposing of it, the session has yet to finish.
                session?.Uplink.Flush(World.Clock.Now);
                session?.Uplink.Close(session.Ending!);
                departures.Step(double.PositiveInfinity);
            }
        }

        /// <summary>Tells the server, now and on each later connection, that a level's replicas are placed and it is ready.</summary>
        public void LoadLevel(string name) => SetLoaded(name, true);

        /// <summary>The level's actors leave once the server has heard. Its placed replicas are kept for the next load.</summary>
        public void UnloadLevel(string name) => SetLoaded(name, false);

        /// <summary>Unloads a level, and lets go of the replicas that were placed in it.</summary>
        public void ForgetLevel(string name)
        {
            SetLoaded(name, false);
            World.Placements.ForgetLevel(name);
        }

        private void SetLoaded(string name, bool loaded)
        {
            if (World.Placements.SetLoaded(name, loaded) is { } level) (joining ?? session?.Speaker)?.Levels.TellLoaded(level);
        }

        /// <summary>Does work that may run handlers, and then passes on the first exception of theirs.</summary>
        private void RunHandlers(string method, Action<Client> work)
        {
            if (busy) throw new InvalidOperationException($"a handler cannot call {method}");
            busy = true;
            try
            {
                World.Clock.Read();
                work(this);
            }
            finally
            {
                busy = false;
            }
            World.Reporter.Rethrow();
        }

        private void Receive()
        {
            World.BeginFrame();
            session?.Speaker.Poll();
            ReviewAbsence();
            session?.Receive();
            World.DrawnCalls.Run(all: false);
            World.Smoother.ForgetDeparted();
            World.Inputs.MakeDue();
            FinishSession();
        }

        private void Redial()
        {
            Redialer? stepped = redialer;
            if (stepped?.Step(session, lastSession) is { } link) Take(link);
            if (stepped != redialer || stepped?.Verdict is not { } reason) return;
            redialer = null;
            GiveUp(reason);
            FinishSession();
            if (gaveUp.Any) gaveUp.Emit(new Note { Reason = reason }, World.Reporter);
            else World.Reporter.Warn($"the client dials no more: {reason}");
        }

        private void StopDialing()
        {
            redialer?.Stop();
            redialer = null;
        }

        private void Take(ILink link)
        {
            int before = closes;
            if (session?.Resumption.ResumeOn(link) == true) return;
            End(new Reason(ReasonCode.Left, "the client has a new connection"));
            Replace(link, before);
        }

        /// <summary>Acts on the answer to a request to come back. If the server has refused, the client joins anew on the same link.</summary>
        private void ReviewAbsence()
        {
            if (session is not { Resumption: { } resumption } old) return;
            switch (resumption.Review())
            {
                case Outcome.Rejoined:
                    Use(old.Speaker);
                    old.Speaker.TakeOver(old);
                    World.Dispatch();
                    break;
                case Outcome.Stranger:
                    Replace(resumption.GiveWay(), closes, resumption.Successor);
                    break;
            }
        }

        /// <summary>Starts a new session, unless a handler has closed the client as the last one ended.</summary>
        private void Replace(ILink link, int closesBefore, Session? next = null)
        {
            joining = next;
            FinishSession();
            joining = null;
            if (closes != closesBefore)
            {
                departures.Close(link, new Reason(ReasonCode.Left));
                return;
            }
            World.Placements.Restart();
            Use(next?.JoinAnew() ?? new Session(link, World, options, departures));
        }

        private void Use(Session next) => World.Inputs.Session = session = lastSession = next;

        private void End(Reason reason)
        {
            session?.End(reason);
            if (!busy) RunHandlers(nameof(Close), client => client.FinishSession());
        }

        /// <summary>Empties the world if the connection has ended.</summary>
        private void FinishSession()
        {
            if (session is not { Ending: { } reason } ended) return;
            World.Inputs.Session = session = null;
            ended.Finish(reason);
            if (reason.Code != ReasonCode.Left) // a game that leaves wants no more
            {
                World.Arrivals.AdmitOwed();
                World.DrawnCalls.Run(all: true);
            }
            World.Clear();
            World.Notifier.Add(EventKind.Disconnect).Reason = reason;
            World.Dispatch();
        }

        internal CallDefinition CallOf<TArgs>(string name, CallKind kind) where TArgs : struct, IStruct
        {
            CallDefinition definition = World.Catalog.Call(name, kind);
            Binder.Check<TArgs>(definition.Layout);
            return definition;
        }

        internal long Send(CallDefinition command, Replica? target, Cell[] args)
        {
            if (session == null) throw new InvalidOperationException($"{command.Name}: the client is not connected");
            if (command.ClassName != "" && !(target is { IsPresent: true } && target.World == World))
            {
                throw new ArgumentException($"{command.Name} needs a {command.ClassName} that is present");
            }
            return session.AddCommand(command, target?.Id ?? 0, args);
        }

        internal void Ask(CallDefinition request, Replica? target, Cell[] args, Action<Cell[]> answer, Action<Exception> fail)
        {
            if (session == null) throw new RequestException(request.Name, RequestFailure.Disconnected, Reason?.ToString() ?? "");
            if (session.Requests.IsFull) throw new RequestException(request.Name, RequestFailure.Busy);
            session.Requests.Add(Send(request, target, args), request, answer, fail);
        }
    }
}
