package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/repgraph/repgraph/spatial"
)

// ErrNoGateway says that no gateway is ready, has room, and advertises an address that would do.
var ErrNoGateway = errors.New("cluster: no gateway can take a player")

// BestGateway names the gateway for a player who will start at a position. Among those that keep
// up and have not much more than their share of the players, it is the one whose players are nearest,
// since that one mirrors the place already. With transports, it is one that advertises any of them, and
// only those addresses are returned.
//
// Each answer counts as one more player there, so a burst is spread out. A matchmaker may call it for
// every player: it goes by a [Status] that is under two seconds old, and waits only if it has none.
func (c *Cluster) BestGateway(ctx context.Context, position spatial.Vec3, transports ...string) (Process, error) {
	if math.IsNaN(position.X + position.Y + position.Z) {
		return Process{}, fmt.Errorf("cluster: the position %v is not a number", position)
	}
	return c.matchmaker.best(ctx, position, transports)
}

// A matchmaker keeps a recent status while it is being asked.
type matchmaker struct {
	ask    func(context.Context) (Status, error)
	ctx    context.Context
	cancel context.CancelFunc

	mu       sync.Mutex
	gateways candidates
	err      error
	heardAt  time.Time
	asking   chan struct{} // is closed when the answer is in; nil while nobody is asked
}

func (m *matchmaker) start(ask func(context.Context) (Status, error)) {
	m.ask = ask
	m.ctx, m.cancel = context.WithCancel(context.Background())
}

func (m *matchmaker) stop() {
	m.mu.Lock()
	m.cancel()
	asking := m.asking
	m.mu.Unlock()
	if asking != nil {
		<-asking
	}
}

func (m *matchmaker) best(ctx context.Context, position spatial.Vec3, transports []string) (Process, error) {
	const refreshAfter, trustFor = 500 * time.Millisecond, 2 * time.Second
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.ctx.Err() != nil {
		return Process{}, ErrClosed
	}
	age := time.Since(m.heardAt)
	if age > refreshAfter {
		m.refresh()
	}
	if age < trustFor {
		if best, err := m.gateways.choose(position, transports); err == nil {
			return best, nil
		}
	}
	// A refusal is always of the present, as a gateway may just have started.
	if err := m.await(ctx, m.refresh()); err != nil {
		return Process{}, err
	}
	return m.gateways.choose(position, transports)
}

// refresh asks for the status, unless that is under way.
func (m *matchmaker) refresh() <-chan struct{} {
	if m.asking == nil {
		m.asking = make(chan struct{})
		go func() {
			status, err := m.ask(m.ctx)
			m.mu.Lock()
			defer m.mu.Unlock()
			if m.err = err; err == nil {
				m.gateways, m.heardAt = candidatesOf(status), time.Now()
			}
			close(m.asking)
			m.asking = nil
		}()
	}
	return m.asking
}

// await lets go of the lock meanwhile.
func (m *matchmaker) await(ctx context.Context, answered <-chan struct{}) error {
	m.mu.Unlock()
	select {
	case <-ctx.Done():
	case <-answered:
	}
	m.mu.Lock()
	return cmp.Or(ctx.Err(), m.err)
}

// candidates are the gateways that take players.
type candidates []*candidate

type candidate struct {
	Process
	region region
}

func candidatesOf(status Status) (all candidates) {
	for _, p := range status.Processes {
		if p.Role == RoleGateway && p.State == Ready {
			all = append(all, &candidate{p, status.regions[p.ID]})
		}
	}
	return all
}

func (all candidates) choose(position spatial.Vec3, transports []string) (Process, error) {
	unwanted := func(a Address) bool { return len(transports) > 0 && !slices.Contains(transports, a.Transport) }
	var open candidates
	var players, room float64
	for _, c := range all {
		if c.Players < c.MaxPlayers && slices.ContainsFunc(c.Addresses, func(a Address) bool { return !unwanted(a) }) {
			open = append(open, c)
			players, room = players+float64(c.Players), room+float64(c.MaxPlayers)
		}
	}
	if len(open) == 0 {
		return Process{}, ErrNoGateway
	}
	var best *candidate
	var lowest []float64
	for _, c := range open {
		if cost := c.cost(position, players/room); best == nil || slices.Compare(cost[:], lowest) < 0 {
			best, lowest = c, cost[:]
		}
	}
	chosen := best.Process
	chosen.Addresses = slices.DeleteFunc(slices.Clone(chosen.Addresses), unwanted)
	best.Players++
	best.region.add(position)
	return chosen, nil
}

// cost ranks a gateway by its lag, its excess of players, its distance and its load, in that order.
func (c *candidate) cost(position spatial.Vec3, meanLoad float64) [4]float64 {
	const (
		allowedLag   = 8    // frames
		allowedShare = 1.25 // times its fair one,
		allowedExtra = 8    // and so many players more, which lets a small party stay together
	)
	players, room := float64(c.Players), float64(c.MaxPlayers)
	excess := players - allowedShare*meanLoad*room - allowedExtra
	return [4]float64{float64(c.Lag / (allowedLag + 1)), max(excess, 0), c.region.distance(position), players / room}
}
