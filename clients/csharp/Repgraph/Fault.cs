using System;

namespace Repgraph
{
    /// <summary>Something that went wrong while the client ran, and that no call of the game's could be refused for.</summary>
    public sealed class Fault
    {
        internal Fault(string problem, string? className = null, string? field = null, long id = 0, Exception? cause = null)
        {
            Message = field == null ? problem : $"{className}.{field}: {problem}";
            (ClassName, Field, Id, Cause) = (className, field, id, cause);
        }

        /// <summary>What went wrong.</summary>
        public string Message { get; }

        /// <summary>The class or the call that it concerns, if any.</summary>
        public string? ClassName { get; }

        /// <summary>The path of the field that it concerns, if any.</summary>
        public string? Field { get; }

        /// <summary>The ID of the replica that it concerns, or 0.</summary>
        public long Id { get; }

        /// <summary>What the game's code threw, if that is the cause.</summary>
        public Exception? Cause { get; }

        /// <inheritdoc/>
        public override string ToString() => Cause == null ? Message : $"{Message}\n{Cause}";
    }
}
