package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
)

// A Role is what a process does for its world.
type Role string

// The roles.
const (
	RoleServer  Role = "server"
	RoleGateway Role = "gateway"
)

// A State says whether a process is doing its job.
type State string

// The states.
const (
	Starting State = "starting" // it has yet to run
	Waiting  State = "waiting"  // it has no NATS, or a gateway has no game server
	Ready    State = "ready"
	Draining State = "draining"
	Stalled  State = "stalled" // it answers, but has not been stepped for two seconds
	Fenced   State = "fenced"  // the other game servers have taken it for dead, and its figures are from before that
	Silent   State = "silent"  // one that has players or shares the world does not answer, and is as a game server last knew it
)

// A Status is how a world's processes stand.
type Status struct {
	World string `json:"world"`
	// Processes has the game servers and then the gateways, each in order of name.
	Processes []Process `json:"processes"`
	// Map is nil but for a world that game servers share, while one of them coordinates.
	Map *Map `json:"map,omitempty"`
	// Malformed counts the answers that were refused.
	Malformed int `json:"malformed"`

	regions map[string]region // of the gateways, by ID
}

// A Process is a game server or a gateway.
type Process struct {
	// ID is new in each run.
	ID    string `json:"id"`
	Name  string `json:"name"`
	Role  Role   `json:"role"`
	State State  `json:"state"`

	Players int `json:"players"`
	// Actors is how many a game server has, or a gateway mirrors.
	Actors int    `json:"actors"`
	Frame  uint64 `json:"frame"`
	// Lag is how many frames a gateway is behind its game server.
	Lag int `json:"lag_frames"`
	// These are a gateway's, from its config.
	MaxPlayers int       `json:"max_players,omitempty"`
	Addresses  []Address `json:"addresses,omitempty"`
	// Share is nil but for a game server that shares its world.
	Share *Share `json:"share,omitempty"`

	Traffic Traffic `json:"traffic"`
}

// Traffic counts a process's messages on NATS since it started.
type Traffic struct {
	MessagesSent     uint64 `json:"messages_sent"`
	BytesSent        uint64 `json:"bytes_sent"`
	MessagesReceived uint64 `json:"messages_received"`
	BytesReceived    uint64 `json:"bytes_received"`
	// Dropped are those that did not fit in its queues, or that it could not send as NATS was down.
	Dropped uint64 `json:"dropped"`
	// Gaps is how often it has asked for what it missed, and Resent how many it has sent again.
	Gaps   uint64 `json:"gaps"`
	Resent uint64 `json:"resent"`
	// Snapshots are those that it has sent, each of a feed that another has begun to follow.
	Snapshots uint64 `json:"snapshots"`
	// Malformed are those that it has refused.
	Malformed uint64 `json:"malformed"`
}

const statusSubject = "status"

// A report is a process's answer on the status subject, as JSON.
type report struct {
	Process
	Region   region         `json:"region,omitzero"`    // of a gateway
	Gateways []knownGateway `json:"gateways,omitempty"` // of a game server
	cellReport
}

// A knownGateway is one as its game server knows it.
type knownGateway struct {
	ID      string `json:"id"`
	Players int    `json:"players"`
	Lag     int    `json:"lag_frames"`
}

// Status asks every process of the world how it stands. As nobody knows how many there are, it waits
// until none has answered for 0.2 s, or for a second if it has heard of one that has yet to.
func (c *Cluster) Status(ctx context.Context) (Status, error) {
	answers, err := c.ask(ctx)
	if errors.Is(err, nats.ErrConnectionClosed) {
		return Status{}, ErrClosed
	} else if errors.Is(err, nats.ErrReconnectBufExceeded) {
		return Status{}, fmt.Errorf("cluster: NATS at %s is out of reach", c.url)
	} else if err != nil {
		return Status{}, fmt.Errorf("cluster: cannot ask for the status: %w", err)
	}
	return answers.status(c.world), nil
}

func (c *Cluster) ask(ctx context.Context) (*roll, error) {
	const quiet, longest = 200 * time.Millisecond, time.Second
	replies, err := c.conn.SubscribeSync(c.conn.NewInbox())
	if err != nil {
		return nil, err
	}
	defer func() { _ = replies.Unsubscribe() }() // it fails only once the link has closed
	if err := c.conn.PublishRequest(c.prefix+statusSubject, replies.Subject, nil); err != nil {
		return nil, err
	}
	answers := newRoll()
	for end := time.Now().Add(longest); ; {
		wait := time.Until(end)
		if answers.isComplete() {
			wait = min(wait, quiet)
		}
		waiting, cancel := context.WithTimeout(ctx, wait)
		reply, err := replies.NextMsgWithContext(waiting)
		cancel()
		switch {
		case err == nil:
			answers.take(reply.Data)
		case ctx.Err() == nil && (errors.Is(err, context.DeadlineExceeded) || errors.Is(err, nats.ErrNoResponders)):
			return answers, nil
		default:
			return nil, err
		}
	}
}

// A roll is the answers to one question.
type roll struct {
	answered    map[string]report
	silent      map[string]Process
	coordinator cellReport // the one with the latest map
	bytes       int
	malformed   int
}

func newRoll() *roll { return &roll{answered: map[string]report{}, silent: map[string]Process{}} }

func (r *roll) isComplete() bool { return len(r.answered) > 0 && len(r.silent) == 0 }

func (r *roll) take(data []byte) {
	const maxBytes = 32 << 20 // of all the answers
	var answer report
	if r.bytes += len(data); r.bytes > maxBytes || json.Unmarshal(data, &answer) != nil || !answer.isValid() {
		r.malformed++
		return
	}
	r.answered[answer.ID] = answer
	delete(r.silent, answer.ID)
	for _, g := range answer.Gateways {
		if g.Players > 0 { // one with none may have drained and stopped
			r.expect(Process{ID: g.ID, Role: RoleGateway, Players: g.Players, Lag: g.Lag})
		}
	}
	if answer.Map != nil && answer.MapRevision > r.coordinator.MapRevision {
		r.coordinator = answer.cellReport
		for _, member := range answer.Map.Members {
			r.expect(Process{ID: member.ID.String(), Name: member.Name, Role: RoleServer})
		}
	}
}

// expect notes a process that another knows of. Each game server knows of some of a gateway's players.
func (r *roll) expect(p Process) {
	if _, ok := r.answered[p.ID]; !ok {
		p.State, p.Players = Silent, p.Players+r.silent[p.ID].Players
		r.silent[p.ID] = p
	}
}

func (r *report) isValid() bool {
	const most = 1 << 30
	return r.ID != "" && (r.Role == RoleServer || r.Role == RoleGateway) &&
		min(r.Players, r.MaxPlayers) >= 0 && r.Players <= most && r.Region.isValid()
}

func (r *roll) status(world string) Status {
	s := Status{World: world, Processes: []Process{}, Map: r.worldMap(), Malformed: r.malformed, regions: map[string]region{}}
	for answer := range maps.Values(r.answered) {
		if r.isFenced(answer) {
			answer.State = Fenced
		}
		s.Processes, s.regions[answer.ID] = append(s.Processes, answer.Process), answer.Region
	}
	s.Processes = slices.AppendSeq(s.Processes, maps.Values(r.silent))
	slices.SortFunc(s.Processes, func(a, b Process) int {
		return cmp.Or(cmp.Compare(b.Role, a.Role), cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	return s
}
