using System;
using System.Collections.Generic;
using System.Linq;

namespace Repgraph
{
    /// <summary>A field of a class or a call, or a member of a struct.</summary>
    internal sealed class FieldDescription
    {
        private const int MaxFields = 4096;

        public readonly string Name, Condition, Update;
        public readonly bool Handled, Facing;
        public readonly TypeDescription Type;

        private FieldDescription(Json field, bool prune)
        {
            Name = field["name"].Text;
            Condition = field["condition"].Text;
            Update = field["update"].Text;
            Handled = field["handled"].Bool;
            Facing = field["facing"].Bool;
            Type = new TypeDescription(field["type"], prune);
            bool sound = Update switch
            {
                "elements" => Type.Kind is Kind.Slice or Kind.Map or Kind.List,
                "deltas" => Type.Kind == Kind.Custom,
                _ => Update == "",
            };
            if (!sound) throw new FormatException("a field's update is wrong");
        }

        public static FieldDescription[] ParseAll(Json fields, bool prune)
        {
            CheckNames(fields);
            if (fields.Items.Count > MaxFields) throw new FormatException("there are too many fields");
            return fields.Items.Select(field => new FieldDescription(field, prune)).ToArray();
        }

        /// <summary>Checks that a list has things with distinct names.</summary>
        public static void CheckNames(Json list)
        {
            var names = new HashSet<string>();
            if (!list.Items.All(item => names.Add(item["name"].Text))) throw new FormatException("a name is described twice");
        }
    }
}
