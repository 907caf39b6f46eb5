package reference

import (
	"context"
	"fmt"
	"time"

	"github.com/repgraph/repgraph/benchmarks/internal/battle"
)

// RunBattle times so many frames of the polling graph in a battle, after a warm-up.
// It fails if what connection 0 decodes does not match the world, once that has stopped.
func RunBattle(ctx context.Context, rules battle.Rules, frames int) (Result, error) {
	if frames < 1 || rules.Conns < 1 || rules.Conns > rules.Actors || rules.Actors > maxActors/2 || rules.Side > maxSide {
		return Result{}, fmt.Errorf("a battle needs a frame, a player, at most %d units and a side of at most %d", maxActors/2, maxSide)
	}
	w := battle.New(rules)
	p, out, client := newBattlePolling(w), newSink(), newBattleReplica(w.Actors)
	var ms []float64
	for frame := 1; frame <= warmUp+frames; frame++ {
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
		w.Step()
		start := time.Now()
		p.frame(uint32(frame), out)
		ms = append(ms, time.Since(start).Seconds()*1000)
		client.apply(&out.first)
		if frame == warmUp {
			ms, out.updates, out.bytes, out.packets = nil, 0, 0, 0
		}
	}
	result := out.result(ms, w.Conns)
	w.Events = battle.Events{}
	for i := range closeFrames + slowestPeriod {
		p.frame(uint32(warmUp+frames+1+i), out)
		client.apply(&out.first)
	}
	if err := client.check(p); err != nil {
		return Result{}, fmt.Errorf("the client does not match the world: %w", err)
	}
	return result, nil
}
