package cellmap

import (
	"slices"
	"testing"
	"time"

	"github.com/repgraph/repgraph/internal/feed"
)

// rowOf returns a map of eight cells in a row, and the leases of its members, whose frames take so many milliseconds.
func rowOf(t testing.TB, times ...time.Duration) (*Map, map[feed.ID]Lease) {
	m, leases := newMap(Grid{Side: 1, Columns: 8, Rows: 1}, 30), map[feed.ID]Lease{}
	for i, took := range times {
		if err := m.add(feed.ID(i+1), ""); err != nil {
			t.Fatal(err)
		}
		leases[feed.ID(i+1)] = Lease{Playing: true, Ready: true, FrameTime: took * time.Millisecond}
	}
	newPlan(m, leases).place()
	return m, leases
}

func wantOwners(t *testing.T, m *Map, want ...int) {
	t.Helper()
	if !slices.Equal(m.Owners, want) {
		t.Errorf("the owners are %v, and should be %v", m.Owners, want)
	}
}

func TestANewServerGetsHalfOfTheHeaviest(t *testing.T) {
	m, _ := rowOf(t, 1, 1, 1, 1)
	wantOwners(t, m, 0, 0, 2, 2, 1, 1, 3, 3)
}

func TestCellsMoveFromASlowServerToItsNeighbour(t *testing.T) {
	m, leases := rowOf(t, 20, 4)
	newPlan(m, leases).balance()
	wantOwners(t, m, 0, 0, 0, 1, 1, 1, 1, 1)
}

func TestNoCellMovesForASmallDifferenceOrBetweenIdleServers(t *testing.T) {
	for _, times := range [][]time.Duration{{20, 17}, {3, 0}} {
		if m, leases := rowOf(t, times...); newPlan(m, leases).balance() {
			t.Errorf("with frames of %v, the owners become %v", times, m.Owners)
		}
	}
}

func TestADrainingServersCellsGoToItsNeighbours(t *testing.T) {
	m, leases := rowOf(t, 1, 1, 1, 1)
	leases[3] = Lease{Draining: true}
	newPlan(m, leases).place()
	wantOwners(t, m, 0, 0, 0, 1, 1, 1, 3, 3)
}

func TestARecoveryEndsOnlyOnceEverySurvivorHasACheckpoint(t *testing.T) {
	m, leases := rowOf(t, 1, 2, 3)
	leases[3] = Lease{Playing: true, Dead: true}
	m.bury(leases)
	leases[m.Heir] = Lease{Checkpoint: Checkpoint{Generation: 1, Recovered: 1}}
	if m.endRecovery(leases); len(m.Dead) != 1 {
		t.Fatal("it has ended with only the heir's")
	}
	leases[2] = Lease{Checkpoint: Checkpoint{Generation: 1}}
	if m.endRecovery(leases); len(m.Dead) != 0 || m.RolledBack != 1 {
		t.Errorf("the map is %+v", m)
	}
}

func FuzzReadMap(f *testing.F) {
	m, leases := rowOf(f, 20, 1, 1)
	f.Add(encode(m))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := ReadMap(data)
		if err != nil {
			return
		}
		if err := m.add(9, ""); err == nil {
			plan := newPlan(m, leases)
			_ = plan.place() || plan.balance()
		}
		if _, err := ReadMap(encode(m)); err != nil {
			t.Error(err)
		}
	})
}
