// Joins the game of examples/browser, walks to the nearest chest that is shut, opens it and boasts.
//
//   go run ./examples/browser
//   dotnet run --project clients/csharp/Samples/Console [URL]
using System;
using System.Linq;
using System.Threading;
using Meadow;
using Repgraph;

using var client = new MeadowClient();
var me = new Prediction<WalkerState, MoveArgs>(client.Classes.Walker, client.Inputs.Move, Walk);
bool done = false;

client.Completed += () => Console.WriteLine($"{me.State.Name} sees {client.Classes.Walker.Count} walkers");
client.Classes.Walker.OnField(WalkerFields.Gold, (walker, old) =>
    client.Commands.Say.Send(new() { Text = $"I found {walker.State.Gold - old.Gold} gold" }));
client.Calls.Chat.Received += chat =>
{
    Console.WriteLine($"{chat.Name}: {chat.Text}");
    done |= chat.Speaker == client.Pawn?.Id;
};
client.GaveUp += reason => throw new ConnectionException(reason);
client.Inputs.Move.Sample(Steer);
client.Connect(new Endpoint { WebSocket = args.FirstOrDefault() ?? "ws://127.0.0.1:8080/play" });

while (!done) Frame();
client.Close();
while (client.IsClosing) Frame();

void Frame()
{
    client.Update();
    Thread.Sleep(15);
}

MeadowState Rules() => client.Classes.Meadow.FirstOrDefault()?.State ?? default;

MoveArgs Steer()
{
    var here = me.State.Pos;
    double Distance(Replica<ChestState> to) => Math.Sqrt(Math.Pow(to.State.Pos.X - here.X, 2) + Math.Pow(to.State.Pos.Y - here.Y, 2));
    int Toward(double from, double to) => Math.Abs(to - from) < Rules().Stride ? 0 : Math.Sign(to - from);

    if (client.Classes.Chest.Where(chest => !chest.State.Open).OrderBy(Distance).FirstOrDefault() is not { } nearest) return default;
    if (Distance(nearest) < Rules().Reach) client.Commands.Unlock.Send(new() { Chest = nearest.Id });
    return new() { DX = Toward(here.X, nearest.State.Pos.X), DY = Toward(here.Y, nearest.State.Pos.Y) };
}

// This repeats the server's walk, so that a move shows before the server has made it.
void Walk(ref WalkerState walker, InputFrame<MoveArgs> input)
{
    if (input.Value is { DX: 0, DY: 0 }) return;
    MeadowState rules = Rules();
    walker.Heading = Math.Atan2(input.Value.DY, input.Value.DX);
    walker.Pos.X = Math.Clamp(walker.Pos.X + rules.Stride * Math.Cos(walker.Heading), -rules.Edge, rules.Edge);
    walker.Pos.Y = Math.Clamp(walker.Pos.Y + rules.Stride * Math.Sin(walker.Heading), -rules.Edge, rules.Edge);
}
