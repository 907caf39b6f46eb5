using System;
using System.Collections.Generic;

namespace Repgraph
{
    /// <summary>One class, and what a client keeps for it.</summary>
    internal sealed class ClassDefinition
    {
        /// <summary>It is -1 for a class that only the server has.</summary>
        public readonly int Number;
        public readonly Json Description;
        public readonly bool IsSubobject;
        public readonly Layout Layout;
        public readonly Cell[] Defaults;
        /// <summary>Holds a state on its way to or from one of the game's structs.</summary>
        public readonly Cell[] Scratch;
        public readonly ClassCallbacks Callbacks = new();
        /// <summary>The replicas that have entered and not left, in no order.</summary>
        public readonly List<Replica> Entered = new();

        /// <summary>Makes a replica of the game's type.</summary>
        public Func<World, ClassDefinition, Replica> Make = (world, definition) => new Replica(world, definition);
        /// <summary>Set while the server's class is not quite this one.</summary>
        public ClassBridge? Bridge;
        /// <summary>Its objects have tracks.</summary>
        public bool IsSmoothed;

        public ClassDefinition(int number, Json description)
            : this(number, description, Layout.Of(description))
        {
            byte[] defaults = EncodedDefaults(description);
            if (defaults.Length > 0) Layout.Read(new BitReader().Start(defaults), Defaults);
        }

        public ClassDefinition(int number, Json description, Layout layout)
        {
            (Number, Description, Layout) = (number, description, layout);
            IsSubobject = description["subobject"].Bool;
            Defaults = layout.Clone(layout.Zero);
            Scratch = new Cell[layout.Size];
        }

        public string Name => Layout.Name;

        /// <summary>The fields as the server sends them.</summary>
        public Layout WireLayout => Bridge?.Server ?? Layout;

        public static byte[] EncodedDefaults(Json description) => Convert.FromBase64String(description["defaults"].Text);
    }
}
