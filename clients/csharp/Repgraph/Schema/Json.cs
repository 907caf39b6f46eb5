using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text;

namespace Repgraph
{
    /// <summary>
    /// A JSON value. .NET Standard has no reader that works without reflection. A key that is missing gives a value that
    /// is zero, false and empty, as in a description. A value of the wrong kind throws a FormatException.
    /// </summary>
    internal readonly struct Json
    {
        private const int MaxDepth = 256;

        /// <summary>Null, a bool, a double, a string, a list or a dictionary.</summary>
        public readonly object? Value;

        public Json(object? value) => Value = value;

        public bool IsNull => Value == null;
        public bool Bool => As(false);
        public double Number => As(0.0);
        public string Text => As("");
        public IReadOnlyList<Json> Items => As<IReadOnlyList<Json>>(Array.Empty<Json>());
        public Dictionary<string, Json> Members => As<Dictionary<string, Json>?>(null) ?? new();
        public Json this[string key] => Members.GetValueOrDefault(key);
        public Json this[int index] => Items[index];

        public long Whole(long least, long most)
        {
            double number = Number;
            if (number < least || number > most || number != Math.Floor(number))
            {
                throw new FormatException($"{number} is not a whole number from {least} to {most}");
            }
            return (long)number;
        }

        private T As<T>(T zero) => Value switch
        {
            null => zero,
            T value => value,
            _ => throw new FormatException("a value is of the wrong kind"),
        };

        public bool SameAs(Json other) => (Value, other.Value) switch
        {
            (List<Json> a, List<Json> b) => a.Count == b.Count && a.Zip(b, (x, y) => x.SameAs(y)).All(same => same),
            (Dictionary<string, Json> a, Dictionary<string, Json> b) =>
                a.Count == b.Count && a.All(member => b.TryGetValue(member.Key, out Json theirs) && member.Value.SameAs(theirs)),
            _ => Equals(Value, other.Value),
        };

        public static Json Parse(string text)
        {
            var parser = new Parser(text);
            Json value = parser.Value(0);
            if (!parser.AtEnd()) throw parser.Unexpected();
            return value;
        }

        private sealed class Parser
        {
            private readonly string text;
            private int at;

            public Parser(string text) => this.text = text;

            public FormatException Unexpected() => new($"it is not JSON at character {at}");

            public bool AtEnd()
            {
                while (at < text.Length && char.IsWhiteSpace(text[at])) at++;
                return at == text.Length;
            }

            private bool Take(string token)
            {
                bool found = !AtEnd() && string.CompareOrdinal(text, at, token, 0, token.Length) == 0;
                if (found) at += token.Length;
                return found;
            }

            private void Expect(string token)
            {
                if (!Take(token)) throw Unexpected();
            }

            public Json Value(int depth)
            {
                if (depth > MaxDepth) throw new FormatException("it is nested too deeply");
                if (Take("\"")) return new Json(RestOfString());
                if (Take("{")) return new Json(RestOfObject(depth));
                if (Take("[")) return new Json(RestOfArray(depth));
                if (Take("true")) return new Json(true);
                if (Take("false")) return new Json(false);
                return Take("null") ? default : new Json(Number());
            }

            private Dictionary<string, Json> RestOfObject(int depth)
            {
                var members = new Dictionary<string, Json>();
                while (!Take("}"))
                {
                    if (members.Count > 0) Expect(",");
                    Expect("\"");
                    string key = RestOfString();
                    Expect(":");
                    members[key] = Value(depth + 1);
                }
                return members;
            }

            private List<Json> RestOfArray(int depth)
            {
                var items = new List<Json>();
                while (!Take("]"))
                {
                    if (items.Count > 0) Expect(",");
                    items.Add(Value(depth + 1));
                }
                return items;
            }

            private double Number()
            {
                int start = at;
                while (at < text.Length && text[at] is (>= '0' and <= '9') or '-' or '+' or '.' or 'e' or 'E') at++;
                return at > start ? DecimalText.Parse(text[start..at]) : throw Unexpected();
            }

            private char Next() => at < text.Length ? text[at++] : throw Unexpected();

            private string RestOfString()
            {
                var result = new StringBuilder();
                for (char c = Next(); c != '"'; c = Next()) result.Append(c == '\\' ? Escaped() : c);
                return result.ToString();
            }

            private char Escaped()
            {
                char c = Next();
                if (c == 'u') return (char)int.Parse($"{Next()}{Next()}{Next()}{Next()}", NumberStyles.AllowHexSpecifier);
                int index = "\"\\/bfnrt".IndexOf(c);
                return index >= 0 ? "\"\\/\b\f\n\r\t"[index] : throw Unexpected();
            }
        }
    }
}
