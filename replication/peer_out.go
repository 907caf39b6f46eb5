package replication

import (
	"bytes"

	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication/internal/capture"
	"github.com/repgraph/repgraph/replication/internal/relay"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// What a server says to one client goes to its own sender, or else to the client's gateway.

func (p *peer) sendCall(call *store.Call) {
	p.roster.server.capture.NoteCall(p.handle, call)
	if p.remote != nil {
		p.remote.sendCall(call)
	} else {
		p.out.SendCall(call)
	}
}

func (p *peer) sendReceipt(receipt *store.Call) {
	p.roster.server.capture.NotePost(p.handle, capture.Post{Receipt: len(receipt.Args)})
	if p.remote != nil {
		p.remote.direct(relay.Directive{Receipt: bytes.Clone(receipt.Args)})
	} else {
		p.out.SendReceipt(receipt)
	}
}

func (p *peer) post(msg []byte, what string) {
	p.roster.server.capture.NotePost(p.handle, capture.Post{Message: len(msg)})
	if p.remote != nil {
		p.remote.direct(relay.Directive{Message: msg})
	} else {
		p.out.Post(msg, what)
	}
}

// setLevel notes that the client has a level, or no longer has.
func (p *peer) setLevel(level wire.Level) {
	p.roster.server.capture.NoteLevel(p.handle, level)
	if level.Loaded {
		p.out.LoadLevel(level.Name, level.HasCopies)
	} else {
		p.out.UnloadLevel(level.Name)
	}
	if p.remote != nil {
		p.remote.direct(relay.Directive{Level: &level})
	}
}

// answerLoad has the client told when its view is complete for the level that it has just loaded.
func (p *peer) answerLoad() {
	if p.remote != nil {
		p.remote.direct(relay.Directive{Answered: p.levelsHeard})
	} else {
		p.out.AnswerLoad(p.levelsHeard)
	}
}

func (p *peer) tellClock() {
	if p.remote == nil { // a gateway has it from the charter
		p.out.TellClock(p.roster.server.clock, p.roster.meter.Limits())
	}
}

func (p *peer) stats() netcore.Stats {
	if p.remote != nil {
		return p.remote.stats
	}
	return p.out.Flow().Stats()
}
