// Package tsinterop holds only tests, which give the TypeScript and C# clients the
// packets that a Go client got, and compare what they make of them.
// Others have them play against a Go server. It also makes clients/corpus.
//
// The TypeScript ones need Node, so they run only if REPGRAPH_REQUIRE_NODE is set, after
// "npm run build:tests" in clients/ts. "scripts/test typescript" does both, and
// "scripts/test csharp" does the like for C#.
package tsinterop
