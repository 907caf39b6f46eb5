package sim

import (
	"reflect"
	"time"

	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/rewind"
)

// In a run with teleports, clients draw in each frame and the server keeps a history of its walkers.

// A picture is what a client drew last.
type picture struct {
	session *session
	time    time.Duration
	figures []figure
}

// A figure is one drawn replica, with its latest state beside the drawn one. Both are in the world's terms.
type figure struct {
	replication.AnyReplica
	class         *class
	drawn, latest reflect.Value
}

func drawAll[T any](c *class, typed *replication.Class[T]) func(*player) {
	return func(p *player) {
		for r := range typed.Drawn(p.client) {
			p.picture.figures = append(p.picture.figures, figure{r.AnyReplica, c, reflect.ValueOf(r.Smooth()), reflect.ValueOf(r.InWorld())})
		}
	}
}

func (p *player) draw() {
	last := p.picture
	p.picture = picture{time: p.client.DrawnTime(), figures: last.figures[:0]}
	if p.session.usable() && p.client.Connected() {
		p.picture.session = p.session
	}
	if last.session != nil && last.session == p.picture.session && p.picture.time < last.time {
		p.fail(soundness, "%v drew %v, and now draws %v", p.session, last.time, p.picture.time)
	}
	for _, c := range p.classes {
		c.draw(p)
	}
	seen := map[replication.ID]bool{}
	for _, f := range p.picture.figures {
		if seen[f.ID()] && f.ID() != 0 {
			p.fail(lifecycle, "%v draws object %d twice", p.session, f.ID())
		}
		seen[f.ID()] = true
	}
}

// pictureDivergence checks that a client comes to draw exactly what it has.
func (p *player) pictureDivergence() *Violation {
	if !p.has(Teleports) {
		return nil
	}
	if drawn, has := len(p.picture.figures), p.client.Stats().Replicas; drawn != has {
		return p.violation(convergence, "%v has %d replicas, and goes on drawing %d", p.session, has, drawn)
	}
	for _, f := range p.picture.figures {
		if f.class.position < 0 {
			continue
		}
		drawn, latest := readPosition(f.drawn.Field(f.class.position)), readPosition(f.latest.Field(f.class.position))
		if !f.Present() || !within(drawn, point{}, latest, -1, 0.2) {
			return p.violation(convergence, "%v has object %d at %v, and goes on drawing it at %v", p.session, f.ID(), latest, drawn)
		}
		p.reach("drawn at rest")
	}
	return nil
}

// A recollection is where the walkers were at the end of one frame.
type recollection struct {
	history *rewind.History[walker]
	time    time.Duration
	places  map[*actor]point
}

// checkRewind follows the frame of some time. It remembers one frame, and asks for that until it is half a second old.
func (r *run) checkRewind(now time.Duration) {
	m := &r.remembered
	if !r.has(Teleports) || r.has(Unmarked|Horde) {
		return
	}
	if m.history == nil {
		var err error
		m.history, err = rewind.New(r.server, r.walkerClass, rewind.Config{Limit: 2 * time.Second})
		r.must(err)
		return
	}
	if m.places == nil || now-m.time > time.Second/2 {
		m.time, m.places = now, map[*actor]point{}
		for _, a := range r.actors {
			if a.class == r.walkers && a.usable() {
				m.places[a] = r.whereIs(a)
			}
		}
	}
	for _, a := range r.actors {
		was, remembered := m.places[a]
		typed, alive := r.walkerClass.Of(a.handle)
		if !remembered || !alive {
			continue
		}
		state, ok := m.history.Of(typed, nil, m.time)
		if said := readPosition(reflect.ValueOf(state).Field(a.class.position)); !ok || !said.isAbout(was) {
			r.fail(soundness, "%v was at %v at %v, and its history says %v", a, was, m.time, said)
		}
		r.reach("walker rewound")
	}
}
