// Package send turns a driver's plans into each connection's packets. It reads the
// store and never changes it, so workers can serve many connections at once.
//
// A connection's frame is in frame.go. In updates.go, each update gets its baseline,
// and its bits from cache.go. Most then go out together, as the run of run.go.
// packet.go ships them, and history.go acts on the acks, which channel_step.go keeps as
// masks. prefetch.go only hints.
//
// # Baselines
//
// The store stamps each field with the frame of its last change. An update holds
// every field changed after its baseline: a frame whose state the client is known
// to have. So any packet that arrives gives a true state, and a loss needs no more
// than another update.
//
//	  baseline            sentAt       this frame
//	─────┬───────┬────────┬────────────┬────▶
//	   acked    in flight, or lost     its update starts from the baseline
//
// Each channel has its own baseline, which is the frame of its last acked record. If
// that is also the last that it sent, the client lacks only what the plan says has
// waited, and the baseline moves up to just before that. So connections with the same
// round trip ask for the same bits, as do all those for which an actor was at rest.
//
// Baseline 0 asks for an open. That holds the fields which differ from the class's
// defaults or, for a placed actor, from the level data.
package send
