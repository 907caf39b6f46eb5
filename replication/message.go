package replication

import (
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/exact"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/replication/internal/handover"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A Message goes from the game to an actor whose state is a T, with arguments A. It runs once, at the start
// of a later frame, on whichever game server has that actor. It is how a game affects a ghost, and it works the
// same on a server that is alone. No client ever has it.
type Message[T, A any] struct{ def messageDef }

type messageDef struct {
	name  string
	class *schema.Class
	codec func() (*exact.Codec, error)
}

// MaxMessageArguments is the most bytes that a message's arguments can encode to.
const MaxMessageArguments = 1 << 20

// NewMessage declares a message to the actors of a class. A needs no tags: it travels exactly, as in a save.
func NewMessage[A, T any](class *Class[T], name string) *Message[T, A] {
	codec := sync.OnceValues(func() (*exact.Codec, error) { return exact.Compile(reflect.TypeFor[A]()) })
	return &Message[T, A]{messageDef{class.Name() + "." + name, &class.def, codec}}
}

// Send sends the message to an actor, which may be a ghost. It does not run if that is destroyed
// first, and it can be lost in a rollback if that actor's server dies.
func (m *Message[T, A]) Send(to Actor[T], args A) error {
	if !to.Alive() {
		return fmt.Errorf("message %q: %w", m.def.name, to.check())
	}
	return m.SendTo(to.server(), to.Ref(), args)
}

// SendTo is [Message.Send] for an actor that may be anywhere in the world. For one that is neither this
// server's nor a ghost, all servers are asked first.
func (m *Message[T, A]) SendTo(s *Server, to Ref[T], args A) error {
	return s.messages.send(&m.def, to.ID(), layout.PtrTo(&args))
}

// Handle sets the function that runs the message on a server. Every server of a world needs one.
func (m *Message[T, A]) Handle(s *Server, f func(actor Actor[T], args A)) {
	s.messages.handle(&m.def, func(o *store.Object, read func(layout.Ptr) error) error {
		var args A
		err := read(layout.PtrTo(&args))
		if err == nil {
			f(actorOf[T](s, o), args)
		}
		return err
	})
}

// messages are those that a server has, until the start of its next frame.
type messages struct {
	server  *Server
	kinds   map[string]*messageKind
	waiting []*handover.Message
}

type messageKind struct {
	def     *messageDef
	args    *exact.Described
	handler func(o *store.Object, read func(layout.Ptr) error) error
}

// maxWaitingMessages is how many can wait on one server.
const maxWaitingMessages = 1 << 20

func (ms *messages) kindOf(def *messageDef) (*messageKind, error) {
	if kind := ms.kinds[def.name]; kind != nil && kind.def != def {
		return nil, fmt.Errorf("message %q is declared twice; give each its own name", def.name)
	} else if kind != nil {
		return kind, nil
	}
	codec, err := def.codec()
	if err != nil {
		return nil, fmt.Errorf("message %q: %w", def.name, err)
	}
	if ms.kinds == nil {
		ms.kinds = map[string]*messageKind{}
	}
	ms.kinds[def.name] = &messageKind{def: def, args: exact.NewDescribed(codec, def.name)}
	return ms.kinds[def.name], nil
}

func (ms *messages) handle(def *messageDef, handler func(*store.Object, func(layout.Ptr) error) error) {
	kind, err := ms.kindOf(def)
	if ms.server.Report(err); err == nil {
		kind.handler = handler
	}
}

func (ms *messages) send(def *messageDef, to ID, args layout.Ptr) error {
	kind, err := ms.kindOf(def)
	if err != nil {
		return err
	}
	encoded, err := kind.args.Append(nil, args)
	switch {
	case err != nil:
	case len(encoded) > MaxMessageArguments:
		err = fmt.Errorf("its arguments take %d bytes; the limit is %d", len(encoded), MaxMessageArguments)
	case len(ms.waiting) >= maxWaitingMessages:
		err = fmt.Errorf("%d messages wait already", maxWaitingMessages)
	case to == 0:
		err = errors.New("the reference is empty")
	}
	if err != nil {
		return fmt.Errorf("message %q: %w", def.name, err)
	}
	m := &handover.Message{Name: def.name, Target: to, Args: encoded}
	if ms.localTarget(m.Target) != nil || !ms.passOn(m) {
		ms.take(m)
	}
	return nil
}

func (ms *messages) take(m *handover.Message) { ms.waiting = append(ms.waiting, m) }

func (ms *messages) localTarget(id ID) *store.Object {
	if o := ms.server.world.Find(id); o != nil && !o.IsGhost() {
		return o
	}
	return nil
}

// passOn reports false if the message must wait.
func (ms *messages) passOn(m *handover.Message) bool {
	return ms.server.shard == nil || ms.server.shard.route(m)
}

// deliver runs those that have come. What their handlers send waits for the next frame.
func (ms *messages) deliver() {
	due := ms.waiting
	ms.waiting = nil
	for _, m := range due {
		if o := ms.localTarget(m.Target); o != nil {
			ms.run(m, o)
		} else if !ms.passOn(m) {
			ms.take(m)
		}
	}
}

func (ms *messages) run(m *handover.Message, o *store.Object) {
	s, kind := ms.server, ms.kinds[m.Name]
	err := ErrNoHandler
	if kind != nil && kind.handler != nil && kind.def.class == o.Class().Def() {
		err = nil
		s.log.Run("the handler of a message", func() {
			err = kind.handler(o, func(args layout.Ptr) error { return kind.args.Read(m.Args, args) })
		})
	}
	if err != nil {
		s.Report(o.Fault("", fmt.Errorf("message %.80q: %w", m.Name, err)))
	}
}
