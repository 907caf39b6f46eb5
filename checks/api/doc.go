// Package api holds what repgraph promises to the records in the repository's
// api directory. A test describes one surface, with a line for each feature, and
// gives the lines to [Check]. The tests of the Go packages, the TypeScript client
// and the frozen files are here; the others are beside what they describe.
// docs/compatibility.md has the rules.
package api
