package arena

import (
	"context"
	"fmt"
	"time"
)

// An outage lasts from a game server's failure until every bot has heard of a rollback, and then seen its pawn walk on.
type outage struct {
	began     time.Time
	rollbacks map[*Bot]int // before it, of the bots that are still waiting
	length    time.Duration
}

// BeginOutage says that a game server is about to fail.
func (a *Arena) BeginOutage() {
	a.outage = outage{began: time.Now(), rollbacks: map[*Bot]int{}}
	for _, b := range a.bots {
		a.outage.rollbacks[b] = b.rollbacks
	}
}

// follow comes after each of the bots' frames.
func (o *outage) follow() {
	for b, before := range o.rollbacks {
		if o.length = time.Since(o.began); b.rollbacks > before && !b.isStalled {
			delete(o.rollbacks, b)
		}
	}
}

// awaitRecovery plays on until the outage is over, if there has been one.
func (a *Arena) awaitRecovery(ctx context.Context) error {
	const patience = time.Minute
	for o := &a.outage; len(o.rollbacks) > 0; {
		if o.length > patience {
			return fmt.Errorf("%d bots have not played on, %v after a game server failed", len(o.rollbacks), patience)
		}
		if err := a.step(ctx); err != nil {
			return err
		}
	}
	return nil
}
