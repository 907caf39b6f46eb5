package replication_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
)

type Quote struct {
	Price uint32 `rep:"min=1,max=1000"`
	Asset string `rep:"name"`
	Terms []byte
}

// A market is a world with requests, and one client that keeps their outcomes.
type market struct {
	*world
	client   *client
	stalls   *replication.Class[Chest]
	prices   *replication.Request[Note, Quote]
	restocks *replication.ActorRequest[Chest, Note, Quote]
	quotes   []Quote
	errs     []error
}

func newMarket(t *testing.T) *market {
	t.Helper()
	schema := replication.NewSchema("market")
	m := &market{stalls: replication.NewClass[Chest](schema, "Stall")}
	m.prices = replication.NewRequest[Note, Quote](schema, "Price", replication.ReplyWithin(5*time.Second))
	m.restocks = replication.NewActorRequest[Note, Quote](m.stalls, "Restock")
	m.world = newWorldWith(t, schema, replication.ServerConfig{Workers: 1})
	m.client = m.join(here)
	return m
}

func (m *market) hear(quote Quote, err error) {
	m.quotes, m.errs = append(m.quotes, quote), append(m.errs, err)
}

func (m *market) ask(n uint32) {
	m.t.Helper()
	must(m.t, m.prices.Send(m.client.Client, Note{N: n}, m.hear))
}

// postpone has the server keep each request unanswered.
func (m *market) postpone() *[]replication.Reply[Quote] {
	var replies []replication.Reply[Quote]
	m.prices.HandleLater(m.server, func(_ *replication.Conn, _ Note, r replication.Reply[Quote]) { replies = append(replies, r) })
	return &replies
}

// wantOutcome waits out the time-out, and claims the one outcome so far.
func (m *market) wantOutcome(cause error) error {
	m.t.Helper()
	m.step(11 * second)
	if len(m.errs) != 1 || !errors.Is(m.errs[0], cause) {
		m.t.Fatalf("the outcomes are %v; want only %v", m.errs, cause)
	}
	err := m.errs[0]
	m.errs = nil
	return err
}

func wantCause(t *testing.T, err, cause error) {
	t.Helper()
	if !errors.Is(err, cause) {
		t.Fatalf("got the error %v, want %v", err, cause)
	}
}

func TestEachRequestGetsItsOwnReplyOverABadLink(t *testing.T) {
	m := newMarket(t)
	quoteFor := func(n uint32) Quote { return Quote{Price: n + 1, Asset: fmt.Sprint("asset ", n%7)} }
	m.prices.Handle(m.server, func(_ *replication.Conn, n Note) (Quote, error) { return quoteFor(n.N), nil })
	m.client.setLink(badLink)

	var quotes []Quote
	for n := range uint32(60) {
		m.ask(n)
		quotes = append(quotes, quoteFor(n))
		m.step(1)
	}
	m.step(6 * second)

	must(t, errors.Join(m.errs...))
	want(t, "replies", m.quotes, quotes)
	m.client.wantEvents()
}

func TestALargeReplyArrivesWhole(t *testing.T) {
	m, quote := newMarket(t), Quote{Price: 1, Asset: "deed", Terms: []byte(strings.Repeat("whereas ", 5000))}
	m.prices.Handle(m.server, func(*replication.Conn, Note) (Quote, error) { return quote, nil })

	m.ask(0)

	must(t, m.wantOutcome(nil))
	want(t, "replies", m.quotes, []Quote{quote})
}

func TestOnlyTheTextOfARefusalReachesTheClient(t *testing.T) {
	const soldOut, secret = replication.Refusal("sold out"), "the password"
	for name, c := range map[string]struct {
		handle func() (Quote, error)
		cause  error
		fault  string
	}{
		"a refusal":              {func() (Quote, error) { return Quote{}, soldOut }, soldOut, ""},
		"a wrapped refusal":      {func() (Quote, error) { return Quote{}, fmt.Errorf("%s: %w", secret, soldOut) }, soldOut, ""},
		"another error":          {func() (Quote, error) { return Quote{}, errors.New(secret) }, replication.ErrFailed, secret},
		"a panic":                {func() (Quote, error) { panic(secret) }, replication.ErrFailed, secret},
		"a panic with a refusal": {func() (Quote, error) { panic(replication.Refusal(secret)) }, replication.ErrFailed, secret},
		"a reply out of range":   {func() (Quote, error) { return Quote{Price: 1001, Terms: []byte(secret)}, nil }, replication.ErrFailed, "Price"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMarket(t)
			m.prices.Handle(m.server, func(*replication.Conn, Note) (Quote, error) { return c.handle() })

			m.ask(0)

			_ = m.wantOutcome(c.cause)
			want(t, "packets with the secret", m.client.down.count(secret), 0)
			if c.fault != "" {
				_ = m.wantFault("Price", c.fault)
			}
		})
	}
}

func TestALongRefusalIsCutBetweenCharacters(t *testing.T) {
	m := newMarket(t)
	m.prices.Handle(m.server, func(*replication.Conn, Note) (Quote, error) {
		return Quote{}, replication.Refusal(strings.Repeat("€", 1000))
	})

	m.ask(0)

	_ = m.wantOutcome(replication.Refusal(strings.Repeat("€", 1024/utf8.RuneLen('€'))))
}

func TestARequestThatCannotRunSaysWhy(t *testing.T) {
	m := newMarket(t)
	stall := m.stalls.Spawn(m.server, Chest{})
	m.restocks.Handle(m.server, func(*replication.Conn, replication.Actor[Chest], Note) (Quote, error) { return Quote{Price: 1}, nil })

	m.ask(0)
	wantError(t, m.wantOutcome(replication.ErrNoHandler), "Price")

	must(t, m.restocks.Send(replicaOf(m.client, stall), Note{}, m.hear))
	_ = m.wantOutcome(replication.ErrNotOwner)

	must(t, stall.SetOwner(m.client.conn))
	must(t, m.restocks.Send(replicaOf(m.client, stall), Note{}, m.hear))
	must(t, m.wantOutcome(nil))
	want(t, "refused commands", m.server.Stats().RefusedCommands, 2)
}

func TestOnlyTheFirstAnswerOfALaterFrameCounts(t *testing.T) {
	m := newMarket(t)
	replies := m.postpone()
	m.ask(0)
	m.step(4 * second)

	must(t, (*replies)[0].Send(Quote{Price: 1}, nil))
	wantCause(t, (*replies)[0].Send(Quote{Price: 2}, nil), replication.ErrStale)
	wantCause(t, replication.Reply[Quote]{}.Send(Quote{}, nil), replication.ErrStale)

	must(t, m.wantOutcome(nil))
	want(t, "the price", m.quotes[0].Price, 1)
}

func TestARequestTimesOutOnBothSides(t *testing.T) {
	m := newMarket(t)
	replies := m.postpone()

	m.ask(0)

	wantBetween(t, "frames until the outcome", m.until("it ends", func() bool { return len(m.errs) > 0 }), 5*second-1, 5*second+1)
	_ = m.wantOutcome(replication.ErrTimedOut)
	wantCause(t, (*replies)[0].Send(Quote{Price: 1}, nil), replication.ErrTimedOut)
}

func TestAReplyThatComesAfterTheTimeOutIsDropped(t *testing.T) {
	m := newMarket(t)
	m.prices.Handle(m.server, func(*replication.Conn, Note) (Quote, error) { return Quote{Price: 1}, nil })
	m.client.down.mode = drop

	m.ask(0)
	m.step(6 * second)
	m.client.heal()

	_ = m.wantOutcome(replication.ErrTimedOut)
	must(t, m.client.Err())
}

func TestARequestEndsWithItsConnection(t *testing.T) {
	for code, end := range map[netcore.Code]func(*client){
		netcore.Kicked: func(c *client) { c.conn.Kick("") },
		netcore.Left:   func(c *client) { c.Close() },
	} {
		m := newMarket(t)
		replies := m.postpone()
		m.client.OnDisconnect(func(error) { want(t, "outcomes before the disconnect", len(m.errs), 1) })
		m.ask(0)
		m.step(2)

		end(m.client)

		wantReason(t, m.wantOutcome(replication.ErrDisconnected), code)
		wantCause(t, (*replies)[0].Send(Quote{Price: 1}, nil), replication.ErrStale)
		wantCause(t, m.prices.Send(m.client.Client, Note{}, m.hear), replication.ErrNotConnected)
	}
}

func TestAReplyBeforeAKickStillArrives(t *testing.T) {
	const banned = replication.Refusal("banned")
	m := newMarket(t)
	m.prices.HandleLater(m.server, func(conn *replication.Conn, _ Note, r replication.Reply[Quote]) {
		must(t, r.Send(Quote{}, banned))
		conn.Kick("")
	})
	m.client.down.mode = drop

	m.ask(0)
	m.step(5)
	m.client.heal()

	_ = m.wantOutcome(banned)
}

func TestWaitingRequestsAreBoundedOnBothSides(t *testing.T) {
	m := newMarket(t)
	replies := m.postpone()
	m.client.up.mode = drop // so that the server's time for them starts later
	for n := range uint32(replication.MaxRequests) {
		m.ask(n)
	}
	wantCause(t, m.prices.Send(m.client.Client, Note{}, m.hear), replication.ErrBusy)
	m.step(2 * second)
	m.client.heal()
	m.step(3*second + 2)
	want(t, "requests that ran, and that timed out", []int{len(*replies), len(m.errs)}, []int{replication.MaxRequests, replication.MaxRequests})
	m.errs = nil

	m.ask(0)
	_ = m.wantOutcome(replication.ErrBusy)

	m.ask(0)
	m.step(2)
	want(t, "requests that ran", len(*replies), replication.MaxRequests+1)
}

func TestAMistakeInARequestsDeclarationIsNamed(t *testing.T) {
	schema := replication.NewSchema("market")
	replication.NewRequest[Note, Note](schema, "Hasty", replication.ReplyWithin(0))
	replication.NewRequest[Note, Lamp](schema, "Coy")

	_, err := replication.NewServer(schema, replication.ServerConfig{})

	wantError(t, err, "Hasty", "ReplyWithin", "Coy.reply", "to=owner")
}
