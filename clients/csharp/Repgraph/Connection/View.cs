namespace Repgraph
{
    /// <summary>Says whether a session has all that is relevant to it.</summary>
    internal sealed class View
    {
        private readonly World world;
        /// <summary>What the server last said, and how many Level messages it had read by then.</summary>
        private bool isRenewing;
        private long heard;
        /// <summary>The game has last been told that it is complete.</summary>
        private bool shown;

        /// <summary>The number of the last Level message that loaded a level.</summary>
        public long LastLoad;
        /// <summary>The session rejoins, and lacks its new gateway's first view.</summary>
        public bool IsRebuilding;

        public View(World world) => this.world = world;

        /// <summary>The first view has arrived.</summary>
        public bool Began { get; private set; }

        public bool IsComplete => Began && !IsRebuilding && !isRenewing && heard >= LastLoad;

        public void TakeOver(View old) => (Began, shown, IsRebuilding) = (old.Began, old.shown, true);

        /// <summary>Takes the Complete message.</summary>
        public void Begin()
        {
            IsRebuilding = false;
            if (Began)
            {
                Review();
                return;
            }
            Began = true;
            if (IsComplete) world.Orphans.CloseAll();
            world.Notifier.Add(EventKind.Complete).Status = shown = IsComplete;
        }

        /// <summary>Takes the body of a View message.</summary>
        public void Take(BitReader reader)
        {
            (isRenewing, heard) = (!reader.Bool(), reader.Uvar());
            Review();
        }

        /// <summary>Notes a change that the game has yet to be told of, and returns whether there is one.</summary>
        public bool Review()
        {
            bool closed = IsComplete && world.Orphans.CloseAll();
            if (IsComplete == shown) return closed;
            shown = IsComplete;
            world.Notifier.Add(shown ? EventKind.ViewComplete : EventKind.ViewIncomplete);
            return true;
        }
    }
}
