using System;
using System.Collections.Generic;
using System.Linq;

namespace Repgraph
{
    /// <summary>The server's fields of a class that is not quite the client's. A patch is read with those, and then applied here.</summary>
    internal sealed class ClassBridge
    {
        /// <summary>One of the server's leaves that the client has too.</summary>
        private sealed class Link
        {
            public Leaf Server = null!, Own = null!;
            public Conversion Convert = null!;
            /// <summary>Set if the server's field travels by element.</summary>
            public CollectionConversion? Edits;
            /// <summary>Why the server's default does not fit, if it does not.</summary>
            public string? DefaultMisfit;
        }

        public readonly Layout Server;

        private readonly Layout own;
        private readonly Converter converter;
        /// <summary>By the index of the server's field.</summary>
        private readonly List<Link>[] links;
        /// <summary>The server's defaults in the client's terms, and the numbers of their motion fields.</summary>
        private readonly Cell[] defaults;
        private readonly Steps[] defaultSteps;

        // These hold what one patch does, by the index of the client's field.
        private readonly Cell[] next, moved = new Cell[4];
        private readonly bool[] touched;
        private readonly Edits?[] edits;
        private readonly int?[] versioned;

        public ClassBridge(Layout server, Layout own, byte[] encodedDefaults, Converter converter)
        {
            (Server, this.own, this.converter) = (server, own, converter);
            int count = own.Fields.Length;
            (next, touched, edits, versioned) = (new Cell[own.Size], new bool[count], new Edits?[count], new int?[count]);
            links = Array.ConvertAll(server.Fields, _ => new List<Link>());
            foreach (var (theirs, ours, convert) in new Plan(server.Fields, own.Fields, own.Name, converter, outward: false).Pairs)
            {
                string place = $"{own.Name}.{ours.Field.Name}";
                CheckManner(theirs, ours, place);
                var link = new Link { Server = theirs, Own = ours, Convert = convert };
                if (theirs.Field.Form is Form.Array or Form.Elements)
                {
                    link.Edits = new((CollectionType)theirs.Type, (CollectionType)ours.Type, place, converter, outward: false);
                }
                links[theirs.Field.Index].Add(link);
            }
            (defaults, defaultSteps) = (own.Clone(own.Zero), new Steps[server.MotionFields]);
            if (encodedDefaults.Length > 0) ReadDefaults(encodedDefaults);
        }

        private static void CheckManner(Leaf server, Leaf own, string place)
        {
            if (server.Field.Form == Form.Deltas && own.Field.Form != Form.Deltas)
            {
                throw Converter.Refusal(place, "sent as deltas", "sent whole", "deltas need a function that reads them; rename the field");
            }
            if (!own.Field.Description.Handled) return;
            if (!server.Field.Description.Handled) throw Converter.Refusal(place, "not handled", "handled", "rename the field");
            TypeDescription theirs = server.Type.Description, ours = own.Type.Description;
            if (theirs.Min == ours.Min && theirs.Max == ours.Max) return;
            throw Converter.Refusal(place, $"up to {theirs.Max}", $"up to {ours.Max}",
                "the number of the last command would wrap in another place; keep the field's type");
        }

        private void ReadDefaults(byte[] encoded)
        {
            var patch = new Patch();
            converter.Allow(encoded.Length);
            patch.ReadAll(new BitReader().Start(encoded), Server);
            foreach (FieldPatch part in patch.Fields.AsSpan(0, patch.Count))
            {
                ReadOnlySpan<Cell> value = ValueOf(patch, part, defaultSteps);
                foreach (Link link in links[part.Field.Index])
                {
                    converter.Misfit = null;
                    link.Convert(value.Slice(link.Server.Offset - part.Field.Offset), defaults.AsSpan(link.Own.Offset));
                    link.DefaultMisfit = converter.Misfit;
                }
            }
        }

        /// <summary>Returns the whole of one of the server's fields, in the server's terms.</summary>
        private ReadOnlySpan<Cell> ValueOf(Patch patch, in FieldPatch part, Steps[] steps)
        {
            if (part.Field.Motion == null) return patch.ValueOf(part);
            part.Move.ApplyTo(ref steps[part.Field.MotionIndex]);
            part.Field.Motion.Store(steps[part.Field.MotionIndex], moved);
            return moved;
        }

        /// <summary>Does what a mirror does with a patch of its own layout. What the server lacks has the baseline's value.</summary>
        public void Apply(Patch patch, Mirror mirror, Cell[] baseline, List<FieldChange>? changes)
        {
            Array.Fill(touched, patch.IsOpen);
            Array.Clear(edits, 0, edits.Length);
            Array.Clear(versioned, 0, versioned.Length);
            if (patch.IsOpen) StartOpen(patch, mirror, baseline);
            else mirror.Received.CopyTo(next, 0);
            for (int i = 0; i < patch.Count; i++)
            {
                if (!patch.Fields[i].Zeroed && links[patch.Fields[i].Field.Index].Count > 0) Translate(patch, i, mirror.ServerSteps!);
            }
            foreach (Field field in own.Fields)
            {
                if (edits[field.Index] is { } edited) mirror.Merge(field, edited, changes);
                else if (versioned[field.Index] is { } part) mirror.Follow(field, patch, patch.Fields[part], changes);
                else if (touched[field.Index]) mirror.Replace(field, field.In(next), changes);
            }
        }

        /// <summary>Gives the shared fields that an open leaves out the server's defaults, or zero if they are hidden.</summary>
        private void StartOpen(Patch patch, Mirror mirror, Cell[] baseline)
        {
            own.Copy(baseline, next);
            mirror.ServerSteps = (Steps[])defaultSteps.Clone();
            var named = new bool[Server.Fields.Length];
            foreach (FieldPatch part in patch.Fields.AsSpan(0, patch.Count))
            {
                named[part.Field.Index] = true;
                if (part.Field.Motion != null) mirror.ServerSteps[part.Field.MotionIndex] = default;
            }
            foreach (Link link in links.SelectMany(ofField => ofField))
            {
                bool defaulted = !named[link.Server.Field.Index];
                Span<Cell> value = (defaulted ? defaults : own.Zero).AsSpan(link.Own.Offset, link.Own.Type.Size);
                if (value[0].Object is Items items) items.Shared = true;
                value.CopyTo(next.AsSpan(link.Own.Offset));
                if (defaulted) Blame(patch, link, link.DefaultMisfit);
            }
        }

        /// <summary>Puts what the server said of one of its fields among the next values of the client's.</summary>
        private void Translate(Patch patch, int index, Steps[] steps)
        {
            ref FieldPatch part = ref patch.Fields[index];
            ReadOnlySpan<Cell> value = part.Edits == null && part.Field.Form != Form.Deltas ? ValueOf(patch, part, steps) : default;
            foreach (Link link in links[part.Field.Index])
            {
                Field field = link.Own.Field;
                Span<Cell> target = next.AsSpan(link.Own.Offset);
                (touched[field.Index], converter.Misfit) = (true, null);
                if (part.Field.Form == Form.Deltas) versioned[field.Index] = index;
                else if (part.Edits == null) link.Convert(value.Slice(link.Server.Offset - part.Field.Offset), target);
                else if (field.Form is Form.Elements or Form.Array) edits[field.Index] = link.Edits!.Convert(part.Edits);
                else EditCopy(link.Edits!.Convert(part.Edits), (CollectionType)link.Own.Type, target);
                Blame(patch, link, converter.Misfit);
            }
        }

        /// <summary>Is for a collection that the client's own field would get only whole.</summary>
        private static void EditCopy(Edits edited, CollectionType type, Span<Cell> collection)
        {
            collection[0].Items.Shared = true;
            edited.Apply(type, collection, null);
        }

        private static void Blame(Patch patch, Link link, string? misfit)
        {
            if (misfit != null) patch.Blame(link.Own.Field, $"{misfit} this build's type");
        }
    }
}
