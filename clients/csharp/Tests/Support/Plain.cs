using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text;
using System.Collections;
using System.Reflection;

namespace Repgraph.Tests
{
    /// <summary>Takes values to and from the JSON in which the Go tests record them.</summary>
    internal static class Plain
    {
        /// <summary>Returns a generated struct, or any part of one, in a form for <see cref="Compare"/>.</summary>
        public static object? Of(object? value)
        {
            if (value is null or string or DateTimeOffset or byte[] or Dictionary<string, object?> || value.GetType().IsPrimitive)
            {
                return value;
            }
            if (value is ReadOnlyMemory<byte> bytes) return bytes.ToArray();
            Type type = value.GetType();
            if (Is(type, typeof(Optional<>))) return (bool)Get(value, "HasValue")! ? Of(Get(value, "Value")) : null;
            if (value is not IEnumerable items)
            {
                return type.GetFields().ToDictionary(field => field.Name, field => Of(field.GetValue(value)));
            }
            if (!Is(type, typeof(Map<,>))) return items.Cast<object?>().Select(Of).ToList();
            return items.Cast<object>().ToDictionary(entry => $"{Get(entry, "Key")}", entry => Of(Get(entry, "Value")));
        }

        /// <summary>Does the same for a state of a client that has no generated types.</summary>
        public static Dictionary<string, object?> Of(Field[] fields, ReadOnlySpan<Cell> cells)
        {
            var whole = new Dictionary<string, object?>();
            foreach (Field field in fields)
            {
                string[] names = field.Name.Split('.');
                Dictionary<string, object?> holder = whole;
                foreach (string name in names[..^1])
                {
                    holder = (Dictionary<string, object?>)(holder[name] = holder.GetValueOrDefault(name)
                        ?? new Dictionary<string, object?>());
                }
                holder[names[^1]] = Of(field.Type, cells.Slice(field.Offset, field.Type.Size).ToArray());
            }
            return whole;
        }

        public static object? Of(WireType type, Cell[] value) => type switch
        {
            BoolType => value[0].Bits != 0,
            IntType { Unsigned: true } => (ulong)value[0].Bits,
            IntType or RefType => value[0].Bits,
            TextType => value[0].Text,
            BytesType => value[0].Bytes,
            StructType members => Of(members.Members, value),
            CollectionType collection => Of(collection, collection.ItemsOf(value)),
            MotionType { Size: > 1, Description: { Axes: { Length: > 0 } axes } } =>
                axes.Zip(value, (name, axis) => (name, axis)).ToDictionary(one => one.name, one => Number(type, one.axis)),
            MotionType { Size: > 1 } => value.Select(axis => Number(type, axis)).ToList(),
            _ => Number(type, value[0]),
        };

        private static object? Number(WireType type, Cell cell) =>
            type.Description.Narrow && (float)cell.Number == cell.Number ? (object)(float)cell.Number : cell.Number;

        private static object? Of(CollectionType type, Items items)
        {
            List<object?> values = Enumerable.Range(0, items.Count).Select(i => Of(type.Elem, items[i].ToArray())).ToList();
            if (type.Key == null) return type.Kind == Kind.Optional ? values.FirstOrDefault() : values;
            return Enumerable.Range(0, items.Count).ToDictionary(i => $"{Of(type.Key, new[] { items.KeyAt(i) })}", i => values[i]);
        }

        /// <summary>Returns where a value differs from what was recorded, or null.</summary>
        public static string? Compare(object? got, Json wanted)
        {
            switch (got)
            {
                case Dictionary<string, object?> members when wanted.Value is List<Json>: // a vector that is an array in Go
                    return Compare(members.Values.ToList(), wanted);
                case Dictionary<string, object?> members when wanted.Value is Dictionary<string, Json>:
                    Dictionary<string, Json> theirs = wanted["$map"].IsNull
                        ? wanted.Members
                        : wanted["$map"].Items.ToDictionary(entry => Text(entry[0]), entry => entry[1]);
                    if (!theirs.Keys.ToHashSet().SetEquals(members.Keys))
                    {
                        return $" has the keys {string.Join(' ', members.Keys)}, and not {string.Join(' ', theirs.Keys)}";
                    }
                    return members.Select(member => At(
                        member.Key, Compare(member.Value, theirs[member.Key]))).FirstOrDefault(found => found != null);
                case List<object?> items when wanted.Value is List<Json> list:
                    return items.Select((item, i) => i < list.Count ? At(
                        i, Compare(item, list[i])) : null).FirstOrDefault(found => found != null)
                        ?? (items.Count == list.Count ? null : $" has {items.Count} items, and not {list.Count}");
                default:
                    return IsSame(got, wanted) ? null : $" is {got ?? "null"}, and not {Write(wanted)}";
            }
        }

        private static string? At(object step, string? found) => found == null ? null : $".{step}{found}";

        private static string Text(Json value) => value.Value is double number ? $"{(long)number}" : value.Text;

        private static bool IsSame(object? got, Json wanted) => (got, wanted.Value) switch
        {
            (float ours, double theirs) => ours == (float)theirs,
            (int or long or ulong, double theirs) => Convert.ToDouble(got) == theirs,
            (long or ulong, string digits) => $"{got}" == digits,
            (byte[] bytes, string text) => Convert.ToBase64String(bytes) == text || Encoding.UTF8.GetString(bytes) == text,
            (byte[] time, Dictionary<string, Json>) when !wanted["$date"].IsNull => IsSame(TimeFormat.Decode(time), wanted),
            (byte[] bytes, Dictionary<string, Json>) => Convert.ToBase64String(bytes) == wanted["$bytes"].Text,
            (DateTimeOffset time, Dictionary<string, Json>) => time.ToUnixTimeMilliseconds() == wanted["$date"].Number,
            _ => Equals(got, wanted.Value),
        };

        public static void Want(object? got, Json wanted, string what)
        {
            if (Compare(Of(got), wanted) is { } found) throw new Exception(what + found);
        }

        /// <summary>Makes a generated struct of what was recorded.</summary>
        public static T To<T>(Json value) => (T)To(typeof(T), value);

        private static object To(Type type, Json value)
        {
            Type[] parts = type.GetGenericArguments();
            if (type.IsPrimitive || type == typeof(string)) return Convert.ChangeType(value.Value, type, CultureInfo.InvariantCulture)!;
            if (type == typeof(DateTimeOffset)) return DateTimeOffset.FromUnixTimeMilliseconds((long)value["$date"].Number);
            if (type == typeof(ReadOnlyMemory<byte>)) return new ReadOnlyMemory<byte>(Convert.FromBase64String(value["$bytes"].Text));
            if (Is(type, typeof(Optional<>))) return value.IsNull ? Activator.CreateInstance(type)! : Wrap(type, To(parts[0], value));
            if (Is(type, typeof(Slice<>)))
            {
                var array = Array.CreateInstance(parts[0], value.Items.Count);
                for (int i = 0; i < array.Length; i++) array.SetValue(To(parts[0], value[i]), i);
                return Wrap(type, array);
            }
            if (Is(type, typeof(Map<,>)))
            {
                var map = (IDictionary)Activator.CreateInstance(typeof(Dictionary<,>).MakeGenericType(parts))!;
                foreach (Json entry in value["$map"].Items) map[To(parts[0], entry[0])] = To(parts[1], entry[1]);
                return Wrap(type, map);
            }
            object made = Activator.CreateInstance(type)!;
            FieldInfo[] fields = type.GetFields();
            for (int i = 0; i < fields.Length; i++)
            {
                fields[i].SetValue(made, To(fields[i].FieldType, value.Value is List<Json> ? value[i] : value[fields[i].Name]));
            }
            return made;
        }

        private static bool Is(Type type, Type generic) => type.IsGenericType && type.GetGenericTypeDefinition() == generic;

        private static object? Get(object value, string property) => value.GetType().GetProperty(property)!.GetValue(value);

        private static object Wrap(Type type, object inner) => type.GetMethod("op_Implicit")!.Invoke(null, new[] { inner })!;

        public static string Write(Json value) => value.Value switch
        {
            null => "null",
            bool on => on ? "true" : "false",
            double number => number.ToString("G17", CultureInfo.InvariantCulture),
            string text => $"\"{text.Replace("\\", "\\\\").Replace("\"", "\\\"")}\"",
            List<Json> items => $"[{string.Join(',', items.Select(Write))}]",
            _ => $"{{{string.Join(',', value.Members.Select(member => $"\"{member.Key}\":{Write(member.Value)}"))}}}",
        };
    }
}
