namespace Repgraph.Binding
{
    /// <summary>A struct that "repgraph schema" has generated. Games need nothing in this namespace.</summary>
    public interface IStruct
    {
        /// <summary>Hands each member to the binder, in the order of the description.</summary>
        void Bind(ref Binder binder);
    }

    /// <summary>Hands one value, such as an element of a collection, to a binder.</summary>
    public delegate void Bind<T>(ref Binder binder, ref T value);
}
