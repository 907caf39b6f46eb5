using System;
using System.Collections.Generic;

namespace Repgraph
{
    internal readonly struct FieldChange
    {
        public readonly Field Field;
        /// <summary>False if the game had predicted the new value.</summary>
        public readonly bool Differs;
        public readonly List<ElementChange>? Elements;

        public FieldChange(Field field, bool differs, List<ElementChange>? elements = null) =>
            (Field, Differs, Elements) = (field, differs, elements);
    }

    /// <summary>One object's state as last received, and the game's copy of it. Each method can list the fields that it changes.</summary>
    internal sealed class Mirror
    {
        /// <summary>The version of a field with deltas that has missed a change. It ignores deltas until it is sent whole.</summary>
        private const long NoVersion = -1;

        private readonly Layout layout;
        /// <summary>The numbers of each motion field. Every open sets them.</summary>
        private readonly Steps[] steps;
        private Dictionary<Field, long>? versions;

        /// <summary>The game's copy.</summary>
        public readonly Cell[] State;
        /// <summary>The same array as State until the game edits that, so only predicted objects pay for two.</summary>
        public Cell[] Received;
        /// <summary>Counts the changes to State that the game did not make.</summary>
        public long Revision = 1;
        /// <summary>For a class that is bridged, the numbers of the server's motion fields.</summary>
        public Steps[]? ServerSteps;

        public Mirror(Layout layout, Cell[] state)
        {
            this.layout = layout;
            State = Received = layout.Clone(state);
            steps = new Steps[layout.MotionFields];
        }

        public bool IsEdited => Received != State;

        public void Edit()
        {
            if (!IsEdited) Received = layout.Clone(State);
        }

        /// <summary>Gives both copies a state, and forgets that the game has made edits.</summary>
        public void Restart(Cell[] baseline)
        {
            layout.Copy(baseline, State);
            Received = State;
            versions = null;
            Revision++;
        }

        /// <summary>An open stands for a whole state: the baseline, with some fields zeroed and its own on top.</summary>
        public void Apply(Patch patch, Cell[] baseline, List<FieldChange>? changes)
        {
            if (patch.IsOpen) FillUnsent(patch, baseline, changes);
            for (int i = 0; i < patch.Count; i++)
            {
                ref FieldPatch part = ref patch.Fields[i];
                Field field = part.Field;
                if (part.Zeroed) continue;
                if (field.Motion != null) Move(field, field.Motion, part.Move, changes);
                else if (part.Edits != null) Merge(field, part.Edits, changes);
                else if (field.Form == Form.Deltas) Follow(field, patch, part, changes);
                else Replace(field, patch.ValueOf(part), changes);
            }
        }

        private void FillUnsent(Patch patch, Cell[] baseline, List<FieldChange>? changes)
        {
            var sources = new Cell[]?[layout.Fields.Length];
            Array.Fill(sources, baseline);
            for (int i = 0; i < patch.Count; i++) sources[patch.Fields[i].Field.Index] = patch.Fields[i].Zeroed ? layout.Zero : null;
            foreach (Field field in layout.Fields)
            {
                if (sources[field.Index] is not { } source) continue;
                if (field.Motion != null) steps[field.MotionIndex] = field.Motion.Quantize(field.In(source));
                if (field.Form == Form.Array) source[field.Offset].Items.Shared = true;
                Replace(field, field.In(source), changes);
            }
        }

        private void Move(Field field, MotionType type, in Move move, List<FieldChange>? changes)
        {
            move.ApplyTo(ref steps[field.MotionIndex]);
            if (type.Store(steps[field.MotionIndex], field.In(Received))) PassOn(field, changes);
        }

        /// <summary>Gives a field a whole value.</summary>
        public void Replace(Field field, ReadOnlySpan<Cell> value, List<FieldChange>? changes)
        {
            if (field.Type.Equal(field.In(Received), value)) return;
            if (field.Form == Form.Elements)
            {
                Merge(field, Edits.Between((CollectionType)field.Type, Received[field.Offset].Items, value[0].Items), changes);
                return;
            }
            value.Slice(0, field.Type.Size).CopyTo(field.In(Received));
            PassOn(field, changes);
        }

        /// <summary>Gives the game's copy the whole of a field that has changed.</summary>
        private void PassOn(Field field, List<FieldChange>? changes)
        {
            bool differs = !IsEdited || !field.Equal(State, Received);
            if (IsEdited) field.In(Received).CopyTo(field.In(State));
            Note(new FieldChange(field, differs), changes);
        }

        private void Note(in FieldChange change, List<FieldChange>? changes)
        {
            Revision++;
            changes?.Add(change);
        }

        /// <summary>Edits a collection. If the game has its own, it gets only the elements that changed.</summary>
        public void Merge(Field field, Edits edits, List<FieldChange>? changes)
        {
            var type = (CollectionType)field.Type;
            bool follows = State[field.Offset].Object == Received[field.Offset].Object;
            List<ElementChange>? log = field.Form == Form.Elements && (changes != null || !follows) ? new() : null;
            if (!edits.Apply(type, field.In(Received), log)) return;
            if (!follows && log == null)
            {
                PassOn(field, changes);
                return;
            }
            if (follows) State[field.Offset] = Received[field.Offset];
            bool differs = follows || Edits.Repeat(type, log!, Received[field.Offset].Items, field.In(State));
            Note(new FieldChange(field, differs, log), changes);
        }

        /// <summary>Brings a field with deltas to its new version. If the game's function throws, the patch has the fault.</summary>
        public void Follow(Field field, Patch patch, in FieldPatch part, List<FieldChange>? changes)
        {
            versions ??= new();
            long held = versions.GetValueOrDefault(field);
            if (part.Deltas == null)
            {
                versions[field] = part.Version;
                Replace(field, patch.ValueOf(part), changes);
                return;
            }
            if (held == NoVersion) return;
            long behind = part.Version - held;
            if (behind < 0 || behind > part.Deltas.Length)
            {
                throw new MalformedException("an update does not follow the state last received");
            }
            byte[] value = Received[field.Offset].Bytes;
            try
            {
                foreach (byte[] delta in part.Deltas.AsSpan(part.Deltas.Length - (int)behind)) value = field.ApplyDelta!(value, delta);
            }
            catch (Exception error)
            {
                versions[field] = NoVersion;
                patch.Blame(field, $"its ApplyDelta threw: {error.Message}", error);
                return;
            }
            versions[field] = part.Version;
            Replace(field, new[] { new Cell { Object = value } }, changes);
        }
    }
}
