package netcore

// Rejections counts what a [Listener] has turned away since it started. It
// has an entry for every cause, even at zero.
type Rejections map[Cause]uint64

// A Cause is why something was turned away. Its text suits a metric's label.
type Cause string

// The causes in [Rejections].
const (
	CauseMalformed   Cause = "malformed"    // too short, or not of this protocol and version
	CauseOversized   Cause = "oversized"    // longer than the protocol allows
	CauseUnknownLink Cause = "unknown_link" // for a link that does not exist
	CauseUnauthentic Cause = "unauthentic"  // altered, or sealed with another key
	CauseReplayed    Cause = "replayed"     // seen before, or too old to tell
	CauseRateLimited Cause = "rate_limited" // a handshake above its address's limit
	CauseBusy        Cause = "busy"         // a handshake while too many are under way
	CauseAbandoned   Cause = "abandoned"    // a handshake left unfinished, as by a client that pins another key
	CauseOrigin      Cause = "origin"       // from a web page that is not allowed
	CauseRefused     Cause = "refused"      // a client that the hook refused, or that needs a hook
	CauseHookFailed  Cause = "hook_failed"  // a client on which the hook erred, panicked or ran out of time
	CauseFull        Cause = "full"         // a client above the limit on connections
	CauseInboxFull   Cause = "inbox_full"   // a packet from a peer that sent too much between two polls
	CauseUnsent      Cause = "unsent"       // an outgoing packet that was too long, or found no room or route
)

// rejectionsOf lets a wrapper pass on the counts of the transport inside it.
func rejectionsOf(t Transport) Rejections {
	if counter, ok := t.(interface{ Rejections() Rejections }); ok {
		return counter.Rejections()
	}
	return Rejections{}
}
