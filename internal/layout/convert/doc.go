// Package convert carries values between two versions of one struct: a remote layout,
// known only by its description, and a local one, which has a Go type.
//
// In match.go, [Match] pairs their fields by name into a [Plan], and lists how they
// differ. A [Reader] then decodes remote bits straight into local memory, and
// [Plan.EncodeCommand] does the reverse. number.go has the arithmetic of both.
package convert
