package clustered

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bus"
	"github.com/repgraph/repgraph/nodes"
	"github.com/repgraph/repgraph/spatial"
)

// A tamperer is a bus that has each message changed on its way out.
type tamperer struct {
	*bus.Port
	world *world
}

func (t tamperer) Publish(subject string, message []byte) {
	if t.world.tamper != nil {
		message = t.world.tamper(message)
	}
	t.Port.Publish(subject, message)
}

const tamperedPolicy = `
groups: [red]
nodes: {world: grid, mine: per_connection, teams: group, rooms: {type: volume, volumes: {hall: {min: [0, 0, 0], max: [1, 1, 1]}}}}
classes: {Unit: {route: [world]}}`

// playTampered plays a short game that has each kind of message: charters, snapshots, records with facts and
// events, directives, requests and letters. It does not need any of that to arrive.
func playTampered(t *testing.T, tamper func([]byte) []byte) *world {
	t.Helper()
	w := newWorld(t, tamperedPolicy)
	w.tamper, w.tolerant = tamper, true
	g, ship, sailor := w.startGateway(), w.spawn("ship", 10), w.spawn("sailor", 12)
	w.play(4)
	c, _ := w.dial(g)
	w.play(4)
	graphOf := w.server.Graph()
	for conn := range w.server.Conns() {
		conn.Possess(sailor)
		_ = errors.Join( // the connection may have ended
			graphOf.SetMember(conn.InGraph(), "red", true), graphOf.SetFor(ship.InGraph(), conn.InGraph(), graph.Keep(true)),
			graphOf.Node("mine").(*nodes.PerConnection).AddFor(conn.InGraph(), ship.InGraph()),
			ship.ShowTo("Gold", conn), shouts.To(conn, ship, note{"ahoy"}), notes.To(conn, note{"hello"}),
			orders.Send(c.Client, note{"sail"}), c.LoadLevel("cave"))
	}
	w.must(errors.Join(sailor.SetCarrier(ship), graphOf.Node("rooms").(*nodes.Volume).SetVolume("hold", spatial.Box{})))
	ship.IsSeen()
	w.play(3)
	ship.Edit().Pos, ship.Edit().Items = at(11), []int32{1, 2}
	w.step()
	w.must(errors.Join(w.server.SetPolicy(w.parse(tamperedPolicy+"\ntick_rate: 20")), ship.TearOff()))
	ship.Destroy()
	w.play(4)
	return w
}

// FuzzTamperedBus changes one message of that game, so that every parser behind the feed gets input
// that is nearly right. Nothing may panic or hang.
func FuzzTamperedBus(f *testing.F) {
	for nth := range uint8(80) {
		f.Add(nth, uint16(38+nth%9), []byte{0xff, nth}, nth%4 == 0)
	}
	f.Fuzz(func(t *testing.T, nth uint8, offset uint16, patch []byte, cut bool) {
		count := -1
		playTampered(t, func(message []byte) []byte {
			if count++; count != int(nth) || len(patch) > bus.MaxMessage/2 {
				return message
			}
			start := int(offset) % len(message)
			if cut {
				return slices.Concat(message[:start], patch)
			}
			return slices.Concat(message[:start], patch, message[min(start+len(patch), len(message)):])
		})
	})
}

func TestAMessageThatIsCutShortIsCountedAndTheGatewayRecovers(t *testing.T) {
	var refusals uint64
	for nth, sent := 0, 1; nth < sent; nth++ {
		sent = 0
		w := playTampered(t, func(message []byte) []byte {
			if sent++; sent-1 == nth {
				return bytes.Clone(message[:len(message)-1])
			}
			return message
		})
		w.tamper = nil
		g := w.gateways[0]
		w.until("the gateway is ready and has caught up", func() bool { return g.Status().Ready && g.Status().Frame == w.server.Frame()-1 })
		refusals += g.endpoint.Stats().Malformed + w.endpoint.Stats().Malformed
	}
	if refusals < 40 { // not each message has a reader
		t.Errorf("%d messages were refused", refusals)
	}
}
