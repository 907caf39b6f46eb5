// Package gate carries out a netcore.Admission for a listener: it limits
// handshakes and connections, runs the hook, and counts and logs what is turned away.
package gate
