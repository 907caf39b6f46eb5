using System;
using System.Collections.Generic;
using System.Linq;

namespace Repgraph.Tests
{
    /// <summary>
    /// Plays against a Go server on a fake clock, over standard input and output. So the server's own rules judge the client.
    /// </summary>
    internal class Relay<TClient> where TClient : Client
    {
        public readonly TClient Client;
        public readonly Bench Bench = new();
        /// <summary>The values of the beasts that the server has placed.</summary>
        public readonly IReadOnlyList<Json> Statues;
        /// <summary>The argument of each Step and Feed that the server has run.</summary>
        public readonly List<long> Ran = new();
        /// <summary>Is added to the client's clock alone.</summary>
        public double ClockError;
        /// <summary>The bytes that the client's frames have allocated, with the game's work in them.</summary>
        public long Allocated;
        /// <summary>So many of the client's next packets are lost.</summary>
        public int ToLose;

        private FakeLink link = new();
        private double now;

        /// <summary>The setup is the members of a JSON object.</summary>
        public Relay(string setup, Func<ClientOptions, TClient> make)
        {
            Statues = Ask($"\"start\": {{\"tickRate\": 30{(setup == "" ? "" : ",")} {setup}}}")["statues"].Items;
            Client = make(Bench.Options());
            Client.Attach(link);
        }

        /// <summary>Runs the client for some milliseconds, with the game's own work in each frame.</summary>
        public void Run(double time, double framesPerSecond = 60, Action? work = null)
        {
            for (double end = now + time; now < end; Pause(1000 / framesPerSecond))
            {
                long before = GC.GetAllocatedBytesForCurrentThread();
                Client.Update();
                work?.Invoke();
                Client.Flush();
                Allocated += GC.GetAllocatedBytesForCurrentThread() - before;
            }
        }

        /// <summary>Runs the client until it has all that is relevant, and returns its pawn.</summary>
        public Replica Join()
        {
            while (!Client.IsComplete && Client.Reason == null) Run(100);
            return Client.Pawn ?? throw new Exception($"there is no pawn: {Client.Reason}");
        }

        /// <summary>Sends what the client has flushed, and lets time pass for the server.</summary>
        public void Pause(double time)
        {
            string packets = string.Join(',', link.TakeSent().Where(_ => !Loses()).Select(packet => $"\"{Convert.ToBase64String(packet)}\""));
            if (packets != "" || link.ClosedFor != null)
            {
                Ask($"\"packets\": [{packets}], \"close\": {Plain.Write(new Json(link.ClosedFor?.Code == ReasonCode.Left))}");
            }
            now += time;
            Bench.Now = now + ClockError;
            Ask("\"act\": \"\"");
        }

        private bool Loses() => ToLose > 0 && ToLose-- > 0;

        /// <summary>Has the server do one of the things that its relay names.</summary>
        public void Act(string act) => Ask($"\"act\": \"{act}\"");

        public void Redial()
        {
            Act("dial");
            Client.Attach(link = new FakeLink());
        }

        private Json Ask(string members)
        {
            Console.WriteLine($"{{\"now\": {Plain.Write(new Json(now))}, {members}}}");
            Json reply = Json.Parse(Console.ReadLine() ?? throw new Exception("the server has gone"));
            Ran.AddRange(reply["ran"].Items.Select(number => (long)number.Number));
            foreach (Json packet in reply["packets"].Items) link.Arriving.Add(Convert.FromBase64String(packet.Text));
            string closed = reply["closed"].Text;
            if (closed != "") link.Ending = new Reason(CodeOf(closed), closed);
            return reply;
        }

        private static ReasonCode CodeOf(string reason) =>
            Enum.TryParse(reason.Split(':')[0], ignoreCase: true, out ReasonCode code) ? code : ReasonCode.Shutdown;
    }
}
