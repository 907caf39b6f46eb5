// Package tsinterop holds only tests, which give the TypeScript client the
// packets that a Go client got, and compare what the two make of them.
// Others have it play against a Go server.
//
// Those tests need Node, so they run only if REPGRAPH_REQUIRE_NODE is set, after
// "npm run build:tests" in clients/ts. "scripts/test typescript" does both.
package tsinterop
