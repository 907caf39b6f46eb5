using System;
using System.Linq;
using System.Reflection;

namespace Repgraph.Tests
{
    /// <summary>
    /// Runs each public method of the classes in one folder's suite, or of one class. The suites other than Unit need a
    /// server or its recordings, so the Go tests in checks/tsinterop start them.
    /// </summary>
    internal static class Program
    {
        /// <summary>Those after the name of the suite.</summary>
        public static string[] Arguments { get; private set; } = Array.Empty<string>();

        private static int Main(string[] args)
        {
            string suite = args.FirstOrDefault() ?? "Unit";
            Arguments = args.Skip(1).ToArray();
            MethodInfo[] tests = typeof(Program).Assembly.GetTypes()
                .Where(type => type.GetCustomAttribute<SuiteAttribute>()?.Name == suite)
                .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static))
                .ToArray();
            int failed = tests.Count(test => !Passes(test));
            Console.Error.WriteLine($"{suite}: {tests.Length - failed} of {tests.Length} passed");
            return failed == 0 && tests.Length > 0 ? 0 : 1;
        }

        private static bool Passes(MethodInfo test)
        {
            try
            {
                test.Invoke(null, null);
                return true;
            }
            catch (TargetInvocationException error)
            {
                Console.Error.WriteLine($"FAILED {test.Name}: {error.InnerException}");
                return false;
            }
        }
    }

    [AttributeUsage(AttributeTargets.Class)]
    internal sealed class SuiteAttribute : Attribute
    {
        public SuiteAttribute(string name) => Name = name;

        public string Name { get; }
    }
}
