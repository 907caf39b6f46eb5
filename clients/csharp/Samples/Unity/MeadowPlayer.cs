#nullable enable
using System.Collections.Generic;
using Meadow;
using Repgraph;
using UnityEngine;

/// <summary>Joins the game of examples/browser. Put it on an object, give it a prefab, and add Meadow.g.cs to the project.</summary>
public sealed class MeadowPlayer : MonoBehaviour
{
    public string url = "ws://127.0.0.1:8080/play";
    public GameObject walkerPrefab = null!;

    private readonly Dictionary<Replica, GameObject> models = new();
    private readonly MeadowClient client = new();

    private void Start()
    {
        client.Classes.Walker.Entered += walker => models[walker] = Instantiate(walkerPrefab);
        client.Classes.Walker.Left += (walker, _) =>
        {
            if (models.Remove(walker, out GameObject? model)) Destroy(model);
        };
        client.Calls.Chat.Received += chat => Debug.Log($"{chat.Name}: {chat.Text}");
        client.Inputs.Move.Sample(() => new() { DX = (int)Input.GetAxisRaw("Horizontal"), DY = (int)Input.GetAxisRaw("Vertical") });
        client.Connect(new Endpoint { WebSocket = url });
    }

    private void Update()
    {
        client.Update();
        foreach (Replica<WalkerState> walker in client.Classes.Walker)
        {
            var at = walker.Smooth().Pos;
            models[walker].transform.position = new Vector3((float)at.X, 0, (float)at.Y);
        }
    }

    private void OnDestroy() => client.Dispose();
}
