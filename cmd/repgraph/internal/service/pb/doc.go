// Package pb is the Go code for proto/repgraph/v1/relevancy.proto.
package pb

//go:generate go -C ../../../../../tools/protogen run .
