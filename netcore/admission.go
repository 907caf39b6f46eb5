package netcore

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/repgraph/repgraph/internal/redact"
)

// MaxToken is the longest token that a client can present, in bytes.
const MaxToken = 4096

// Admission says who may connect to a [Listener]. The zero value lets anyone
// in, and works only on a loopback address. Its limits apply to each listener by itself.
type Admission struct {
	_ [0]func()

	// Hook judges each client. Nil admits all, with an empty identity.
	Hook Hook
	// AllowAnonymous permits listening beyond loopback with no hook.
	AllowAnonymous bool
	// HookTimeout is how long a client may wait for the hook's answer before
	// it is told [Unavailable]. Zero means 5 s.
	HookTimeout time.Duration
	// MaxHooks is how many calls of the hook may run at once. Zero means 256.
	MaxHooks int
	// MaxConnections is how many links may be open at once. Further clients
	// are refused as [Full]. Zero means 16,384.
	MaxConnections int
	// HandshakesPerAddress is how many handshakes one IPv4 address or IPv6 /64
	// may start each second; twice that may come at once. Zero means 50, and
	// no limit for loopback addresses.
	HandshakesPerAddress int
}

// A Hook admits a client by returning its identity, or refuses it with a
// [Reason], which the client sees. Any other error, or a panic, means that the
// hook could not decide: it is logged, and the client is told [Unavailable].
//
// Calls run on their own goroutines, never the frame loop's, so they may be
// slow. They should return when ctx is done.
type Hook func(ctx context.Context, applicant Applicant) (identity string, err error)

// An Applicant is a client that asks to be admitted. Printed, logged or written
// as JSON, it hides its token.
type Applicant struct {
	_ struct{}

	// Token is what the client presented. It may hold any bytes.
	Token string
	// Address is the client's IP address and port.
	Address string
}

// Format implements [fmt.Formatter], and hides the token.
func (a Applicant) Format(f fmt.State, verb rune) { redact.Print(f, verb, a.redacted()) }

// MarshalJSON implements [json.Marshaler], and hides the token.
func (a Applicant) MarshalJSON() ([]byte, error) { return json.Marshal(a.redacted()) }

func (a Applicant) redacted() any {
	type fields Applicant // without these methods
	a.Token = redact.Text(a.Token)
	return fields(a)
}
