using System;
using System.Linq;

namespace Repgraph
{
    /// <summary>The fields of a class's state, or of a call's arguments.</summary>
    internal sealed class Layout
    {
        /// <summary>The most bytes in the arguments of a command.</summary>
        public const int MaxCommandArguments = 256 << 10;
        private const int FreeWeight = 512;

        public readonly string Name;
        public readonly Field[] Fields;
        public readonly FieldGroup[] Groups;
        public readonly TransformFields Transform;
        /// <summary>How many cells a state takes, and how many motion fields it has.</summary>
        public readonly int Size, MotionFields;
        /// <summary>The fields that can hold an ID, and those that hold something that is blended.</summary>
        public readonly Field[] Referring, Blended;
        /// <summary>The state that is all zero. It is never written to.</summary>
        public readonly Cell[] Zero;

        /// <summary>The fields whose items an update may edit in place.</summary>
        private readonly Field[] collections;

        public Layout(string name, FieldDescription[] fields)
        {
            Name = name;
            Fields = Field.LayOut(fields);
            Groups = Enumerable.Range(0, (Fields.Length + FieldGroup.Size - 1) / FieldGroup.Size)
                .Select(group => new FieldGroup(Fields.Skip(group * FieldGroup.Size).Take(FieldGroup.Size).ToArray()))
                .ToArray();
            Transform = new TransformFields(Fields);
            Size = Fields.Sum(field => field.Type.Size);
            MotionFields = Fields.Count(field => field.Motion != null);
            Referring = Array.FindAll(Fields, field => field.Type.HasRefs);
            Blended = Array.FindAll(Fields, field => field.Type.Blends);
            collections = Array.FindAll(Fields, field => field.Form is Form.Array or Form.Elements);
            Zero = new Cell[Size];
            foreach (Field field in Fields) field.Type.Clear(field.In(Zero));
        }

        /// <summary>Compiles a class or a call. A server's is pruned of the members that hold nothing.</summary>
        public static Layout Of(Json description, bool prune = false) =>
            new(description["name"].Text, FieldDescription.ParseAll(description["fields"], prune));

        /// <summary>Copies a state so that later updates leave the copy alone. With liveLists, they do edit its lists.</summary>
        public void Copy(Cell[] from, Cell[] to, bool liveLists = false)
        {
            for (int i = 0; i < Size; i++) to[i] = from[i];
            foreach (Field field in collections)
            {
                if (!liveLists || field.Type.Kind != Kind.List) from[field.Offset].Items.Shared = true;
            }
        }

        public Cell[] Clone(Cell[] state)
        {
            var copy = new Cell[Size];
            Copy(state, copy);
            return copy;
        }

        /// <summary>Reads each field whole.</summary>
        public Cell[] Read(BitReader reader, Cell[] state)
        {
            foreach (Field field in Fields) field.Type.Read(reader, field.In(state));
            return state;
        }

        /// <summary>Writes the arguments of a command, padded to their weight. It throws for any that the server would refuse.</summary>
        public ArraySegment<byte> WriteArguments(BitWriter writer, Cell[] args)
        {
            writer.Reset();
            long weight = 0;
            foreach (Field field in Fields)
            {
                field.Write(writer, args, Name);
                weight += field.Type.FixedWeight + field.Type.AddedWeight(field.In(args));
            }
            long size = Math.Max(writer.Data.Count, (weight - FreeWeight + 7) / 8);
            if (size > MaxCommandArguments)
            {
                throw new ArgumentException(
                    $"{Name}: its arguments count as {size} bytes; the limit is {MaxCommandArguments}, so send them in several commands");
            }
            while (writer.Data.Count < size) writer.Bits(0, 8);
            return writer.Data;
        }

        /// <summary>Returns a state as the server would hold it. It throws for a value that is out of range, unless that is zero.</summary>
        public Cell[] Quantize(Cell[] state)
        {
            Cell[] result = Clone(Zero);
            var writer = new BitWriter();
            foreach (Field field in Fields.Where(field => !field.Equal(state, Zero)))
            {
                field.Write(writer.Reset(), state, Name);
                field.Type.Read(new BitReader().Start(writer.Data), field.In(result));
            }
            return result;
        }

        /// <summary>Sets a state to the one that is a share of the way between two. What is not blended is as in the first.</summary>
        public void Blend(Cell[] state, Cell[] from, Cell[] to, double share)
        {
            Copy(from, state);
            if (share <= 0 || from == to) return;
            foreach (Field field in Blended) field.Type.Blend(field.In(state), field.In(to), share);
        }

        /// <summary>Returns the field with a path, or those of the nested struct with it.</summary>
        public Field[] Lookup(string path)
        {
            Field[] found = Array.FindAll(Fields, field => field.Name == path
                || field.Name.StartsWith(path + ".", StringComparison.Ordinal));
            if (found.Length > 0) return found;
            throw new ArgumentException($"{Name} has no field \"{path}\"; it has {string.Join(", ", Fields.Select(field => field.Name))}");
        }
    }
}
