using System;
using System.Linq;
using System.Text;

namespace Repgraph
{
    /// <summary>What the game placed under one name, and the FNV-1a hashes by which both sides know it.</summary>
    internal sealed class LevelData
    {
        public readonly ClassDefinition Class;
        public readonly Cell[] Baseline;
        /// <summary>Null if a field is zero where its range does not allow that. The server's state then comes whole.</summary>
        public readonly uint? Checksum;

        /// <summary>Throws if the state has a value that is out of range.</summary>
        public LevelData(ClassDefinition owner, Cell[] state)
        {
            Class = owner;
            Baseline = owner.Layout.Quantize(state);
            Checksum = ChecksumOf(owner.Layout, Baseline);
        }

        /// <summary>Returns what stands for a placed name on the wire. A subobject's level is empty.</summary>
        public static ulong KeyOf(string level, string name) =>
            Encoding.UTF8.GetBytes($"{level}\0{name}").Aggregate(0xcbf29ce484222325, (hash, next) => (hash ^ next) * 0x100000001b3);

        private static uint? ChecksumOf(Layout layout, Cell[] state)
        {
            var writer = new BitWriter();
            try
            {
                foreach (Field field in layout.Fields.Where(field => field.IsPublic)) field.Type.Write(writer, field.In(state));
            }
            catch (ArgumentException)
            {
                return null;
            }
            return writer.Data.Aggregate(0x811c9dc5, (hash, next) => (hash ^ next) * 0x01000193);
        }
    }
}
