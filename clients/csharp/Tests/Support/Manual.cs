// The examples of docs/csharp.md, which checks/manual holds to this file. They are compiled, and not run.
using System;
using System.Threading.Tasks;
using Meadow;
using Repgraph;

namespace Meadow
{
    public partial struct Vec2
    {
        public UnityEngine.Vector3 OnGround() => new((float)X, 0, (float)Y);
    }
}

namespace Repgraph.Tests
{
    internal static class Manual
    {
        private static void Show(object what) { }

        private static Task<string> FetchTicket() => Task.FromResult("");

        private static Task LoadModel(string name) => Task.CompletedTask;

        public static void Start(string key, string ticket)
        {
            var client = new MeadowClient();
            client.Classes.Walker.Entered += walker => Show($"{walker.State.Name} is at {walker.State.Pos.X}");
            client.Classes.Walker.OnField(WalkerFields.Gold, (walker, old) => Show(walker.State.Gold - old.Gold));
            client.Calls.Chat.Received += chat => Show($"{chat.Name}: {chat.Text}");
            client.Connected += () => client.Commands.Say.Send(new() { Text = "hello" });
            client.Connect(new Endpoint { WebSocket = "ws://127.0.0.1:8080/play" });

            // In each frame:
            client.Update();
            foreach (var walker in client.Classes.Walker.Drawn()) Show(walker.Smooth().Pos);

            client.Connect(new Endpoint { Udp = "example.com:7777", ServerKey = key, WebSocket = "wss://example.com/play", Token = ticket });

            client.Connect(async cancel => await new Endpoint { WebSocket = "wss://example.com/play", Token = await FetchTicket() }.DialAsync(cancel));

            client.WentAway += why => Show($"Reconnecting: {why}");
            client.CameBack += () => Show("Back");
            client.GaveUp += why => Show($"Disconnected: {why}");

            client.Classes.Walker.DeferEnterUntil(walker => LoadModel(walker.State.Name));

            if (client.Pawn is Replica<WalkerState> me) Show(me.State.Gold);
        }

        public static async Task Ask(Zoo.ZooClient client)
        {
            try
            {
                Zoo.HaggleReply reply = await client.Requests.Haggle.SendAsync(new() { N = 30 });
                Show(reply.Text);
            }
            catch (RequestException error) when (error.Failure == RequestFailure.Refused)
            {
                Show(error.Text);
            }
        }

        public static void Edit(Replica<Zoo.BeastState> beast)
        {
            ref var state = ref beast.Edit();
            state.Known = new long[] { 1024, 2048 };
            state.Bag = state.Bag.Without(3);
        }

        public static void Predict(Rink.RinkClient client, Func<double> throttle)
        {
            client.Inputs.Push.Sample(() => new() { Thrust = throttle() });
            var me = new Prediction<Rink.SkaterState, Rink.PushArgs>(client.Classes.Skater, client.Inputs.Push, Glide);

            static void Glide(ref Rink.SkaterState skater, InputFrame<Rink.PushArgs> input)
            {
                skater.Velocity.X += 10 * input.Value.Thrust * input.Seconds;
                skater.Pos.X += skater.Velocity.X * input.Seconds;
            }

            // In each frame, after Update:
            if (me.Replica != null) Show(me.Smooth().Pos);
        }
    }
}
