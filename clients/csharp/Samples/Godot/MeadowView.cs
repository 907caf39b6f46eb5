using Godot;
using Meadow;
using Repgraph;

/// <summary>Joins the game of examples/browser. Attach it to a Node2D under a Camera2D, and add Meadow.g.cs to the project.</summary>
public partial class MeadowView : Node2D
{
    private const float PixelsPerMetre = 10;

    private readonly MeadowClient client = new(new ClientOptions { Log = GD.PushWarning });

    public override void _Ready()
    {
        client.Calls.Chat.Received += chat => GD.Print($"{chat.Name}: {chat.Text}");
        client.Inputs.Move.Sample(() => new() { DX = (int)Input.GetAxis("ui_left", "ui_right"), DY = (int)Input.GetAxis("ui_up", "ui_down") });
        client.Connect(new Endpoint { WebSocket = "ws://127.0.0.1:8080/play" });
    }

    public override void _Process(double delta)
    {
        client.Update();
        QueueRedraw();
    }

    public override void _Draw()
    {
        foreach (Replica<WalkerState> walker in client.Classes.Walker.Drawn())
        {
            WalkerState state = walker.Smooth();
            var at = new Vector2((float)state.Pos.X * PixelsPerMetre, (float)state.Pos.Y * PixelsPerMetre);
            DrawCircle(at, PixelsPerMetre / 2, Color.FromHsv(state.Hue / 360f, 0.6f, 0.9f));
        }
    }

    public override void _ExitTree() => client.Dispose();
}
