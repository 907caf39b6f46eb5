namespace Repgraph
{
    internal enum FromServer
    {
        Clock = 1, Schema = 2, Symbol = 3, Forget = 4, Fate = 5, Call = 6, Complete = 7, Refusal = 8,
        State = 11, Ticket = 12, Rewound = 15, View = 16, Pass = 17, Rejoined = 18, Confirmed = 19, Rollback = 20, Tag = 21,
    }

    internal enum FromClient
    {
        /// <summary>It is no message, but an unreliable command.</summary>
        None = 0,
        Hello = 1, Level = 2, Command = 3, Lacks = 4, Lags = 9, Rejoin = 17,
    }
}
