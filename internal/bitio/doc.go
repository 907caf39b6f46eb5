// Package bitio writes and reads streams of bits, least significant bit first:
// bit i of a stream is bit i%8 of byte i/8.
//
// A [Reader] is safe on hostile input. Its first error sticks and every later
// read gives zero, so a parser checks [Reader.Err] once, at its end.
package bitio
