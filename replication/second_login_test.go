package replication_test

import (
	"testing"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
)

func TestGameChoosesWhatASecondLoginDoes(t *testing.T) {
	for _, test := range []struct {
		rule       replication.SecondLogin
		firstAway  bool
		heard      []string
		secondEnds netcore.Code
	}{
		{rule: 0, heard: []string{"leave: kicked", "join"}},
		{rule: 0, firstAway: true, heard: []string{"away", "leave: kicked", "join"}},
		{rule: replication.KeepFirst, secondEnds: netcore.Refused},
		{rule: replication.KeepFirst, firstAway: true, heard: []string{"away"}, secondEnds: netcore.Unavailable},
		{rule: replication.AllowBoth, heard: []string{"join"}},
	} {
		w := newPatientWorld(t, replication.ServerConfig{SecondLogin: test.rule})
		first := w.player()
		if test.firstAway {
			first.transport.Break()
		}
		again := w.newClient(replication.ClientConfig{})
		again.name = first.name
		again.dial()
		w.step(5)

		w.wantHeard("server", test.heard...)
		if test.secondEnds != 0 {
			wantReason(t, again.Err(), test.secondEnds, "identity")
			continue
		}
		want(t, "the second is connected", again.Connected(), true)
		if test.rule == 0 {
			if test.firstAway {
				first.dial()
			}
			w.step(5)
			wantReason(t, first.Err(), netcore.Kicked, "logged in elsewhere")
			w.wantHeard("server")
		}
	}
}
