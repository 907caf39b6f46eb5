// Stand-ins for the little of Unity and Godot that the samples use, so that those are compiled. They do nothing.

namespace UnityEngine
{
    public class Object
    {
        public static T Instantiate<T>(T original) where T : Object => original;

        public static void Destroy(Object target) { }
    }

    public class GameObject : Object
    {
        public Transform transform { get; } = new();
    }

    public class Transform
    {
        public Vector3 position { get; set; }
    }

    public readonly struct Vector3
    {
        public Vector3(float x, float y, float z) { }
    }

    public class MonoBehaviour : Object { }

    public static class Input
    {
        public static float GetAxisRaw(string axisName) => 0;
    }

    public static class Debug
    {
        public static void Log(object message) { }
    }
}

namespace Godot
{
    public class Node
    {
        public virtual void _Ready() { }

        public virtual void _Process(double delta) { }

        public virtual void _ExitTree() { }

        public void QueueRedraw() { }
    }

    public class Node2D : Node
    {
        public virtual void _Draw() { }

        public void DrawCircle(Vector2 position, float radius, Color color) { }
    }

    public readonly struct Vector2
    {
        public Vector2(float x, float y) { }
    }

    public readonly struct Color
    {
        public static Color FromHsv(float hue, float saturation, float value) => default;
    }

    public static class Input
    {
        public static float GetAxis(string negativeAction, string positiveAction) => 0;
    }

    public static class GD
    {
        public static void Print(string what) { }

        public static void PushWarning(string message) { }
    }
}
