// Package store is a server's world: its objects, who owns them, what each last
// committed, and the encodings of that. It knows no connection, packet or driver.
//
// The simple path of a change is two files. [Object.Mark] lists an object,
// commit.go compares it with its row in the class's shadow table and returns what
// changed, and encode.go writes a record from that row. commit_batch.go and
// shared.go do the same more quickly for the usual cases.
//
// Others follow the world through its feed, in feed.go.
package store
