// Package api compares repgraph with its last release, by the rules in
// docs/compatibility.md.
//
// The Go packages and the examples are compared with a checkout of that release.
// For any other surface, a test writes a line for each feature, and gives the lines
// to [Check] or [CheckStored], which compare them with a record in the repository's
// api directory. Such a test stands beside what it describes, and its name starts
// with TestAPI, so that scripts/api runs it.
package api
