package natskv

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/repgraph/repgraph/internal/kv"
)

const (
	// maxOperations is how many may be under way. Any more fail at once.
	maxOperations = 4096
	// maxTransfers is how many of those read or write a blob at once. The rest wait.
	maxTransfers = 8

	valueTimeout, blobTimeout = 2 * time.Second, 15 * time.Second
)

// A Store does each request on a goroutine of its own, so two that overlap take effect in either order.
type Store struct {
	bucket     string
	values     jetstream.KeyValue
	blobs      jetstream.ObjectStore
	blobStream jetstream.Stream

	operations, transfers chan struct{}
	ctx                   context.Context
	cancel                context.CancelFunc
	running               sync.WaitGroup
}

var _ kv.Store = (*Store)(nil)

// Open finds a world's buckets, or makes them: with three replicas if NATS is a cluster, and otherwise
// with one. It tries until ctx ends, as a cluster that has just started has no leader. The caller must
// close the store, before the connection.
func Open(ctx context.Context, conn *nats.Conn, world string) (*Store, error) {
	js, err := jetstream.New(conn)
	if err != nil {
		return nil, err
	}
	replicas := 1
	if conn.ConnectedClusterName() != "" {
		replicas = 3
	}
	s := &Store{bucket: "repgraph-" + world, operations: make(chan struct{}, maxOperations), transfers: make(chan struct{}, maxTransfers)}
	for err = s.bind(ctx, js, replicas); err != nil; err = s.bind(ctx, js, replicas) {
		hasNone := errors.Is(err, nats.ErrNoResponders) || errors.Is(err, jetstream.ErrJetStreamNotEnabled) || errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount)
		if ctx.Err() != nil || hasNone && replicas == 1 {
			return nil, fmt.Errorf("cannot open the store %s; NATS needs JetStream, on one node or on three: %w", s.bucket, err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(250 * time.Millisecond):
		}
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	return s, nil
}

// bind leaves a bucket that exists as it is, since its operator may have set it up otherwise.
func (s *Store) bind(ctx context.Context, js jetstream.JetStream, replicas int) (err error) {
	ctx, cancel := context.WithTimeout(ctx, valueTimeout)
	defer cancel()
	s.values, err = js.KeyValue(ctx, s.bucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		s.values, err = js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: s.bucket, Replicas: replicas})
	}
	if err != nil {
		return err
	}
	s.blobs, err = js.ObjectStore(ctx, s.bucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		s.blobs, err = js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: s.bucket, Replicas: replicas})
	}
	if err != nil {
		return err
	}
	s.blobStream, err = js.Stream(ctx, "OBJ_"+s.bucket)
	return err
}

// Close fails the operations that are under way, and waits for them. No Start may overlap it.
func (s *Store) Close() {
	s.cancel()
	s.running.Wait()
}

var errBusy = errors.New("the store has too many requests under way")

// Start implements [kv.Store].
func (s *Store) Start(r kv.Request) kv.Operation {
	var result kv.Result
	done := make(chan struct{})
	select {
	case s.operations <- struct{}{}:
		s.running.Go(func() {
			result = s.do(r)
			result.Err = translate(result.Err)
			<-s.operations
			close(done)
		})
	default:
		result.Err = errBusy
		close(done)
	}
	return func(time.Time) (kv.Result, bool) {
		select {
		case <-done:
			return result, true
		default:
			return kv.Result{}, false
		}
	}
}

func (s *Store) do(r kv.Request) kv.Result {
	if r.Kind == kv.ReadBlob || r.Kind == kv.WriteBlob || r.Kind == kv.DeleteBlob {
		return s.transfer(r)
	}
	ctx, cancel := context.WithTimeout(s.ctx, valueTimeout)
	defer cancel()
	var result kv.Result
	switch {
	case r.Kind == kv.Get:
		entry, err := s.values.Get(ctx, r.Key)
		if err != nil {
			return kv.Result{Err: err}
		}
		result.Value, result.Revision = entry.Value(), entry.Revision()
	case r.Kind == kv.Put && r.Revision == 0:
		result.Revision, result.Err = s.values.Create(ctx, r.Key, r.Value)
	case r.Kind == kv.Put:
		result.Revision, result.Err = s.values.Update(ctx, r.Key, r.Value, r.Revision)
	case r.Kind == kv.Delete:
		result.Err = s.values.Delete(ctx, r.Key)
	default:
		result.Err = fmt.Errorf("there is no request of kind %d", r.Kind)
	}
	return result
}

func (s *Store) transfer(r kv.Request) (result kv.Result) {
	ctx, cancel := context.WithTimeout(s.ctx, blobTimeout)
	defer cancel()
	select {
	case s.transfers <- struct{}{}:
		defer func() { <-s.transfers }()
	case <-ctx.Done():
		return kv.Result{Err: ctx.Err()}
	}
	switch r.Kind {
	case kv.ReadBlob:
		result.Value, result.Err = s.blobs.GetBytes(ctx, r.Key)
	case kv.WriteBlob:
		_, result.Err = s.blobs.PutBytes(ctx, r.Key, r.Value)
	default:
		result.Err = s.deleteBlob(ctx, r.Key)
	}
	return result
}

// deleteBlob also purges the tombstone that the object store would keep for ever, since no name is used twice.
func (s *Store) deleteBlob(ctx context.Context, name string) error {
	if err := s.blobs.Delete(ctx, name); errors.Is(err, jetstream.ErrObjectNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	return s.blobStream.Purge(ctx, jetstream.WithPurgeSubject("$O."+s.bucket+".M."+base64.URLEncoding.EncodeToString([]byte(name))))
}

func translate(err error) error {
	if errors.Is(err, jetstream.ErrKeyNotFound) || errors.Is(err, jetstream.ErrObjectNotFound) {
		return kv.ErrNotFound
	}
	// A stream with several replicas has a code of its own, and Create does not always name either.
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok &&
		(refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence || refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequenceConstant) {
		return kv.ErrConflict
	}
	return err
}
