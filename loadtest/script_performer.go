package loadtest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/replication"
)

const never = time.Duration(math.MaxInt64)

// A performer follows a program for one bot.
type performer struct {
	*program
	client *replication.Client
	tools  introspect.Client
	random *rand.Rand

	started time.Time                         // when the bot's first view was complete
	due     []time.Duration                   // for each action, from then
	owned   map[string]replication.AnyReplica // by class
	unsent  []error                           // in this frame
}

func (p *program) start(client *replication.Client, seed uint64, bot int) (*performer, error) {
	f := &performer{
		program: p, client: client, tools: client.Tools(introspect.Key{}),
		random: rand.New(rand.NewPCG(seed, uint64(bot)+1)), owned: map[string]replication.AnyReplica{},
	}
	for _, a := range p.actions {
		first := a.wait
		if a.repeats { // so that the bots do not all act at once
			first = time.Duration(f.random.Int64N(int64(a.wait)))
		}
		if a.repeats && a.def.Input { // or the bot would stand still until then
			f.perform(&a)
		}
		f.due = append(f.due, first)
	}
	for _, level := range p.levels {
		if err := client.LoadLevel(level); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// step performs each action that is due, once at most.
func (f *performer) step(now time.Time) {
	if f.needsActors {
		for e := range f.client.Events() {
			if e.Replica.Present() && e.Replica.Owned() {
				f.owned[e.Replica.Class()] = e.Replica
			}
		}
	}
	if !f.client.Complete() {
		return
	}
	if f.started.IsZero() {
		f.started = now
	}
	elapsed := now.Sub(f.started)
	for i, due := range f.due {
		if due > elapsed {
			continue
		}
		a := &f.actions[i]
		f.perform(a)
		f.due[i] = never
		if a.repeats {
			f.due[i] = max(due+a.wait, elapsed)
		}
	}
}

func (f *performer) perform(a *action) {
	args := a.choices[f.random.IntN(len(a.choices))]
	if a.def.Input {
		f.tools.Sample(a.def, func() layout.Ptr { return args })
		return
	}
	target, err := f.targetOf(a.def)
	if err == nil {
		err = f.tools.Command(a.def, target, args)
	}
	if err != nil {
		f.unsent = append(f.unsent, err)
	}
}

// targetOf returns the bot's pawn if a command is on its class, or else another object that the bot owns.
func (f *performer) targetOf(def *schema.Call) (replication.ID, error) {
	if def.Target == nil {
		return 0, nil
	}
	for _, r := range [...]replication.AnyReplica{f.client.Pawn(), f.owned[def.Target.Name]} {
		if r.Present() && r.Owned() && r.Class() == def.Target.Name {
			return r.ID(), nil
		}
	}
	return 0, fmt.Errorf("%s: the bot owns no %s", def.Name, def.Target.Name)
}
