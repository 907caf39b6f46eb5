package graph

import "fmt"

// A budget is a connection's bucket of bytes.
type budget struct {
	credit    float64
	bandwidth int32 // its own, or zero for the graph's
	pathRate  int32
	enterDebt int32 // what enters have taken beyond their half
	// optimism is the share of its last plan's bytes that the costs had not foreseen.
	optimism float32
	refused  bool // the last plan's receiver left some unsent
	// crowdedOut says that its pawn and view targets took all of its last budget.
	// They then wait their turn once, so that not even that starves the rest.
	crowdedOut bool
	complete   bool
	renewing   bool // see conn_renewal.go
	startedAt  Frame
}

// SetBandwidth gives one connection its own bytes a second, or [Unlimited].
// Zero returns it to the graph's.
func (g *Graph) SetBandwidth(on Conn, bytesPerSecond int) error {
	c, err := g.writableConn(on)
	if err != nil {
		return err
	}
	if bytesPerSecond < 0 || bytesPerSecond > Unlimited {
		return fmt.Errorf("%w: a bandwidth of %d; use 0 to %d", ErrInvalid, bytesPerSecond, Unlimited)
	}
	c.budget.bandwidth = int32(bytesPerSecond)
	return nil
}

// refill adds a frame's bytes to the bucket and returns what may be spent.
func (b *budget) refill(config *Config) int {
	rate := config.Bandwidth
	if b.bandwidth != 0 {
		rate = int(b.bandwidth)
	}
	if b.pathRate != 0 {
		rate = min(rate, int(b.pathRate))
	}
	if rate == Unlimited {
		b.credit = 0
		return Unlimited
	}
	perFrame := float64(rate) / float64(config.TickRate)
	b.credit = min(b.credit+perFrame, max(perFrame*float64(config.BurstFrames), 2))
	return int(min(max(b.credit, 0), Unlimited-1))
}

func (b *budget) spend(p *Plan, contended bool) {
	b.pathRate, b.refused = int32(min(max(p.PathRate, 0), Unlimited)), len(p.Unsent) > 0
	if p.Budget == Unlimited {
		return
	}
	b.credit -= float64(p.Spent)
	debt := int(b.enterDebt) + p.SpentOnEnters - (p.Budget+1)/2
	if !contended {
		debt = 0
	}
	b.enterDebt = int32(min(max(debt, 0), maxCost))
}

// learn compares what the sent part of a plan was to cost with what it took. The costs
// know nothing of headers, of calls, or of how far behind a client is.
func (b *budget) learn(foreseen, spent int) {
	const most = 0.875
	b.optimism = 0
	if foreseen > 0 && spent > foreseen {
		b.optimism = min(1-float32(foreseen)/float32(spent), most)
	}
}

// discount returns the sum of costs that is likely to fit in some bytes. An update that comes
// back unsent costs several times one that waits, so where bytes can be saved up, it aims short.
func (b *budget) discount(bytes int, config *Config) int {
	if b.optimism == 0 || bytes <= 0 {
		return bytes
	}
	share := float64(1 - b.optimism)
	if config.BurstFrames > 1 {
		share *= 0.75
	}
	return max(int(float64(bytes)*share), 1)
}

// leaveCost is the bytes that a leave is taken to cost.
const leaveCost = 4

// fit cuts the plan to the connection's budget and channel limit, by priority.
// It reports whether the updates are still in the order they were found in.
func (w *worker) fit(c *conn) (inOrder bool) {
	g, p := w.g, w.plan
	room := g.config.MaxChannels - c.open
	if len(p.Enters)+c.enters.len > room && c.SeesAll {
		room = Unlimited
	}
	p.EnterBudget = p.Budget
	if p.Budget == Unlimited && len(p.Enters) <= room && c.backlog.len+c.enters.len == 0 {
		if w.hasDependents {
			w.orderEnters(c, p.Enters)
		}
		return true
	}
	p.Spent = len(p.Leaves) * leaveCost
	if len(p.Enters)+c.enters.len > 0 {
		w.fitEnters(c, room)
	}
	if !c.budget.refused && c.backlog.len == 0 {
		if w.costUnknown || p.Spent+w.costBound > p.Budget {
			w.costBound = g.costOf(p.Updates)
		}
		if p.Spent+w.costBound <= p.Budget {
			p.Spent += w.costBound
			return true
		}
	}
	w.fitUpdates(c)
	return false
}

func (g *Graph) costOf(updates []Update) (total int) {
	for i := range updates {
		total += int(g.actors[updates[i].Actor.Index].updateCost)
	}
	return total
}
