using System;
using System.Collections.Generic;

namespace Repgraph
{
    /// <summary>What a patch says of one field.</summary>
    internal struct FieldPatch
    {
        public Field Field;
        /// <summary>An open sets the field to zero, and none of the rest applies.</summary>
        public bool Zeroed;
        public Move Move;
        /// <summary>Where its whole value is among the patch's cells, unless it has a move, edits or deltas.</summary>
        public int At;
        public Edits? Edits;
        public byte[][]? Deltas;
        public long Version;
    }

    /// <summary>An open or an update, parsed and checked but not yet applied. Patches are reused.</summary>
    internal sealed class Patch
    {
        private const int MaxDeltas = 16;

        public bool IsOpen;
        /// <summary>The first Count are this patch's.</summary>
        public FieldPatch[] Fields = new FieldPatch[2];
        public int Count;
        /// <summary>What went wrong in applying it, and with which of the client's fields.</summary>
        public List<(Field Field, string Problem, Exception? Cause)>? Faults;

        private Cell[] cells = Array.Empty<Cell>();
        private int cellsUsed;

        public Span<Cell> ValueOf(in FieldPatch part) => new(cells, part.At, part.Field.Type.Size);

        public void Blame(Field field, string problem, Exception? cause = null) => (Faults ??= new()).Add((field, problem, cause));

        public void Add(Field field)
        {
            if (Count == Fields.Length) Array.Resize(ref Fields, 2 * Count);
            ref FieldPatch part = ref Fields[Count++];
            part.Field = field;
            part.Zeroed = false;
            part.Edits = null;
            part.Deltas = null;
        }

        private void Begin(bool isOpen)
        {
            IsOpen = isOpen;
            Count = cellsUsed = 0;
            Faults = null;
        }

        public void ReadOpen(BitReader reader, Layout layout)
        {
            Begin(isOpen: true);
            if (reader.Bool()) FieldGroup.ReadMask(reader, layout.Fields, this);
            int zeroed = Count;
            for (int i = 0; i < zeroed; i++) Fields[i].Zeroed = true;
            FieldGroup.ReadMask(reader, layout.Fields, this);
            for (int i = zeroed; i < Count; i++) ReadVersioned(reader, ref Fields[i]);
        }

        /// <summary>Reads each field whole, as a class's defaults are given.</summary>
        public void ReadAll(BitReader reader, Layout layout)
        {
            Begin(isOpen: true);
            foreach (Field field in layout.Fields)
            {
                Add(field);
                ReadWhole(reader, ref Fields[Count - 1]);
            }
        }

        public void ReadUpdate(BitReader reader, Layout layout, Height height)
        {
            Begin(isOpen: false);
            foreach (FieldGroup group in layout.Groups)
            {
                int first = Count;
                group.ReadSet(reader, this);
                for (int i = first; i < Count; i++) ReadChange(reader, ref Fields[i], height);
            }
        }

        private void ReadChange(BitReader reader, ref FieldPatch part, Height height)
        {
            Field field = part.Field;
            if (field.Motion != null) field.Motion.ReadMove(reader, height, ref part.Move);
            else if (field.Form == Form.Whole || !reader.Bool()) ReadVersioned(reader, ref part);
            else if (field.Form == Form.Deltas) ReadDeltas(reader, ref part);
            else part.Edits = Edits.Read(reader, (CollectionType)field.Type);
        }

        private void ReadVersioned(BitReader reader, ref FieldPatch part)
        {
            if (part.Field.Form == Form.Deltas) part.Version = reader.Uvar();
            ReadWhole(reader, ref part);
        }

        private void ReadWhole(BitReader reader, ref FieldPatch part)
        {
            if (part.Field.Motion != null)
            {
                part.Field.Motion.ReadWhole(reader, ref part.Move);
                return;
            }
            part.At = cellsUsed;
            cellsUsed += part.Field.Type.Size;
            if (cellsUsed > cells.Length) Array.Resize(ref cells, 2 * cellsUsed);
            ValueOf(part).Clear();
            part.Field.Type.Read(reader, ValueOf(part));
        }

        private static void ReadDeltas(BitReader reader, ref FieldPatch part)
        {
            part.Version = reader.Uvar();
            part.Deltas = new byte[reader.Count(MaxDeltas)][];
            for (int i = 0; i < part.Deltas.Length; i++) part.Deltas[i] = reader.Bytes(part.Field.Type.Description.Limit);
        }
    }
}
