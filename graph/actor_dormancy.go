package graph

import "fmt"

// Dormancy says whether an actor sleeps. A sleeping actor stays relevant, and
// its clients keep it, but it is not polled and spatial nodes take it to be
// still. Its changes are sent as usual unless [AutoFlush] is off; then they wait
// for a flush or a waking.
type Dormancy uint8

// The modes of dormancy.
const (
	Awake            Dormancy = iota // it may be put to sleep
	NeverDormant                     // it may not, until it is set Awake
	Dormant                          // it sleeps on every connection
	PartlyDormant                    // it sleeps where [Graph.SetAsleep] says
	InitiallyDormant                 // it has been Dormant since it was spawned
)

var dormancyNames = [...]string{"awake", "never", "dormant", "partial", "initial"}

func (d Dormancy) String() string {
	if d > InitiallyDormant {
		return fmt.Sprintf("dormancy %d", uint8(d))
	}
	return dormancyNames[d]
}

func (d Dormancy) check() error {
	if d > InitiallyDormant {
		return fmt.Errorf("%w: there is no %v", ErrInvalid, d)
	}
	return nil
}

func (d Dormancy) asleep() bool { return d == Dormant || d == InitiallyDormant }

// SetDormancy changes an actor's mode. Changes made before it sleeps, and those
// that waited for it to wake, are sent.
func (g *Graph) SetDormancy(a Actor, mode Dormancy) error {
	if err := g.editable(a); err != nil {
		return err
	}
	if err := mode.check(); err != nil {
		return err
	}
	d, actor := &g.details[a.Index], &g.actors[a.Index]
	if mode == d.dormancy {
		return nil
	}
	if d.dormancy == NeverDormant && mode != Awake {
		return errorAbout(a, fmt.Errorf("%w: it is never dormant; set it Awake first", ErrInvalid))
	}
	if mode.asleep() != actor.is(sleeping) && !actor.settings.AutoFlush || d.dormancy == PartlyDormant || mode == PartlyDormant {
		g.scheduleFor(a.Index).flushed = true
	}
	if d.dormancy == PartlyDormant && d.extras != nil {
		d.extras.asleepOn = nil
	}
	g.ownParticulars(a.Index).dormancy = mode
	actor.set(sleeping, mode.asleep())
	g.reschedule(a.Index)
	g.emit(Event{Kind: DormancyChanged, Actor: a})
	return nil
}

// Dormancy returns an actor's mode.
func (g *Graph) Dormancy(a Actor) Dormancy {
	if !g.Alive(a) {
		return Awake
	}
	return g.details[a.Index].dormancy
}

// Asleep reports whether an actor is dormant on every connection.
func (g *Graph) Asleep(a Actor) bool { return g.Alive(a) && g.actors[a.Index].is(sleeping) }

// SetAsleep puts a [PartlyDormant] actor to sleep on one connection, or wakes it
// there. While it sleeps, its changes wait for a flush.
func (g *Graph) SetAsleep(a Actor, on Conn, asleep bool) error {
	c, err := g.writablePair(a, on)
	if err != nil {
		return err
	}
	if mode := g.details[a.Index].dormancy; mode != PartlyDormant {
		return errorAbout(a, fmt.Errorf("%w: its dormancy is %v; set it PartlyDormant first", ErrInvalid, mode))
	}
	x := g.extrasFor(a.Index)
	if x.asleepOn.Contains(on.Index) != asleep {
		setMember(&x.asleepOn, on.Index, asleep)
		g.linkConn(a, c)
		c.notify(notice{kind: noticeCatchUp, actor: a})
	}
	return nil
}

func (g *Graph) asleepOn(index uint32, on Conn) bool {
	d := &g.details[index]
	return d.dormancy == PartlyDormant && d.extras != nil && d.extras.asleepOn.Contains(on.Index)
}

// Flush sends the changes that a sleeping actor has waiting, within its period,
// and lets it sleep on.
func (g *Graph) Flush(a Actor) error {
	if err := g.editable(a); err != nil {
		return err
	}
	g.scheduleFor(a.Index).flushed = true
	g.reschedule(a.Index)
	g.emit(Event{Kind: DormancyFlushed, Actor: a})
	return nil
}
