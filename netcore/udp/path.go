package udp

import (
	"crypto/rand"
	"crypto/subtle"
	"time"
)

const challengeSize = 8

// A path is where a session's datagrams go. It moves only to an address that
// has answered a challenge, so a forged source cannot aim a stream at a victim.
type path struct {
	route route

	candidate route
	challenge [challengeSize]byte
	credit    int // bytes from the candidate, less those sent to it
	asked     time.Time
}

// heard notes a datagram from an address other than the path's, and reports
// whether to send that address the challenge now.
func (p *path) heard(from route, size int, now time.Time) bool {
	if from != p.candidate {
		p.candidate, p.credit = from, 0
		rand.Read(p.challenge[:])
	}
	const cost = sealOverhead + challengeSize
	p.credit = min(p.credit+size, maxDatagram)
	if p.credit < cost || now.Sub(p.asked) < resendInterval {
		return false
	}
	p.credit, p.asked = p.credit-cost, now
	return true
}

// answered moves the path, if this is the candidate's response to its challenge.
func (p *path) answered(from route, response []byte) {
	if from == p.candidate && subtle.ConstantTimeCompare(response, p.challenge[:]) == 1 {
		*p = path{route: from}
	}
}
