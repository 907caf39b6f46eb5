using System;
using Repgraph.Binding;

namespace Repgraph
{
    /// <summary>A call to the server that is on no actor.</summary>
    public sealed class Command<TArgs> where TArgs : struct, IStruct
    {
        private readonly Client client;
        private readonly CallDefinition definition;

        /// <summary>Is for generated code.</summary>
        public Command(Client client, string name) => (this.client, definition) = (client, client.CallOf<TArgs>(name, CallKind.Command));

        /// <summary>
        /// Queues the command, and returns its number. Numbers count from 1 on each connection, and the server runs commands in
        /// that order. Up to the number in a pawn's handled field each has run or never will, and after it none has.
        /// </summary>
        /// <exception cref="ArgumentException">An argument is outside its range.</exception>
        /// <exception cref="InvalidOperationException">There is no connection, or its queue is full.</exception>
        /// <exception cref="ServerLacksException">The server's build does not have the command.</exception>
        public long Send(TArgs args = default) => client.Send(definition, null, Binder.Store(args, definition.Scratch));
    }

    /// <summary>A call to the server on an actor or a subobject that the client owns.</summary>
    public sealed class ActorCommand<TState, TArgs> where TState : struct, IStruct where TArgs : struct, IStruct
    {
        private readonly Client client;
        private readonly CallDefinition definition;

        /// <summary>Is for generated code.</summary>
        public ActorCommand(Client client, string name) =>
            (this.client, definition) = (client, client.CallOf<TArgs>(name, CallKind.Command));

        /// <inheritdoc cref="Command{TArgs}.Send"/>
        public long Send(Replica<TState> target, TArgs args = default) =>
            client.Send(definition, target, Binder.Store(args, definition.Scratch));
    }

    /// <summary>Thrown for a command that the server's build does not have. The command is skipped, and the connection goes on.</summary>
    public sealed class ServerLacksException : NotSupportedException
    {
        internal ServerLacksException(string name) : base($"{name}: the server's build does not have it") { }
    }
}
