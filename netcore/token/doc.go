// Package token issues and checks the tickets by which a matchmaker sends
// players to a server.
//
// A token is a JSON Web Token signed with Ed25519 (alg "EdDSA" or "Ed25519"),
// with the claims sub, aud and exp, so a matchmaker in any language can issue
// one. Its exp is in seconds, and it has no crit header.
//
// Servers hold only public keys. Whoever has a token can use it until it
// expires, any number of times: keep lifetimes short.
package token
