package replication

import (
	"fmt"
	"math"
	"time"

	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication/internal/handover"
	"github.com/repgraph/repgraph/replication/internal/saving"
)

// recovery is a server's part in restoring what the dead have left. Package handover has the argument.
type recovery struct {
	reported uint64 // the last generation
	reports  map[feed.ID]*handover.Report
	// restored is the last generation that this server has restored as its heir.
	restored uint64
	// rolledBack is the last in which any server's work was lost, and rolledBackAt is when this one learned that.
	rolledBack   uint64
	rolledBackAt time.Duration
}

// hasRolledBackSince reports whether a client that has had no gateway since about a time may have missed
// the news of a rollback. One that is sure to have had a gateway then is not told twice.
func (sh *shard) hasRolledBackSince(at time.Duration) bool {
	s := sh.server
	const reportTime = 2 * time.Second
	earliest := s.time.now - s.config.Timeout - max(s.config.Grace, rejoinGrace)
	return sh.recovery.rolledBackAt > max(at-reportTime, earliest, 0)
}

func (r *recovery) take(from feed.ID, report *handover.Report) {
	if r.reports == nil {
		r.reports = map[feed.ID]*handover.Report{}
	}
	r.reports[from] = report
}

// reportDeaths follows the fencing of the dead. Nothing of theirs can arrive after it.
func (sh *shard) reportDeaths() {
	m := sh.worldMap
	if heir := sh.peer(m.Heir); heir != nil && len(m.Dead) > 0 && sh.recovery.reported < m.Generation {
		sh.recovery.reported, sh.checkpoints.dueAt = m.Generation, 0
		sh.tell(heir, handover.Note{Report: sh.report()})
	}
}

func (sh *shard) report() *handover.Report {
	m := sh.worldMap
	return &handover.Report{
		Generation: m.Generation, Receipts: sh.ledger.Receipts(), Offers: sh.ledger.Offers(func(to feed.ID) bool { return m.Member(to) == nil }),
	}
}

// isRecovering reports whether some dead server's actors are nowhere, as far as this one knows.
func (sh *shard) isRecovering() bool {
	return len(sh.worldMap.Dead) > 0 && sh.recovery.restored < sh.worldMap.Generation
}

// recover restores them, if this server is the heir and has all that it needs.
func (sh *shard) recover() {
	s, m, r := sh.server, sh.worldMap, &sh.recovery
	if !sh.isRecovering() || m.Heir != sh.self.ID || sh.agent.Lease.Unable == m.Generation {
		return
	}
	stored, complete := make([][]byte, len(m.Dead)), true
	for i, grave := range m.Dead {
		if grave.Checkpoint != 0 {
			data, ok := sh.agent.Fetch(grave)
			stored[i], complete = data, complete && ok
		}
	}
	var reports []*handover.Report
	for _, p := range sh.peers {
		report := r.reports[p.ID]
		reports, complete = append(reports, report), complete && report != nil && report.Generation == m.Generation
	}
	if !complete {
		return
	}
	if err := sh.restore(stored, append(reports, sh.report())); err != nil {
		sh.agent.Lease.Unable = m.Generation
		sh.agent.Hurry()
		s.Report(fmt.Errorf("what a dead game server has left cannot be restored, and waits for a server of a build that can: %w", err))
		return
	}
	sh.agent.DropFetched()
	r.restored, r.reports, sh.checkpoints.dueAt = m.Generation, nil, 0
	if m.LosesWork() {
		r.rolledBack, r.rolledBackAt = m.Generation, s.time.now
	}
	sh.stats.Recoveries++
}

// restore takes the checkpoints of the dead, with nil for one that had none. Each cargo that it restores
// gets a receipt, so after a failure the next heir goes on with the rest.
func (sh *shard) restore(stored [][]byte, reports []*handover.Report) error {
	m := sh.worldMap
	var dead []*handover.Checkpoint
	mail := make([][]handover.Mail, len(stored))
	for i, data := range stored {
		if data == nil {
			continue
		}
		checkpoint, err := readCheckpoint(data)
		if err != nil {
			return fmt.Errorf("the checkpoint of %v: %w", m.Dead[i].ID, err)
		}
		dead, mail[i] = append(dead, checkpoint), checkpoint.Mail
	}
	choices, err := handover.Choose(dead, reports)
	if err != nil {
		return err
	}
	sh.ledger.EnterGeneration(m.Generation)
	for _, choice := range choices {
		loaded, err := sh.load(&choice)
		if err != nil {
			return err
		}
		sh.restoreCargo(choice, loaded)
	}
	for _, checkpoint := range dead {
		for _, receipt := range checkpoint.Receipts {
			sh.ledger.Received(receipt, m.Round)
		}
	}
	for i, grave := range m.Dead {
		// A server that has died since could have taken it, and left no receipt.
		if !m.LosesWork() && !handover.HasTakenMail(grave.ID, dead, reports) {
			sh.takeBack(grave.ID, mail[i])
			sh.ledger.Received(handover.Receipt{MailOf: grave.ID}, m.Round)
		}
	}
	return nil
}

// restoreCargo takes players as in a handover if nothing is lost. Otherwise they are away until their gateways
// find them. After a restart of the whole world no gateway will, so those with identities become absentees.
func (sh *shard) restoreCargo(choice handover.Choice, loaded *saving.Loaded) {
	s, m := sh.server, sh.worldMap
	newEra := choice.Era < m.Era
	links, err := sh.readLinks(choice.Cargo)
	hasLinks := err == nil && !newEra && !m.LosesWork()
	receipt := handover.Receipt{Epoch: max(sh.ledger.NextEpoch(), choice.Epoch+1)}
	arrival := sh.unload(choice, loaded, receipt.Epoch, func(i int) *Conn {
		note := &choice.Players[i]
		receipt.Players = append(receipt.Players, note.Name)
		switch {
		case hasLinks:
			return sh.admit(note, &links[i], receipt.Epoch)
		case note.Absentee || newEra && note.From.Identity != "":
			return sh.admitAbsentee(note)
		case newEra:
			note.Ticket = nil
		}
		return sh.admitRestored(note)
	})
	for _, h := range arrival.Actors {
		receipt.Actors = append(receipt.Actors, h.ID())
		if h.o.Class().HasPosition() && m.LosesWork() {
			h.o.Teleport()
		}
	}
	sh.ledger.Received(receipt, m.Round)
	sh.stats.Restored += uint64(len(arrival.Actors))
	if len(arrival.Actors)+len(arrival.Conns) == 0 {
		return
	}
	arrival.Restored = true
	s.handovers.arrive(arrival)
	for _, c := range arrival.Conns {
		if hasLinks {
			sh.catchUp(c.peer.remote)
		} else if !c.peer.isEnded() {
			c.peer.goAway(netcore.Reason{Code: netcore.Broken, Text: "its game server has gone"})
		}
	}
}

func (sh *shard) admitRestored(note *handover.Player) *Conn {
	r := sh.admitRemote(nil, note)
	if r == nil {
		return nil
	}
	r.isRestored, r.heard = true, map[feed.ID]uint64{}
	for _, grave := range sh.worldMap.Dead { // it may have had any of their broadcasts
		r.heard[grave.ID] = math.MaxUint64
	}
	r.peer.order.GoOnFrom(note.LastCommand)
	return r.peer.conn
}
