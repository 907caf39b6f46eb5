package cellmap

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/kv"
)

// coordinator is what an agent keeps while it acts as that.
type coordinator struct {
	seen       map[feed.ID]*seenLease
	balancedAt time.Duration
}

// A seenLease is the latest of a member's that has been read.
type seenLease struct {
	Lease
	revision uint64
	since    time.Duration // it has been read with that revision
}

// IsCoordinator reports whether the server hears no member with a lower ID. However long the lease, it
// soon takes the place of one that is silent, as that may have resigned.
func (a *Agent) IsCoordinator() bool {
	outranks := func(m Member) bool { return m.ID < a.config.ID && a.config.Hears(m.ID, a.pace()/2) }
	return a.joined && !a.Lease.Dead && !slices.ContainsFunc(a.current.Members, outranks)
}

func (a *Agent) isSilent(id feed.ID) bool { return !a.config.Hears(id, a.config.Lease/2) }

func (t *task) coordinate() {
	for t.pause(t.pace()/10, nil) {
		if !t.IsCoordinator() {
			t.seen, t.balancedAt = nil, t.steady
			continue
		}
		t.readLeases()
		m, revision := t.current.clone(), t.revision
		graves := m.Dead
		if !t.revise(m) || bytes.Equal(encode(m), encode(t.current)) || !t.replace(m, revision) {
			continue
		}
		if len(m.Dead) == 0 {
			t.clearGraves(graves)
		}
	}
}

// readLeases reads each member's, and marks as dead those that have stood still.
func (t *task) readLeases() {
	members, requests := t.current.Members, []kv.Request{}
	for _, m := range members {
		requests = append(requests, kv.Request{Kind: kv.Get, Key: LeaseKey(m.ID)})
	}
	results, before := t.doAll(requests...), t.seen
	t.seen = map[feed.ID]*seenLease{}
	for i, m := range members {
		result, seen := results[i], before[m.ID]
		if result.Err == nil && (seen == nil || result.Revision > seen.revision) {
			seen = &seenLease{revision: result.Revision, since: t.steady}
			if before[m.ID] == nil && t.isSilent(m.ID) { // as is the coordinator whose place this one has just taken
				seen.since -= t.config.Lease / 2
			}
			_ = json.Unmarshal(result.Value, &seen.Lease) // a damaged one stands still, or is written again
		} else if seen == nil && errors.Is(result.Err, kv.ErrNotFound) {
			seen = &seenLease{since: t.steady}
		}
		if seen == nil {
			continue
		}
		t.seen[m.ID] = seen
		if m.ID != t.config.ID && !seen.Dead && t.hasStoodStill(seen) && t.isSilent(m.ID) {
			t.fence(m.ID, seen)
		}
	}
}

// hasStoodStill counts only the time in which this server could renew its own lease. So after
// an outage of the store, all have their chance.
func (a *Agent) hasStoodStill(seen *seenLease) bool {
	return a.steady-max(seen.since, a.renewedSince) > a.config.Lease && a.steady-a.renewedAt < a.config.Lease/2
}

func (t *task) fence(id feed.ID, seen *seenLease) {
	dead := seen.Lease
	dead.Dead, dead.Clean, dead.Read = true, false, nil
	if result := t.do(kv.Request{Kind: kv.Put, Key: LeaseKey(id), Value: encode(dead), Revision: seen.revision}); result.Err == nil {
		seen.Lease, seen.revision = dead, result.Revision
	}
}

// revise brings a map up to date with the leases. It reports false if it has yet to read one.
func (a *Agent) revise(m *Map) bool {
	leases := map[feed.ID]Lease{}
	for _, member := range m.Members {
		if a.seen[member.ID] == nil {
			return false
		}
		leases[member.ID] = a.seen[member.ID].Lease
	}
	m.noteFounding(leases)
	m.bury(leases)
	if len(m.Members) == 0 {
		return false
	}
	m.replaceHeir(leases)
	m.startEra(leases)
	m.endRecovery(leases)
	m.endRound(leases)
	plan := newPlan(m, leases)
	if plan.place() {
		a.balancedAt = a.steady
	} else if a.steady-a.balancedAt >= a.config.CoolDown && len(m.Dead) == 0 && plan.balance() {
		a.balancedAt = a.steady
	}
	return true
}

func (m *Map) noteFounding(leases map[feed.ID]Lease) {
	m.Founded = m.Founded || leases[m.Founder].Checkpoint.Founds
}

func (m *Map) noteProgress(lease Lease) {
	m.Frame, m.LastID = max(m.Frame, lease.Frame), max(m.LastID, lease.LastID)
}

// bury takes the dead out of the members, and gives their cells to an heir.
func (m *Map) bury(leases map[feed.ID]Lease) {
	var numbers []int
	m.Members = slices.DeleteFunc(m.Members, func(member Member) bool {
		lease := leases[member.ID]
		if lease.Dead {
			m.noteProgress(lease)
			m.Dead, numbers = append(m.Dead, Grave{member.ID, lease.Checkpoint.Serial, lease.Clean || !lease.Playing, lease.Read}), append(numbers, member.Number)
			delete(leases, member.ID)
		}
		return lease.Dead
	})
	if numbers == nil || len(m.Members) == 0 {
		return
	}
	heir := m.fittestHeir(leases)
	m.Generation++
	m.Heir = heir.ID
	for cell, owner := range m.Owners {
		if slices.Contains(numbers, owner) {
			m.give(cell, heir.Number)
		}
	}
}

// fittestHeir is of the newest build, since that can read any checkpoint.
func (m *Map) fittestHeir(leases map[feed.ID]Lease) Member {
	return slices.MinFunc(m.Members, func(a, b Member) int {
		x, y := leases[a.ID], leases[b.ID]
		return cmp.Or(cmp.Compare(y.Build, x.Build), cmp.Compare(x.unfitness(), y.unfitness()), cmp.Compare(x.FrameTime, y.FrameTime))
	})
}

// replaceHeir is for one that has given up, once a server of a newer build has joined.
func (m *Map) replaceHeir(leases map[feed.ID]Lease) {
	heir, next := leases[m.Heir], m.fittestHeir(leases)
	if len(m.Dead) > 0 && heir.Unable == m.Generation && leases[next.ID].Build > heir.Build {
		m.Generation++
		m.Heir = next.ID
	}
}

func (l Lease) unfitness() int {
	switch {
	case l.Draining:
		return 2
	case !l.Ready:
		return 1
	}
	return 0
}

// startEra names a server to start playing if none does, and one to fill a world that is new.
func (m *Map) startEra(leases map[feed.ID]Lease) {
	playing := slices.ContainsFunc(slices.Collect(maps.Values(leases)), func(l Lease) bool { return l.Playing })
	if !playing && m.Member(m.Starter) == nil {
		m.Era++
		m.Starter = m.Members[0].ID
	}
	if !m.Founded && m.Member(m.Founder) == nil {
		m.Founder = m.Members[0].ID
	}
}

// endRecovery also waits for each of the others to have a checkpoint. The heir has left out what those
// said they had, and that may so far be stored only in the graves.
func (m *Map) endRecovery(leases map[feed.ID]Lease) {
	for _, lease := range leases {
		if lease.Checkpoint.Generation < m.Generation {
			return
		}
	}
	if len(m.Dead) > 0 && leases[m.Heir].Checkpoint.Recovered == m.Generation {
		if m.LosesWork() {
			m.RolledBack = m.Generation
		}
		m.Dead, m.Recovered = nil, m.Generation
	}
}

func (m *Map) endRound(leases map[feed.ID]Lease) {
	for _, lease := range leases {
		if lease.Checkpoint.Round != m.Round || len(m.Dead) > 0 {
			return
		}
	}
	m.Round++
	for _, lease := range leases {
		m.noteProgress(lease)
	}
}

// clearGraves deletes what has been restored. What it fails to delete is only waste.
func (t *task) clearGraves(graves []Grave) {
	var requests []kv.Request
	for _, g := range graves {
		requests = append(requests, kv.Request{Kind: kv.Delete, Key: LeaseKey(g.ID)})
		for serial := max(g.Checkpoint, 2) - 1; serial <= g.Checkpoint+1; serial++ {
			requests = append(requests, kv.Request{Kind: kv.DeleteBlob, Key: CheckpointKey(g.ID, serial)})
		}
	}
	t.doAll(requests...)
}
