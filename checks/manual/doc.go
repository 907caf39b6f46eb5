// Package manual holds only tests: that the Go code in README.md and docs is
// compiled, and that their links lead somewhere.
package manual
