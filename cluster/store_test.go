package cluster

import (
	"bytes"
	"context"
	"errors"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/repgraph/repgraph/cluster/embedded"
	"github.com/repgraph/repgraph/cluster/internal/natskv"
	"github.com/repgraph/repgraph/internal/kv"
)

type store struct {
	*testing.T
	*natskv.Store
}

func openStore(t *testing.T, c *Cluster) store {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	s := must(natskv.Open(ctx, c.conn, c.world))
	t.Cleanup(s.Close)
	return store{t, s}
}

func (s store) do(r kv.Request) (result kv.Result) {
	s.Helper()
	operation := s.Start(r)
	eventually(s.T, "the operation ends", func() (done bool) {
		result, done = operation(time.Now())
		return done
	})
	return result
}

func (s store) want(err error, r kv.Request) kv.Result {
	s.Helper()
	result := s.do(r)
	if !errors.Is(result.Err, err) {
		s.Fatalf("request %d for %s at revision %d gave %v, want %v", r.Kind, r.Key, r.Revision, result.Err, err)
	}
	return result
}

// wantValue allows for stale reads.
func (s store) wantValue(kind kv.Kind, key string, value []byte) (result kv.Result) {
	s.Helper()
	eventually(s.T, key+" is read", func() bool {
		result = s.do(kv.Request{Kind: kind, Key: key})
		return result.Err == nil && bytes.Equal(result.Value, value)
	})
	return result
}

func put(revision uint64, value string) kv.Request {
	return kv.Request{Kind: kv.Put, Key: "map", Revision: revision, Value: []byte(value)}
}

var checkpoint = bytes.Repeat([]byte("larger than a message "), 50_000)

// fill returns the revision of "map".
func (s store) fill() uint64 {
	s.want(kv.ErrNotFound, kv.Request{Kind: kv.Get, Key: "map"})
	s.want(kv.ErrConflict, put(7, "none"))
	first := s.want(nil, put(0, "first")).Revision
	s.want(kv.ErrConflict, put(0, "again"))
	second := s.want(nil, put(first, "second")).Revision
	s.want(kv.ErrConflict, put(first, "late"))

	s.want(kv.ErrNotFound, kv.Request{Kind: kv.ReadBlob, Key: "cell.1-2"})
	s.want(nil, kv.Request{Kind: kv.WriteBlob, Key: "cell.1-2", Value: checkpoint})
	return second
}

func TestTheEmbeddedStoreKeepsItsDataAcrossARestart(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	url, stop := startNATS(t, embedded.NATS{Dir: dir})
	before := openStore(t, connect(t, Config{URL: url}))
	revision := before.fill()
	stop()
	if err := before.do(put(revision, "lost")).Err; err == nil || errors.Is(err, kv.ErrConflict) {
		t.Errorf("with no NATS, got %v", err)
	}

	url, _ = startNATS(t, embedded.NATS{Dir: dir})
	c := connect(t, Config{URL: url})
	s := openStore(t, c)
	if got := s.wantValue(kv.Get, "map", []byte("second")); got.Revision != revision {
		t.Errorf("the revision is %d, and was %d", got.Revision, revision)
	}
	s.wantValue(kv.ReadBlob, "cell.1-2", checkpoint)
	openStore(t, connect(t, Config{URL: url, World: "other"})).want(kv.ErrNotFound, kv.Request{Kind: kv.Get, Key: "map"})

	s.want(nil, kv.Request{Kind: kv.Delete, Key: "map"})
	s.want(kv.ErrNotFound, kv.Request{Kind: kv.Get, Key: "map"})
	s.want(nil, put(0, "anew"))
	for range 2 {
		s.want(nil, kv.Request{Kind: kv.DeleteBlob, Key: "cell.1-2"})
	}
	if left := must(must(jetstream.New(c.conn)).Stream(t.Context(), "OBJ_repgraph-default")).CachedInfo().State.Msgs; left != 0 {
		t.Errorf("a deleted blob leaves %d messages", left)
	}
}

func TestTheStoreOutlivesOneOfThreeNodes(t *testing.T) {
	t.Parallel()
	nodes := runThreeNodes(t)
	s := openStore(t, connect(t, Config{URL: urlOf(nodes...)}))
	revision := s.fill()

	for _, node := range nodes {
		if node.JetStreamIsStreamLeader("$G", "KV_repgraph-default") {
			node.Shutdown()
			break
		}
	}

	s.wantValue(kv.ReadBlob, "cell.1-2", checkpoint)
	eventually(t, "a write is answered", func() bool {
		err := s.do(put(revision, "third")).Err
		return err == nil || errors.Is(err, kv.ErrConflict) // an earlier try may have happened
	})
	s.wantValue(kv.Get, "map", []byte("third"))
}
