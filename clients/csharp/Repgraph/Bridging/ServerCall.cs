using System;

namespace Repgraph
{
    /// <summary>One of the server's calls, as it is on the wire.</summary>
    internal sealed class ServerCall
    {
        public readonly int Number;
        public readonly CallKind Kind;
        public readonly bool IsReliable, HasTarget, IsOnSubobject;
        /// <summary>Null if the client's build lacks it.</summary>
        public readonly CallDefinition? Own;

        private readonly Converter converter;
        /// <summary>These are null if the client's own layout reads and writes the server's bits.</summary>
        private readonly Layout? layout;
        private readonly Plan? inward, outward;
        private readonly Cell[] cells = Array.Empty<Cell>();

        public ServerCall(int number, Json description, bool isOnSubobject, CallDefinition? own, Converter converter)
        {
            (Number, IsOnSubobject, Own, this.converter) = (number, isOnSubobject, own, converter);
            Kind = CallDefinition.KindOf(description);
            IsReliable = description["reliable"].Bool;
            HasTarget = description["class"].Text != "";
            if (own == null) return;
            if (RoleOf(description) != RoleOf(own.Description))
            {
                throw Converter.Refusal(own.Name, RoleOf(description), RoleOf(own.Description), "give it a new name");
            }
            if (description["fields"].SameAs(own.Description["fields"])) return;
            layout = Layout.Of(description, prune: true);
            inward = new Plan(layout.Fields, own.Layout.Fields, own.Name, converter, outward: false);
            outward = new Plan(layout.Fields, own.Layout.Fields, own.Name, converter, outward: true);
            cells = new Cell[layout.Size];
        }

        /// <summary>Says all of a call that must be the same on both sides.</summary>
        private static string RoleOf(Json call)
        {
            string kind = CallDefinition.KindOf(call).ToString().ToLowerInvariant(), target = call["class"].Text;
            return (kind == "input" ? "an " : "a ") + kind + (target == "" ? "" : $" on {target}");
        }

        /// <summary>Reads its arguments in the client's terms. If it returns a fault, the call must not be made.</summary>
        public Fault? Read(BitReader reader, Cell[] args)
        {
            if (layout == null)
            {
                Own!.Layout.Read(reader, args);
                return null;
            }
            layout.Read(reader, cells);
            Own!.Layout.Zero.CopyTo(args, 0);
            Fault? fault = null;
            foreach (var (server, own, convert) in inward!.Pairs)
            {
                converter.Misfit = null;
                convert(cells.AsSpan(server.Offset), args.AsSpan(own.Offset));
                if (converter.Misfit != null) fault ??= new Fault($"{converter.Misfit} this build's type", Own.Name, own.Field.Name);
            }
            return fault;
        }

        /// <summary>Returns the arguments of a command as the server has them. It throws for any that either build would refuse.</summary>
        public ArraySegment<byte> Write(BitWriter writer, Cell[] args)
        {
            ArraySegment<byte> written = Own!.Layout.WriteArguments(writer, args);
            if (layout == null) return written;
            try
            {
                converter.Allow(Layout.MaxCommandArguments);
                converter.Misfit = null;
                layout.Zero.CopyTo(cells, 0);
                foreach (Field field in layout.Fields) converter.Blank(field.Type, field.In(cells));
                outward!.Convert(args, cells);
                return converter.Misfit == null
                    ? layout.WriteArguments(writer, cells)
                    : throw new ArgumentException($"{Own.Name}: {converter.Misfit}");
            }
            catch (ArgumentException error)
            {
                throw new ArgumentException($"in the server's build, {error.Message}");
            }
        }
    }
}
