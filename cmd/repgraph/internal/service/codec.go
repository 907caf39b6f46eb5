package service

import (
	"google.golang.org/grpc/encoding"
	protocodec "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"

	"github.com/repgraph/repgraph/cmd/repgraph/internal/service/pb"
)

// mergingCodec is gRPC's own, but does not reset a request before decoding into
// it, so that a stream can keep its columns from one frame to the next.
type mergingCodec struct{ encoding.CodecV2 }

func newMergingCodec() mergingCodec { return mergingCodec{encoding.GetCodecV2(protocodec.Name)} }

func (c mergingCodec) Unmarshal(data mem.BufferSlice, v any) error {
	request, ok := v.(*pb.Request)
	if !ok {
		return c.CodecV2.Unmarshal(data, v)
	}
	buffer := data.MaterializeToBuffer(mem.DefaultBufferPool())
	defer buffer.Free()
	err := proto.UnmarshalOptions{Merge: true}.Unmarshal(buffer.ReadOnlyData(), request)
	if buffer.Len() == 0 || len(request.ProtoReflect().GetUnknown()) > 0 {
		request.Reset() // or what is left of the last batch would pass for an empty one
	}
	return err
}

// recycle empties a request's batch, keeping the room in its busiest columns.
func recycle(r *pb.Request) {
	b := r.GetBatch()
	if b == nil {
		r.Reset()
		return
	}
	if m := b.Moves; m != nil {
		*m = pb.Moves{Actor: m.Actor[:0], X: m.X[:0], Y: m.Y[:0], Z: m.Z[:0], UpdateBytes: m.UpdateBytes[:0]}
	}
	if c := b.Changes; c != nil {
		*c = pb.Changes{Actor: c.Actor[:0], EnterBytes: c.EnterBytes[:0], UpdateBytes: c.UpdateBytes[:0]}
	}
	*b = pb.Batch{Moves: b.Moves, Changes: b.Changes}
	*r = pb.Request{Kind: r.Kind}
}
