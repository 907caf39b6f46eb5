package netcore_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/netcore"
	tt "github.com/repgraph/repgraph/netcore/internal/transporttest"
	"github.com/repgraph/repgraph/netcore/memory"
)

// A markTransform puts itself before each packet.
type markTransform string

func (m markTransform) Encode(dst, packet []byte) []byte { return append(append(dst, m...), packet...) }

func (m markTransform) Decode(dst, encoded []byte) ([]byte, error) {
	packet, ok := bytes.CutPrefix(encoded, []byte(m))
	if !ok {
		return nil, errors.New("no mark")
	}
	return append(dst, packet...), nil
}

func (m markTransform) wrap(t netcore.Transport) *netcore.Transformer {
	return netcore.NewTransformer(t, func() netcore.Transform { return m })
}

func TestTransformerConforms(t *testing.T) {
	tt.Links(t, func() (netcore.Transport, func() netcore.Transport) {
		network, none := memory.NewNetwork(1), markTransform("")
		return none.wrap(network), func() netcore.Transport { return none.wrap(tt.Must(network.Dial(memory.DialConfig{}))) }
	})
}

func TestTransformerCountsWhatItCannotCarry(t *testing.T) {
	network := memory.NewNetwork(1)
	server := markTransform("::").wrap(network)
	p := tt.Join(t, tt.Watch(t, server), tt.Must(network.Dial(memory.DialConfig{})))
	largest := strings.Repeat("x", netcore.MaxPacket)
	p.AtClient.Send([]byte("unmarked"))
	p.AtClient.Send([]byte("::marked"))
	p.AtServer.Send([]byte(largest + "x"))
	p.AtServer.Send([]byte(largest))
	tt.Until(t, "both sides hear", func() bool { return len(p.AtServer.Packets) > 0 && len(p.AtClient.Packets) > 0 }, p.Server, p.Client)
	if !slices.Equal(p.AtServer.Packets, []string{"marked"}) || !slices.Equal(p.AtClient.Packets, []string{"::" + largest}) {
		t.Errorf("the server got %q and the client %.20q", p.AtServer.Packets, p.AtClient.Packets)
	}
	if counts := server.Rejections(); counts[netcore.CauseMalformed] != 1 || counts[netcore.CauseUnsent] != 1 {
		t.Errorf("counted %v", counts)
	}
}
