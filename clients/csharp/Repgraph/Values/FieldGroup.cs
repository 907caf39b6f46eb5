using System;

namespace Repgraph
{
    /// <summary>
    /// 64 fields of a layout, or the rest of them. An update says which of a group's fields it has, and then gives those.
    /// </summary>
    internal sealed class FieldGroup
    {
        public const int Size = 64;

        private readonly Field[] fields;
        /// <summary>The motion fields that everyone sees. Most updates have just those, or just the position.</summary>
        private readonly Field[] usual;
        /// <summary>Empty if that is not usual, or is all that is.</summary>
        private readonly Field[] position;

        public FieldGroup(Field[] fields)
        {
            this.fields = fields;
            usual = Array.FindAll(fields, field => field.Motion != null && field.Description.Condition == "");
            position = Array.FindAll(usual, field => usual.Length > 1 && field.Type.Kind == Kind.Position);
        }

        /// <summary>Reads which of the group's fields an update has, and adds them to its patch.</summary>
        public void ReadSet(BitReader reader, Patch patch)
        {
            Field[]? set = usual.Length > 0 && reader.Bool() ? usual : position.Length > 0 && reader.Bool() ? position : null;
            if (set == null) ReadMask(reader, fields, patch);
            else foreach (Field field in set) patch.Add(field);
        }

        /// <summary>Reads a mask of some fields, and adds those that are in it to a patch.</summary>
        public static void ReadMask(BitReader reader, Field[] fields, Patch patch)
        {
            if (fields.Length <= 8 || reader.Bool())
            {
                foreach (Field field in fields)
                {
                    if (reader.Bool()) patch.Add(field);
                }
                return;
            }
            for (int index = -1; reader.Bool();)
            {
                index = reader.Index(index, fields.Length);
                patch.Add(fields[index]);
            }
        }
    }
}
