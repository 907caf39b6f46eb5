// Package tsinterop records what a Go client gets and makes of it, so that the
// TypeScript client can be given the same packets. Its tests compare the two.
//
// Those tests need Node, so they run only if REPGRAPH_REQUIRE_NODE is set, after
// "npm run build:tests" in clients/ts. "scripts/test typescript" does both.
package tsinterop
