using System;

namespace Repgraph
{
    /// <summary>Thrown for input that breaks the protocol. It never reaches the game.</summary>
    internal sealed class MalformedException : Exception
    {
        public MalformedException(string message) : base(message) { }
    }
}
