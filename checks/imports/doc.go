// Package imports holds only tests: of which package may import which, and of
// what a program links by importing one.
package imports
