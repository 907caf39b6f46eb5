using System;
using System.Collections.Generic;

namespace Repgraph
{
    /// <summary>What a number stands for: the text of a name, or the placed actor that a reference leads to.</summary>
    internal sealed class Symbol
    {
        public const int MaxCount = 1 << 23;
        private const int MaxText = 1 << 20;

        public readonly long Number;
        public readonly string Text = "";
        public readonly ulong Key;
        /// <summary>It is 0 for a name.</summary>
        public readonly long Id;

        public Symbol(BitReader reader)
        {
            Number = reader.Uvar(MaxCount - 1);
            if (reader.Bool()) (Key, Id) = (reader.Wide(64), reader.Id());
            else Text = reader.Text(MaxText);
            if (Text == "" && Id == 0) throw new MalformedException($"symbol {Number} stands for nothing");
        }
    }

    /// <summary>The symbols that a server's messages have defined, and not had forgotten.</summary>
    internal sealed class Glossary
    {
        private const int MaxSize = 256 << 20, Overhead = 32;

        private readonly Dictionary<long, Symbol> symbols = new();
        /// <summary>The IDs of the placed actors that are referred to, in case the game places its copy later.</summary>
        private readonly Dictionary<ulong, long> ids = new();
        private int size;

        public Symbol? Find(long number) => symbols.GetValueOrDefault(number);

        /// <summary>Returns the ID of the placed actor with a key, or 0.</summary>
        public long IdOf(ulong key) => ids.GetValueOrDefault(key);

        public void Define(Symbol symbol)
        {
            if (!symbols.TryAdd(symbol.Number, symbol)) throw new MalformedException($"symbol {symbol.Number} is defined twice");
            size += symbol.Text.Length + Overhead;
            if (size > MaxSize) throw new MalformedException($"the symbols come to more than {MaxSize} bytes");
            if (symbol.Id > IdOf(symbol.Key)) ids[symbol.Key] = symbol.Id;
        }

        public void Forget(long number)
        {
            if (!symbols.Remove(number, out Symbol? symbol)) return;
            size -= symbol.Text.Length + Overhead;
            if (symbol.Id == IdOf(symbol.Key)) ids.Remove(symbol.Key);
        }

        /// <summary>Drops the ID of an actor that is gone, or whose name a later one has.</summary>
        public void TakeFate(ulong key, long id, bool gone)
        {
            if (IdOf(key) < id || (IdOf(key) == id && gone)) ids.Remove(key);
        }

        public void Clear()
        {
            symbols.Clear();
            ids.Clear();
            size = 0;
        }
    }

    /// <summary>The names that one payload or message may use: its own and, if there is a glossary, those of that.</summary>
    internal sealed class SymbolScope
    {
        private readonly Dictionary<long, Symbol> own = new();
        private Glossary? glossary;

        public SymbolScope Start(Glossary? shared)
        {
            own.Clear();
            glossary = shared;
            return this;
        }

        public void Define(Symbol symbol) => own[symbol.Number] = symbol;

        public string Text(long number) => (own.GetValueOrDefault(number) ?? glossary?.Find(number)) is { Id: 0 } symbol
            ? symbol.Text
            : throw new MalformedException($"symbol {number} is unknown");
    }
}
