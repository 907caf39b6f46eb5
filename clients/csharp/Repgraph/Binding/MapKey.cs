using System;

namespace Repgraph.Binding
{
    /// <summary>Converts the key of a map, which is always one cell, without allocating.</summary>
    internal static class MapKey
    {
        [ThreadStatic]
        private static Cell[]? scratch;

        public static T Load<T>(Bind<T> bind, Cell key)
        {
            (scratch ??= new Cell[1])[0] = key;
            return Binder.Load(bind, scratch, 0);
        }

        public static Cell Store<T>(Bind<T> bind, T key) => Binder.Store(bind, key, scratch ??= new Cell[1])[0];
    }
}
