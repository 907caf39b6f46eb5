namespace Repgraph
{
    /// <summary>Says whether a session has all that is relevant to it.</summary>
    internal sealed class View
    {
        private readonly Notifier notifier;
        /// <summary>What the server last said, and how many Level messages it had read by then.</summary>
        private bool isRenewing;
        private long heard;
        /// <summary>The game has last been told that it is complete.</summary>
        private bool shown;

        /// <summary>The number of the last Level message that loaded a level.</summary>
        public long LastLoad;

        public View(Notifier notifier) => this.notifier = notifier;

        /// <summary>The first view has arrived.</summary>
        public bool Began { get; private set; }

        public bool IsComplete => Began && !isRenewing && heard >= LastLoad;

        /// <summary>Takes the Complete message.</summary>
        public void Begin()
        {
            Began = true;
            notifier.Add(EventKind.Complete).Status = shown = IsComplete;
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
            if (IsComplete == shown) return false;
            shown = IsComplete;
            notifier.Add(shown ? EventKind.ViewComplete : EventKind.ViewIncomplete);
            return true;
        }
    }
}
