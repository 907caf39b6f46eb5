using System;
using System.Linq;

namespace Repgraph
{
    internal static class Hex
    {
        /// <summary>Returns null unless the text is pairs of hexadecimal digits.</summary>
        public static byte[]? Parse(string text) => text.Length % 2 == 0 && text.All(Uri.IsHexDigit)
            ? Enumerable.Range(0, text.Length / 2).Select(i => Convert.ToByte(text.Substring(2 * i, 2), 16)).ToArray()
            : null;
    }
}
