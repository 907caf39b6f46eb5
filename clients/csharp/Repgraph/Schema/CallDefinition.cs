namespace Repgraph
{
    internal enum CallKind { Call, Command, Request, Reply, Input }

    /// <summary>One call of either direction, and what a client keeps for it.</summary>
    internal sealed class CallDefinition
    {
        public readonly Json Description;
        public readonly CallKind Kind;
        /// <summary>Each is empty if it has none: the class that it is made on, and the request that it answers.</summary>
        public readonly string ClassName, Answers;
        public readonly bool IsReliable;
        public readonly Layout Layout;
        /// <summary>Holds arguments on their way from one of the game's structs.</summary>
        public readonly Cell[] Scratch;
        public readonly Pool<ReceivedCall> Spare;
        public readonly Listeners Listeners = new(), DrawnListeners = new();

        public CallDefinition(Json description)
        {
            Description = description;
            Kind = KindOf(description);
            ClassName = description["class"].Text;
            Answers = description["answers"].Text;
            IsReliable = description["reliable"].Bool;
            Layout = Layout.Of(description);
            Scratch = new Cell[Layout.Size];
            Spare = new(() => new ReceivedCall(this));
        }

        public string Name => Layout.Name;

        public static CallKind KindOf(Json call)
        {
            if (!call["command"].Bool) return call["answers"].Text == "" ? CallKind.Call : CallKind.Reply;
            return call["input"].Bool ? CallKind.Input : call["timeout"].Number > 0 ? CallKind.Request : CallKind.Command;
        }
    }
}
