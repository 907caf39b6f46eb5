package replication

import "github.com/repgraph/repgraph/netcore"

// A SecondLogin says what happens when a client joins with the identity of a connection that
// the server already has. A resume is no second login, and nor is a join with no identity.
type SecondLogin uint8

// The rules for a second login.
const (
	// ReplaceFirst kicks the first connection. Its OnLeave runs before the second's OnJoin.
	ReplaceFirst SecondLogin = iota + 1
	// KeepFirst turns the second client away: as [netcore.Refused] or, while the
	// first is away, as [netcore.Unavailable], so that it dials again.
	KeepFirst
	// AllowBoth lets an identity have any number of connections.
	AllowBoth
)

// logins has each identity's connection, unless it may have many.
type logins map[string]*peer

// applySecondLogin is for a peer that is about to join. It ends either that or its identity's
// first connection, if there is one.
func (r *roster) applySecondLogin(second *peer) {
	first := r.logins[second.from.Identity]
	switch {
	case first == nil:
	case first.isEnded() || r.server.config.SecondLogin == ReplaceFirst:
		first.dismiss(netcore.Reason{Code: netcore.Kicked, Text: "this identity has logged in elsewhere"})
		first.listAsEnding(first.out.Err()) // in case it had failed, and is not yet listed
		first.lastFrame = 0                 // it cannot wait for the step
		r.reap()
	case first.conn.Away():
		second.end(netcore.Reason{Code: netcore.Unavailable, Text: "this identity has a connection that is away; try again later"})
	default:
		second.end(netcore.Reason{Code: netcore.Refused, Text: "this identity is already logged in"})
	}
}

func (r *roster) noteLogin(p *peer) {
	if p.from.Identity != "" && r.server.config.SecondLogin != AllowBoth {
		r.logins[p.from.Identity] = p
	}
}
