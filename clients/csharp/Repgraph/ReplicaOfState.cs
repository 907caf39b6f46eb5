using Repgraph.Binding;

namespace Repgraph
{
    /// <summary>A client's copy of an actor or a subobject whose state is a TState.</summary>
    public sealed class Replica<TState> : Replica where TState : struct, IStruct
    {
        private TState state;
        /// <summary>The mirror's revision when the state was last loaded from it.</summary>
        private long loaded;

        internal Replica(World world, ClassDefinition owner) : base(world, owner) { }

        /// <summary>The latest state, with the game's edits.</summary>
        public ref readonly TState State => ref Current();

        /// <summary>
        /// Returns the state to be written to, until the next Update. A write stays until the server next changes that field.
        /// </summary>
        public ref TState Edit()
        {
            Mirror.Edit();
            return ref Current();
        }

        /// <summary>
        /// Returns the state as it was at <see cref="Replica.DrawnTime"/>. Positions, vectors, angles, quaternions and the numbers
        /// tagged smooth are blended between updates. A rider's position and facing are in the world's terms.
        /// </summary>
        public TState Smooth() => Binder.Load<TState>(Picture.Draw(this, Class.Scratch));

        /// <summary>Returns the latest state, with a rider's position and facing in the world's terms.</summary>
        public TState InWorld() => Binder.Load<TState>(CopyInWorld(Class.Scratch));

        /// <summary>
        /// Returns what the server last said, without the game's edits, and the last frame in which that is known to hold.
        /// </summary>
        public (TState State, long Frame) Confirmed()
        {
            long frame = World.Inputs.Confirm(this, Class.Scratch).Frame;
            return (Binder.Load<TState>(Class.Scratch), frame);
        }

        private ref TState Current()
        {
            if (loaded != Mirror.Revision) (state, loaded) = (Binder.Load<TState>(Mirror.State), Mirror.Revision);
            return ref state;
        }

        private protected override void StoreEdits()
        {
            if (loaded == Mirror.Revision) Binder.Store(state, Mirror.State);
        }
    }
}
