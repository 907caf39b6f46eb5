// Package bus is what the processes of a cluster ask of whatever carries their messages.
// NATS is one such thing. [Network] is another, in memory, for tests and the simulator.
package bus

import "time"

// MaxMessage is the most bytes in a message. It is well below NATS's default limit.
const MaxMessage = 512 << 10

// A Bus is one process's link to the others of its world. It may lose, delay, repeat and
// reorder messages. No method blocks, and all are for one goroutine.
type Bus interface {
	// Publish sends a message to the subscribers of a subject. Nobody may change it afterwards.
	Publish(subject string, message []byte)
	Subscribe(subject string)
	Unsubscribe(subject string)
	// Poll gives take each message that has arrived, with how long ago that was. It may keep them,
	// and must not change them. A process never gets its own.
	Poll(now time.Time, take func(message []byte, age time.Duration))
	// Flush says that nothing more will be published for now.
	Flush()
}
