using System;
using Repgraph.Binding;

namespace Repgraph
{
    /// <summary>A call from the server that is on no actor.</summary>
    public sealed class Call<TArgs> where TArgs : struct, IStruct
    {
        private readonly CallDefinition definition;

        /// <summary>Is for generated code.</summary>
        public Call(Client client, string name) => definition = client.CallOf<TArgs>(name, CallKind.Call);

        /// <summary>The call has arrived.</summary>
        public event Action<TArgs> Received
        {
            add => definition.Listeners.Add(value, Adapt(value));
            remove => definition.Listeners.Remove(value);
        }

        /// <summary>The client draws the frame in which the call came.</summary>
        public event Action<TArgs> Drawn
        {
            add => definition.DrawnListeners.Add(value, Adapt(value));
            remove => definition.DrawnListeners.Remove(value);
        }

        private static Action<Note> Adapt(Action<TArgs> handler) => note => handler(Binder.Load<TArgs>(note.Call!.Args));
    }

    /// <summary>A call from the server on an actor or a subobject.</summary>
    public sealed class ActorCall<TState, TArgs> where TState : struct, IStruct where TArgs : struct, IStruct
    {
        private readonly CallDefinition definition;

        /// <summary>Is for generated code.</summary>
        public ActorCall(Client client, string name) => definition = client.CallOf<TArgs>(name, CallKind.Call);

        /// <summary>The call has arrived.</summary>
        public event Action<Replica<TState>, TArgs> Received
        {
            add => definition.Listeners.Add(value, Adapt(value));
            remove => definition.Listeners.Remove(value);
        }

        /// <summary>The replica is drawn in the frame in which the call came. It may have left by then.</summary>
        public event Action<Replica<TState>, TArgs> Drawn
        {
            add => definition.DrawnListeners.Add(value, Adapt(value));
            remove => definition.DrawnListeners.Remove(value);
        }

        private static Action<Note> Adapt(Action<Replica<TState>, TArgs> handler) =>
            note => handler((Replica<TState>)note.Replica!, Binder.Load<TArgs>(note.Call!.Args));
    }
}
