package udpsock

import (
	"bytes"
	"slices"
	"testing"

	"golang.org/x/sys/unix"
)

func TestBundledDatagramsArriveAsTheyWereGiven(t *testing.T) {
	sizes := slices.Concat([]int{5, 5, 5, 7, 0, 0, 3, 3, 2}, slices.Repeat([]int{1200}, BatchSize))
	for _, deviceCanCut := range []bool{true, false} {
		from := closeLater(t, must(Bundling(bind(t, "127.0.0.1:0"), 1<<20))).(*batchConn)
		if !deviceCanCut && enable(from.fd, unix.SOL_SOCKET, unix.SO_NO_CHECK) != nil { // a bundle needs checksums
			continue
		}
		near, far := plain(t, "127.0.0.1:0"), plain(t, "127.0.0.1:0")
		var batch []Datagram
		for i, size := range sizes {
			batch = append(batch, Datagram{bytes.Repeat([]byte{byte(i)}, size), routeTo(near)})
		}
		bundled, aside := from.outgoing.bundles, Datagram{[]byte("aside"), routeTo(far)}
		writeAll(t, from, slices.Insert(slices.Clone(batch), 1, aside)...)
		for i, got := range append(readAll(near, len(batch), 1500), readAll(far, 1, 1500)...) {
			if want := append(batch, aside)[i].Data; !bytes.Equal(got.Data, want) {
				t.Fatalf("datagram %d came as %v, and not %v", i, got.Data, want)
			}
		}
		if from.outgoing.bundles != (bundled && deviceCanCut) {
			t.Errorf("with a device that can cut: %v, the socket bundles: %v", deviceCanCut, from.outgoing.bundles)
		}
	}
}
