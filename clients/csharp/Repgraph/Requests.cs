using System;
using System.Threading.Tasks;
using Repgraph.Binding;

namespace Repgraph
{
    /// <summary>A command with a reply, on no actor.</summary>
    public sealed class Request<TArgs, TReply> where TArgs : struct, IStruct where TReply : struct, IStruct
    {
        private readonly Client client;
        private readonly CallDefinition definition;

        /// <summary>Is for generated code.</summary>
        public Request(Client client, string name) => (this.client, definition) = (client, client.CallOf<TArgs>(name, CallKind.Request));

        /// <summary>
        /// Sends the request, which runs in order with the commands. Its task ends in Update, so never block on it. That fails with
        /// a <see cref="RequestException"/> if there is no reply, and otherwise with what sending a command would throw.
        /// </summary>
        public Task<TReply> SendAsync(TArgs args = default) => SendAsync(null, args);

        internal Task<TReply> SendAsync(Replica? target, TArgs args)
        {
            var reply = new TaskCompletionSource<TReply>();
            try
            {
                Cell[] stored = Binder.Store(args, definition.Scratch);
                client.Ask(definition, target, stored, cells => reply.SetResult(Binder.Load<TReply>(cells)), reply.SetException);
            }
            catch (Exception error)
            {
                reply.SetException(error);
            }
            return reply.Task;
        }
    }

    /// <summary>A command with a reply, on an actor or a subobject that the client owns.</summary>
    public sealed class ActorRequest<TState, TArgs, TReply>
        where TState : struct, IStruct where TArgs : struct, IStruct where TReply : struct, IStruct
    {
        private readonly Request<TArgs, TReply> request;

        /// <summary>Is for generated code.</summary>
        public ActorRequest(Client client, string name) => request = new(client, name);

        /// <inheritdoc cref="Request{TArgs, TReply}.SendAsync(TArgs)"/>
        public Task<TReply> SendAsync(Replica<TState> target, TArgs args = default) => request.SendAsync(target, args);
    }

    /// <summary>Why a request has no reply. The first five have these codes on the wire.</summary>
    public enum RequestFailure
    {
        /// <summary>The server's handler said no.</summary>
        Refused = 1,
        /// <summary>The handler failed, or its reply could not be sent or read.</summary>
        Failed,
        /// <summary>The server has no handler for it.</summary>
        NoHandler,
        /// <summary>The client does not own the actor.</summary>
        NotOwner,
        /// <summary>Too many requests wait.</summary>
        Busy,
        /// <summary>No reply came in time. The request may have run.</summary>
        TimedOut,
        /// <summary>There is no connection, or it has ended. The request may have run.</summary>
        Disconnected,
    }

    /// <summary>Says why a request has no reply.</summary>
    public sealed class RequestException : Exception
    {
        internal RequestException(string request, RequestFailure failure, string text = "")
            : base($"{request}: {failure}{(text == "" ? "" : ": ")}{text}") => (Failure, Text) = (failure, text);

        /// <summary>What became of the request.</summary>
        public RequestFailure Failure { get; }

        /// <summary>What the server's handler said if it refused, or why the connection ended.</summary>
        public string Text { get; }
    }
}
