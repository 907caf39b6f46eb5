package games

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/udp"
	"github.com/repgraph/repgraph/netcore/websocket"
	"github.com/repgraph/repgraph/replication"
)

// A fragile transport lets the test end its link, as a failed path would.
type fragile struct {
	netcore.Transport
	handler  netcore.Handler
	receiver netcore.Receiver
	failed   bool
}

func (f *fragile) Poll(now time.Time, h netcore.Handler) {
	f.handler = h
	f.Transport.Poll(now, f)
	if f.failed {
		f.failed = false
		f.receiver.Closed(netcore.Reason{Code: netcore.Broken, Text: "the network has changed"})
	}
}

func (f *fragile) Connect(link netcore.Link, peer netcore.Peer) netcore.Receiver {
	f.receiver = f.handler.Connect(link, peer)
	return f.receiver
}

func TestPlayerResumesFromUDPToWebSocketAndBackUntilAdmissionSaysNo(t *testing.T) {
	type Runner struct{ Laps int }
	schema := replication.NewSchema("relay")
	runners := replication.NewClass[Runner](schema, "Runner")
	laps := replication.NewCommand[struct{}](schema, "Lap", replication.Reliable)
	admission := netcore.Admission{Hook: func(_ context.Context, a netcore.Applicant) (string, error) {
		if a.Token != "good" {
			return "", netcore.Reason{Code: netcore.Refused, Text: "the token has expired"}
		}
		return "ann", nil
	}}
	overUDP, udpErr := udp.Listen("127.0.0.1:0", udp.Config{Admission: admission})
	overWeb, webErr := websocket.Listen("127.0.0.1:0", websocket.Config{Admission: admission})
	server, serverErr := replication.NewServer(schema, replication.ServerConfig{Grace: time.Minute})
	client, clientErr := replication.NewClient(schema, replication.ClientConfig{})
	if err := errors.Join(udpErr, webErr, serverErr, clientErr); err != nil {
		t.Fatal(err)
	}
	server.OnJoin(func(c *replication.Conn) { c.Possess(runners.Spawn(server, Runner{})) })
	laps.Handle(server, func(c *replication.Conn, _ struct{}) { runners.Pawn(c).Edit().Laps++ })
	ctx, stop := context.WithTimeout(t.Context(), 2*time.Minute)
	defer stop()
	done := make(chan error)
	go func() { done <- server.Run(ctx, nil, overUDP, overWeb) }()

	dials, links := 0, make(chan *fragile, 1)
	dial := func(ctx context.Context) (link netcore.Transport, err error) {
		dials++
		switch dials {
		case 1, 3:
			link, err = udp.Dial(ctx, overUDP.Addr().String(), udp.DialConfig{Token: "good"})
		case 2:
			link, err = websocket.Dial(ctx, overWeb.Addr().String(), websocket.DialConfig{Token: "good"})
		default:
			return udp.Dial(ctx, overUDP.Addr().String(), udp.DialConfig{Token: "old"})
		}
		wrapped := &fragile{Transport: link}
		links <- wrapped
		return wrapped, err
	}
	enters, shown := 0, 0
	runners.OnEnter(client, func(replication.Replica[Runner]) {
		enters++
		(<-links).failed = true
	})
	runners.OnChange(client, func(r replication.Replica[Runner], _ Runner) {
		shown = r.Get().Laps
		(<-links).failed = true
	})
	client.OnAway(func(error) {
		if err := laps.Send(client, struct{}{}); err != nil {
			t.Error(err)
		}
	})

	err := client.Run(ctx, nil, client.Redial(dial, replication.RedialConfig{}))
	stop()

	if why := (netcore.Reason{}); !errors.As(err, &why) || why.Code != netcore.Refused {
		t.Errorf("the client stopped with %v; want a refusal", err)
	}
	if err := <-done; err != nil || enters != 1 || shown != 2 || server.Stats().Resumed != 2 {
		t.Errorf("%d enters, %d laps and %+v; want one runner with 2 laps and 2 resumes (error: %v)", enters, shown, server.Stats(), err)
	}
}
