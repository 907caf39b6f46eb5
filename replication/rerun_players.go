package replication

import (
	"slices"

	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication/internal/capture"
	"github.com/repgraph/repgraph/replication/internal/follow"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// rerunPlayers are those of a match that is played again. With its server, it is a [follow.Host].
type rerunPlayers struct {
	mirrorHost
	follower *follow.Follower
	all      []*rerunPlayer // in order of joining
	byName   map[string]*rerunPlayer
	byNumber map[capture.Player]*rerunPlayer
	filler   []byte // stands for what the capture has only the size of
}

type rerunPlayer struct {
	*capture.Client
	number  capture.Player
	peer    *peer
	packet  []byte // that arrives in this frame
	receipt store.Call
}

// ConnOf implements [follow.Host].
func (ps *rerunPlayers) ConnOf(name string) store.Handle {
	if p := ps.byName[name]; p != nil && ps.server.roster.find(p.peer.handle) != nil {
		return store.Handle(p.peer.handle)
	}
	return store.Handle{}
}

// find returns nil for one that the server has dropped, as it may under another policy.
func (ps *rerunPlayers) find(number capture.Player) *rerunPlayer {
	if p := ps.byNumber[number]; p != nil && !p.peer.isEnded() {
		return p
	}
	return nil
}

func (ps *rerunPlayers) join(joins []capture.Join) error {
	s := ps.server
	for _, j := range joins {
		if ps.byNumber[j.Player] != nil || s.roster.count == s.config.MaxConnections {
			return capture.ErrMalformed
		}
		p, name := &rerunPlayer{Client: capture.NewClient(j.Player, s.time.now), number: j.Player}, j.Player.Name()
		p.peer = s.roster.greet(p.Client, netcore.Peer{Identity: j.Identity, Address: name})
		p.peer.conn.player, p.peer.conn.Data = name, p
		s.roster.join(p.peer)
		ps.all, ps.byName[name], ps.byNumber[j.Player] = append(ps.all, p), p, p
		ps.follower.Welcome(name)
	}
	return nil
}

func (ps *rerunPlayers) leave(leaves []capture.Player) {
	if len(leaves) == 0 {
		return
	}
	for _, number := range leaves {
		if p := ps.byNumber[number]; p != nil {
			p.peer.Closed(netcore.Reason{Code: netcore.Left})
			delete(ps.byNumber, number)
			delete(ps.byName, number.Name())
		}
	}
	ps.all = slices.DeleteFunc(ps.all, func(p *rerunPlayer) bool { return ps.byNumber[p.number] != p })
}

// follow comes after the frame's actors, which its views and calls may name.
func (ps *rerunPlayers) follow(f *capture.Frame) error {
	s := ps.server
	for i := range f.Views {
		if p := ps.find(f.Views[i].Player); p != nil {
			s.Report(p.peer.conn.mirrorView(ps.follower, f.Views[i].Pawn, &f.Views[i].Facts))
		}
	}
	for _, level := range f.Levels {
		if p := ps.find(level.Player); p != nil {
			if level.Loaded && level.Name != "" {
				p.peer.levelsHeard++
				p.peer.answerLoad()
			}
			s.Report(p.peer.mirrorLevel(wire.Level{Name: level.Name, Loaded: level.Loaded, HasCopies: level.HasCopies}))
		}
	}
	for _, link := range f.Links {
		if p := ps.find(link.Player); p != nil {
			p.setLink(link)
		}
	}
	for _, number := range f.Spoke {
		if p := ps.find(number); p != nil {
			p.Spoke = true
		}
	}
	return ps.post(f)
}

func (p *rerunPlayer) setLink(link capture.Link) {
	if out := &p.peer.out; link.Away && !p.Link.Away {
		out.Drop(netcore.Reason{Code: netcore.Broken})
	} else if p.Link.Away && !link.Away {
		out.Resume(p.Client, p.peer.roster.server.time.now)
	}
	p.Link = link
}

func (ps *rerunPlayers) post(f *capture.Frame) error {
	s := ps.server
	calls := make([]*store.Call, len(f.Calls))
	for i, call := range f.Calls {
		var err error
		if calls[i], err = call.In(s.world, s.catalog); err != nil || calls[i].Def.Target != nil {
			return capture.ErrMalformed
		}
	}
	for _, post := range f.Posts {
		size := max(post.Message, post.Receipt)
		if post.Call < 0 || post.Call > len(calls) || size > wire.MaxCallArguments || post.Receipt > 0 && len(s.catalog.Inputs) == 0 {
			return capture.ErrMalformed
		}
		if size > len(ps.filler) {
			ps.filler = make([]byte, size)
		}
		switch p := ps.find(post.Player); {
		case p == nil:
		case post.Call > 0:
			p.peer.sendCall(calls[post.Call-1])
		case post.Message > 0:
			p.peer.post(ps.filler[:size], "a message")
		case post.Receipt > 0:
			number := s.catalog.Inputs[0]
			p.receipt.Number, p.receipt.Def, p.receipt.Args = number, s.catalog.Calls[number], ps.filler[:min(size, p.peer.out.ReceiptRoom())]
			p.peer.sendReceipt(&p.receipt)
		}
	}
	return nil
}

// answer is the clients' part of a frame.
func (ps *rerunPlayers) answer() {
	s := ps.server
	for _, p := range ps.all {
		p.packet = p.Answer(s.Frame(), s.TickRate(), s.time.now)
	}
}

// deliver has the server take the clients' acks. They send no commands, since the capture has what came of those.
func (ps *rerunPlayers) deliver() {
	now := ps.server.time.now
	for _, p := range ps.all {
		if p.packet == nil || p.Link.Away || p.peer.isEnded() {
			continue
		}
		conn := p.peer.out.Flow()
		if packet, err := conn.Open(p.packet); err == nil && conn.Accept(&packet, now) == nil && conn.Due(now) {
			p.peer.out.Wake()
		}
	}
}
