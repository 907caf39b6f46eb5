package netcore

import "time"

// Stats describes one connection, as seen from this end. Byte counts include
// packet headers, but not a transport's framing or encryption.
type Stats struct {
	_ struct{}

	// RTT is the smoothed round-trip time, including the wait for each side's
	// next frame. It is zero until it has been measured.
	RTT time.Duration
	// Jitter is the mean deviation of the round-trip time.
	Jitter time.Duration
	// Loss is the share of the last hundred or so packets sent that were
	// lost, from 0 to 1.
	Loss float64

	// PacketsSent and BytesSent count everything given to the link.
	PacketsSent, BytesSent uint64
	// PacketsReceived and BytesReceived count everything the link delivered,
	// duplicates and malformed packets too.
	PacketsReceived, BytesReceived uint64
	// PacketsLost counts packets sent with content and not acked in time.
	PacketsLost uint64
	// Duplicates counts packets dropped as repeats, or as too old to tell.
	Duplicates uint64
	// Malformed counts packets dropped because they broke the format.
	Malformed uint64

	// QueuedBytes is the reliable data that the peer has yet to ack.
	QueuedBytes int
	// SendRate is the bytes a second that the path is thought to take. Zero
	// means that no limit is known.
	SendRate int
}
