using System;
using System.Collections.Generic;
using System.Threading.Tasks;

namespace Repgraph.Tests
{
    /// <summary>Assertions.</summary>
    internal static class Want
    {
        public static void True(bool holds, string what)
        {
            if (!holds) throw new Exception($"it is not so that {what}");
        }

        public static void Equal<T>(T got, T wanted, string what = "it")
        {
            if (!Equals(got, wanted)) throw new Exception($"{what} is {got}, and should be {wanted}");
        }

        public static void Items<T>(IEnumerable<T> got, params T[] wanted) => Equal(string.Join(", ", got), string.Join(", ", wanted));

        public static void Contains(string? text, string part) => True(text?.Contains(part) == true, $"\"{text}\" has \"{part}\"");

        public static T Throws<T>(Action action, string message = "") where T : Exception
        {
            try
            {
                action();
            }
            catch (T error)
            {
                Contains(error.Message, message);
                return error;
            }
            throw new Exception($"no {typeof(T).Name} was thrown");
        }

        /// <summary>Returns the result of a task that must have ended.</summary>
        public static T Result<T>(Task<T> task)
        {
            True(task.IsCompleted, "the task has ended");
            return task.GetAwaiter().GetResult();
        }
    }
}
