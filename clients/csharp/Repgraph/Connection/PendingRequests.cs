using System;
using System.Collections.Generic;

namespace Repgraph
{
    /// <summary>One connection's requests that wait for their outcomes.</summary>
    internal sealed class PendingRequests
    {
        private const int MaxWaiting = 1024;

        private readonly World world;
        /// <summary>Each with the number of its command.</summary>
        private readonly List<(long Number, string Name, double Deadline, Action<Cell[]> Answer, Action<Exception> Fail)> waiting = new();

        public PendingRequests(World world) => this.world = world;

        public bool IsFull => waiting.Count == MaxWaiting;

        public void Add(long number, CallDefinition request, Action<Cell[]> answer, Action<Exception> fail) =>
            waiting.Add((number, request.Name, world.Clock.Now + request.Description["timeout"].Number, answer, fail));

        /// <summary>Ends the request that a call answers, unless that has timed out.</summary>
        public void Settle(ReceivedCall reply)
        {
            int index = waiting.FindIndex(one => one.Number == reply.Request && one.Name == reply.Definition.Answers);
            if (index < 0) return;
            if (reply.Failure != null || reply.Fault != null)
            {
                Fail(index, reply.Failure ?? RequestFailure.Failed, reply.Refusal);
                return;
            }
            Action<Cell[]> answer = waiting[index].Answer;
            waiting.RemoveAt(index);
            world.Notifier.AddSettling(() => answer(reply.Args));
        }

        /// <summary>Ends the one with a number, if there is one, as it cannot be sent.</summary>
        public void Abandon(long number)
        {
            int index = waiting.FindIndex(one => one.Number == number);
            if (index >= 0) Fail(index, RequestFailure.Failed);
        }

        /// <summary>Ends those whose time is up.</summary>
        public void Expire()
        {
            for (int i = 0; i < waiting.Count;)
            {
                if (waiting[i].Deadline > world.Clock.Now) i++;
                else Fail(i, RequestFailure.TimedOut);
            }
        }

        /// <summary>Ends all of them, as the connection has ended.</summary>
        public void Cut(Reason reason)
        {
            while (waiting.Count > 0) Fail(0, RequestFailure.Disconnected, reason.ToString());
        }

        private void Fail(int index, RequestFailure failure, string text = "")
        {
            var request = waiting[index];
            waiting.RemoveAt(index);
            world.Notifier.AddSettling(() => request.Fail(new RequestException(request.Name, failure, text)));
        }
    }
}
