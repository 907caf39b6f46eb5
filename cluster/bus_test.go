package cluster

import (
	"encoding/binary"
	"fmt"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/repgraph/repgraph/cluster/internal/natsbus"
	"github.com/repgraph/repgraph/internal/bus"
)

func newBus(t *testing.T, c *Cluster) *natsbus.Bus {
	b := natsbus.New(must(c.dial("test")), c.prefix)
	t.Cleanup(b.Close)
	return b
}

// poll returns the messages that are not empty, and whether one was.
func poll(b *natsbus.Bus) (messages [][]byte, probed bool) {
	b.Poll(time.Time{}, func(message []byte, _ time.Duration) {
		if len(message) == 0 {
			probed = true
		} else {
			messages = append(messages, message)
		}
	})
	return messages, probed
}

// awaitSubscription returns once NATS has all that a bus has asked for up to a subject.
func awaitSubscription(t *testing.T, from, to *natsbus.Bus, subject string) {
	to.Flush()
	eventually(t, "the subscription is made", func() bool {
		from.Publish(subject, nil)
		from.Flush()
		_, probed := poll(to)
		return probed
	})
}

func TestTheBusKeepsTheOrderAcrossSubjectsAndHasNoEcho(t *testing.T) {
	t.Parallel()
	c := connect(t, Config{})
	from, to := newBus(t, c), newBus(t, c)
	for i := range 10 {
		from.Subscribe(fmt.Sprint(i))
		to.Subscribe(fmt.Sprint(i))
		awaitSubscription(t, from, to, fmt.Sprint(i))
	}
	const count = 2000
	for i := range uint32(count) {
		from.Publish(fmt.Sprint(i%10), binary.BigEndian.AppendUint32(nil, i))
	}
	from.Flush()
	var next uint32
	eventually(t, "all have come", func() bool {
		messages, _ := poll(to)
		for _, m := range messages {
			if got := binary.BigEndian.Uint32(m); got != next {
				t.Fatalf("message %d came in place of %d", got, next)
			}
			next++
		}
		return next == count
	})
	if echoes, _ := poll(from); len(echoes) > 0 {
		t.Errorf("the publisher got %d of its own", len(echoes))
	}
}

func TestABusThatIsNotPolledHoldsOnlySoMuch(t *testing.T) {
	c := connect(t, Config{})
	from, to := newBus(t, c), newBus(t, c)
	to.Subscribe("large")
	awaitSubscription(t, from, to, "large")
	large := make([]byte, bus.MaxMessage)
	eventually(t, "it drops some", func() bool {
		for range 8 {
			from.Publish("large", large)
		}
		return to.Dropped() > 0
	})
	if held, _ := poll(to); len(held)*len(large) > natsbus.MaxQueued {
		t.Errorf("it held %d messages", len(held))
	}
}

// A valve is a dialer whose connections take no writes while it is locked.
type valve struct{ sync.Mutex }

type valved struct {
	net.Conn
	valve *valve
}

func (v *valve) Dial(network, address string) (net.Conn, error) {
	conn, err := net.Dial(network, address)
	return valved{conn, v}, err
}

func (c valved) Write(data []byte) (int, error) {
	c.valve.Lock()
	defer c.valve.Unlock()
	return c.Conn.Write(data)
}

func TestNoCallOnTheBusWaitsForASocketThatIsFull(t *testing.T) {
	t.Parallel()
	c, socket := connect(t, Config{}), new(valve)
	options := c.options()
	options.CustomDialer = socket
	b := natsbus.New(must(options.Connect()), c.prefix)
	defer b.Close()

	socket.Lock()
	defer socket.Unlock()
	large := make([]byte, bus.MaxMessage)
	for i := range 3 * natsbus.MaxQueued / len(large) {
		b.Publish("large", large)
		b.Subscribe(fmt.Sprint(i))
		b.Unsubscribe(fmt.Sprint(i - 1))
		b.Flush()
		poll(b)
	}
	if b.Dropped() == 0 {
		t.Error("it has kept them all")
	}
}
