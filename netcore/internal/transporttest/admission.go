package transporttest

import (
	"context"
	"crypto/ed25519"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/token"
)

// A Dial connects to one listener.
type Dial func(ctx context.Context, token string) (netcore.Transport, error)

// A Listen starts a listener on an address.
type Listen func(address string, admission netcore.Admission) (netcore.Listener, Dial, error)

// Listeners checks all that [Links] does, and then [netcore.Admission].
func Listeners(t *testing.T, listen Listen) {
	Links(t, func() (netcore.Transport, func() netcore.Transport) {
		listener, dial, err := listen("127.0.0.1:0", netcore.Admission{})
		return Must(listener, err), func() netcore.Transport { return Must(dial(t.Context(), "")) }
	})
	for name, check := range map[string]func(*testing.T, Listen){
		"the hook gets the longest token and names the client": hookNames,
		"a refusal is shown and a failure says to try again":   hookRefuses,
		"expired and wrongly signed tokens are refused":        badTokens,
		"a slow hook stalls nobody else":                       slowHook,
		"a hook that never answers is timed out":               stuckHook,
		"closing the listener ends a waiting dial":             closeDuringHook,
		"a full server refuses until a client leaves":          fullServer,
		"handshakes from one address are limited":              handshakeLimit,
		"a public address needs a hook or a setting":           publicAddress,
		"a flood costs only the flooder's packets":             flood,
	} {
		t.Run(name, func(t *testing.T) {
			NoLeaks(t)
			check(t, listen)
		})
	}
}

type testServer struct {
	*Side
	listener netcore.Listener
	dial     Dial
}

func open(t *testing.T, listen Listen, admission netcore.Admission) testServer {
	listener, dial, err := listen("127.0.0.1:0", admission)
	return testServer{Watch(t, Must(listener, err)), listener, dial}
}

func (v testServer) join(t *testing.T, token string) Pair {
	t.Helper()
	return Join(t, v.Side, Must(v.dial(t.Context(), token)))
}

func (v testServer) try(ctx context.Context, token string) error {
	client, err := v.dial(ctx, token)
	if err == nil {
		client.Close()
	}
	return err
}

// Password returns a hook that admits only one token.
func Password(password string) netcore.Hook {
	return func(_ context.Context, a netcore.Applicant) (string, error) {
		if a.Token != password {
			return "", netcore.Reason{Code: netcore.Refused, Text: "wrong password"}
		}
		return "", nil
	}
}

// WantReason checks that an error is a reason with a code, and holds some text.
func WantReason(t testing.TB, err error, code netcore.Code, text string) {
	t.Helper()
	var why netcore.Reason
	if !errors.As(err, &why) || why.Code != code || !strings.Contains(why.Text, text) {
		t.Fatalf("got error %v, want a reason %q that says %q", err, code, text)
	}
}

func hookNames(t *testing.T, listen Listen) {
	v := open(t, listen, netcore.Admission{Hook: func(_ context.Context, a netcore.Applicant) (string, error) {
		return a.Address + a.Token, nil
	}})
	longest := strings.Repeat("0123456\xff\x00", netcore.MaxToken)[:netcore.MaxToken]
	peer := v.join(t, longest).AtServer.Peer
	if !strings.HasPrefix(peer.Address, "127.0.0.1:") || peer.Identity != peer.Address+longest {
		t.Errorf("the peer is %q", peer)
	}
	if err := v.try(t.Context(), longest+"!"); err == nil || !strings.Contains(err.Error(), "4096") {
		t.Errorf("a longer token gave %v, want an error that states the limit", err)
	}
}

func hookRefuses(t *testing.T, listen Listen) {
	v := open(t, listen, netcore.Admission{Hook: func(_ context.Context, a netcore.Applicant) (string, error) {
		switch a.Token {
		case "banned":
			return "", netcore.Reason{Code: netcore.Kicked, Text: "banned until Friday"}
		case "panic":
			panic("a bug in the hook")
		}
		return "", errors.New("the database is down")
	}})
	WantReason(t, v.try(t.Context(), "banned"), netcore.Kicked, "banned until Friday")
	WantReason(t, v.try(t.Context(), "panic"), netcore.Unavailable, "try again")
	WantReason(t, v.try(t.Context(), "other"), netcore.Unavailable, "try again")
	WantRejected(t, v.listener, netcore.CauseRefused, 1)
	WantRejected(t, v.listener, netcore.CauseHookFailed, 2)
	v.Step(time.Now())
	if len(v.Ends) > 0 {
		t.Error("a refused client got a link")
	}
}

func badTokens(t *testing.T, listen Listen) {
	public, private, _ := ed25519.GenerateKey(nil)
	_, stranger, _ := ed25519.GenerateKey(nil)
	v := open(t, listen, netcore.Admission{Hook: Must(token.Hook("arena", public))})
	issue := func(key ed25519.PrivateKey, life time.Duration) string {
		return Must(token.Issue(key, token.Claims{Identity: "player-1", Audience: "arena", Expires: time.Now().Add(life)}))
	}
	good := v.join(t, issue(private, time.Hour))
	WantReason(t, v.try(t.Context(), issue(private, -time.Hour)), netcore.Refused, "expired")
	WantReason(t, v.try(t.Context(), issue(stranger, time.Hour)), netcore.Refused, "signed")
	WantRejected(t, v.listener, netcore.CauseRefused, 2)
	good.Exchange(t, "carrying on")
}

// waitingHook holds the token "slow" until release is closed, and admits others at once.
func waitingHook(entered chan<- struct{}, release <-chan struct{}) netcore.Hook {
	return func(ctx context.Context, a netcore.Applicant) (string, error) {
		if a.Token != "slow" {
			return a.Token, nil
		}
		close(entered)
		select {
		case <-release:
		case <-ctx.Done():
		}
		return a.Token, ctx.Err()
	}
}

func (v testServer) trySlow(t *testing.T, entered <-chan struct{}) <-chan error {
	result := make(chan error, 1)
	go func() { result <- v.try(t.Context(), "slow") }()
	<-entered
	return result
}

func slowHook(t *testing.T, listen Listen) {
	entered, release := make(chan struct{}), make(chan struct{})
	v := open(t, listen, netcore.Admission{Hook: waitingHook(entered, release), HookTimeout: time.Minute})
	slow := v.trySlow(t, entered)
	v.join(t, "quick").Exchange(t, "frames go on")
	close(release)
	if err := <-slow; err != nil {
		t.Errorf("the slow client was not admitted in the end: %v", err)
	}
}

func stuckHook(t *testing.T, listen Listen) {
	v := open(t, listen, netcore.Admission{Hook: waitingHook(make(chan struct{}), nil), HookTimeout: time.Millisecond})
	WantReason(t, v.try(t.Context(), "slow"), netcore.Unavailable, "too long")
}

func closeDuringHook(t *testing.T, listen Listen) {
	entered := make(chan struct{})
	v := open(t, listen, netcore.Admission{Hook: waitingHook(entered, nil), HookTimeout: time.Minute})
	slow := v.trySlow(t, entered)
	v.Close()
	WantReason(t, <-slow, netcore.Shutdown, "")
}

func fullServer(t *testing.T, listen Listen) {
	v := open(t, listen, netcore.Admission{MaxConnections: 1})
	first := v.join(t, "")
	WantReason(t, v.try(t.Context(), ""), netcore.Full, "")
	WantRejected(t, v.listener, netcore.CauseFull, 1)
	first.Client.Close()
	first.WantEnd(t, first.AtServer, netcore.Reason{Code: netcore.Left})
	v.join(t, "").Exchange(t, "my turn")
}

func handshakeLimit(t *testing.T, listen Listen) {
	v := open(t, listen, netcore.Admission{HandshakesPerAddress: 1})
	first := v.join(t, "")
	Until(t, "a handshake is limited", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		return v.try(ctx, "") != nil && v.listener.Rejections()[netcore.CauseRateLimited] > 0
	})
	first.Exchange(t, "carrying on")
}

func publicAddress(t *testing.T, listen Listen) {
	listener, _, err := listen(":0", netcore.Admission{})
	if err == nil {
		listener.Close()
	}
	if err == nil || !strings.Contains(err.Error(), "AllowAnonymous") {
		t.Errorf("got %v, want an error that names the setting", err)
	}
}

func flood(t *testing.T, listen Listen) {
	v := open(t, listen, netcore.Admission{})
	flooder, modest := v.join(t, ""), v.join(t, "")
	Until(t, "the flooder's inbox overflows", func() bool {
		for range 20 {
			flooder.AtClient.Send(make([]byte, netcore.MaxPacket))
		}
		return v.listener.Rejections()[netcore.CauseInboxFull] > 0
	}, flooder.Client)
	modest.AtClient.Send([]byte("sent once"))
	Until(t, "the modest client is heard", func() bool { return len(modest.AtServer.Packets) == 1 }, modest.Client, v.Side)
}
