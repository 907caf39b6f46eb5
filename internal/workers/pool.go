// Package workers shares a loop that runs every frame among goroutines.
//
// Waking a processor can take longer than a small frame does, and fetching from
// another's cache costs as much as from memory. So the caller starts at once and
// never waits for a helper that has yet to begin, and each worker has the same
// part of the loop from frame to frame, taking from the others' only at the end.
//
// Helpers last for one loop, so a pool needs no closing.
package workers

import "sync/atomic"

// A Pool runs one loop at a time. The zero Pool is ready.
type Pool struct {
	members []*member // the first is the caller
	workers int
	step    int64
	work    func(worker, from, to int)
}

// A member is one worker, and its part of the loop. All but the caller are helpers.
type member struct {
	next  atomic.Int64
	end   int64
	state atomic.Int32
	done  chan struct{}
	help  func() // kept, so that starting it allocates nothing

	_ [64]byte // keeps two members off one cache line
}

// The states of a helper.
const (
	idle int32 = iota
	starting
	working
	awaited // working, with the caller blocked on done
)

// Do calls work for each step of the indexes from 0 to n, on up to so many
// workers at once, and returns when all are done. The caller is worker 0.
func (p *Pool) Do(workers, n, step int, work func(worker, from, to int)) {
	steps := (n + step - 1) / step
	workers = min(workers, steps)
	if workers <= 1 {
		work(0, 0, n)
		return
	}
	for len(p.members) < workers {
		p.addMember()
	}
	p.workers, p.step, p.work = workers, int64(step), work
	for i, m := range p.members[:workers] {
		m.next.Store(int64(steps * i / workers * step))
		m.end = int64(min(steps*(i+1)/workers*step, n))
	}
	for _, m := range p.members[1:workers] {
		m.state.Store(starting)
		go m.help()
	}
	p.run(0)
	for _, m := range p.members[1:workers] {
		m.wait()
	}
}

func (p *Pool) addMember() {
	worker, m := len(p.members), &member{done: make(chan struct{}, 1)}
	m.help = func() {
		if !m.state.CompareAndSwap(starting, working) {
			return // the loop ended without it
		}
		defer m.finish() // even if the work ends the goroutine, as t.Fatal does
		p.run(worker)
	}
	p.members = append(p.members, m)
}

func (m *member) finish() {
	if m.state.Swap(idle) == awaited {
		m.done <- struct{}{}
	}
}

// run does a worker's own part, and then what is left of the others'.
func (p *Pool) run(worker int) {
	for i := range p.workers {
		m := p.members[(worker+i)%p.workers]
		for to := m.next.Add(p.step); to-p.step < m.end; to = m.next.Add(p.step) {
			p.work(worker, int(to-p.step), int(min(to, m.end)))
		}
	}
}

// wait returns once a helper is not working, and will not start. It has at
// most a step to finish, which is usually sooner than blocking would return.
func (m *member) wait() {
	const spins = 1 << 18 // about a tenth of a millisecond
	if m.state.CompareAndSwap(starting, idle) {
		return
	}
	for range spins {
		if m.state.Load() == idle {
			return
		}
	}
	if m.state.CompareAndSwap(working, awaited) {
		<-m.done
	}
}
