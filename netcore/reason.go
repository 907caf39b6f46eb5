package netcore

import (
	"fmt"
	"strings"
)

// A Reason says why a link ended. Both sides see the same one.
type Reason struct {
	Code Code
	// Text gives the detail. Links carry its first [MaxReasonText] bytes.
	Text string
}

// MaxReasonText is how many bytes of a [Reason]'s text reach the peer.
const MaxReasonText = 512

// A Code is the kind of a [Reason]. Its values are part of the protocol.
type Code uint8

// The kinds of [Reason].
const (
	Left         Code = iota // the client chose to go
	Shutdown                 // the server is stopping
	Kicked                   // the game dropped the client
	TimedOut                 // nothing was heard for too long
	Refused                  // admission said no
	Full                     // the server has all the connections it takes
	Incompatible             // the two sides' protocols or schemas differ
	Flooding                 // the peer sent more than its limits allow
	Overflow                 // the peer fell too far behind to be kept right
	Broken                   // the path failed, or the peer broke the protocol
	Unavailable              // the server cannot judge a client just now; dial again later
)

var codeNames = [...]string{
	"left", "shutdown", "kicked", "timed out", "refused",
	"full", "incompatible", "flooding", "overflow", "broken", "unavailable",
}

func (c Code) String() string {
	if int(c) < len(codeNames) {
		return codeNames[c]
	}
	return fmt.Sprintf("code %d", uint8(c))
}

// Error makes a Reason an error, so that [errors.As] finds it.
func (r Reason) Error() string {
	if r.Text == "" {
		return r.Code.String()
	}
	return r.Code.String() + ": " + r.Text
}

// Clipped returns the reason as the peer will see it: its text made valid
// UTF-8 and cut to [MaxReasonText] bytes, between two characters.
func (r Reason) Clipped() Reason {
	r.Text = strings.ToValidUTF8(r.Text, "\uFFFD")
	if len(r.Text) > MaxReasonText {
		r.Text = strings.ToValidUTF8(r.Text[:MaxReasonText], "")
	}
	return r
}
