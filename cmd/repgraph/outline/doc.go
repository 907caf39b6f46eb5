// Package outline reads a schema's description for the generators of types, tsgen and csgen.
package outline
