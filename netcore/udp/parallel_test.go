package udp

import (
	"errors"
	"os"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/message"
	tt "github.com/repgraph/repgraph/netcore/internal/transporttest"
)

func TestEachClientsPacketsLeaveInOrderAndBeforeItsCloseNotice(t *testing.T) {
	const clients, frames, workers = 256, 4, 4 // few enough frames for any socket's buffer
	c := newCrowd(t, clients)
	for frame := range frames {
		var running sync.WaitGroup
		for links := range slices.Chunk(c.links, clients/workers) {
			running.Go(func() {
				for _, link := range links {
					link.Send([]byte{byte(frame)})
				}
			})
		}
		running.Wait()
		c.listener.Flush()
	}
	for _, link := range c.links {
		link.Close(netcore.Reason{Code: netcore.Kicked})
	}

	got, closed := make([]int, clients), make([]bool, clients)
	for i, client := range c.clients {
		for !closed[i] {
			datagram := client.socket.next()
			id, _ := linkID(datagram)
			m, _ := c.clients[id].keys.open(datagram)
			switch {
			case m.kind == message.Close && got[id] == frames:
				closed[id] = true
			case m.kind == message.Data && slices.Equal(m.body, []byte{byte(got[id])}):
				got[id]++
			default:
				t.Fatalf("after %d packets, client %d got %+v", got[id], id, m)
			}
		}
	}
}

func TestSessionWokenDuringItsTurnWaitsForThatTurnToEnd(t *testing.T) {
	q, s := newSendQueue(), new(session)
	q.wake(s)
	q.wake(s)
	first := q.take(make([]turn, 8))
	q.wake(s)
	if early := q.take(make([]turn, 8)); len(first) != 1 || len(early) > 0 {
		t.Fatalf("one sender has %d turns, and another %d", len(first), len(early))
	}
	q.finish(first)
	second := q.take(make([]turn, 8))
	q.finish(second)
	if third := q.take(make([]turn, 8)); len(second) != 1 || len(third) > 0 {
		t.Errorf("it then had %d turns, and %d more", len(second), len(third))
	}
}

func TestSendQueueThatNeverEmptiesStaysSmallAndFair(t *testing.T) {
	q, sessions := newSendQueue(), make([]session, 10)
	for i := range sessions {
		q.wake(&sessions[i])
	}
	for i := range 1000 {
		<-q.ready
		turns := q.take(make([]turn, 1))
		if turns[0].session != &sessions[i%len(sessions)] || len(q.sessions) > 2*len(sessions) {
			t.Fatalf("turn %d is out of order, or the queue has grown to %d", i, len(q.sessions))
		}
		q.wake(turns[0].session)
		q.finish(turns)
	}
}

func TestClientsOnManySocketsAreEachHeardInOrder(t *testing.T) {
	l, server := listen(t, Config{})
	var pairs []tt.Pair
	for range 16 {
		pairs = append(pairs, join(t, server, l.Addr()))
	}
	var want []string
	for i := range 10 {
		want = append(want, strconv.Itoa(i))
	}
	left := netcore.Reason{Code: netcore.Left}
	var running sync.WaitGroup
	for _, p := range pairs {
		running.Go(func() {
			for _, packet := range want {
				p.AtClient.Send([]byte(packet))
				p.Client.Flush()
			}
			p.AtClient.Close(left)
		})
	}
	running.Wait()
	for i, p := range pairs {
		p.WantEnd(t, p.AtServer, left)
		if !slices.Equal(p.AtServer.Packets, want) {
			t.Errorf("client %d was heard as %q", i, p.AtServer.Packets)
		}
	}
}

func TestSecondListenerOnAPortIsRefusedUntilTheFirstCloses(t *testing.T) {
	first, _ := listen(t, Config{})
	address := first.Addr().String()
	_, err := listenWith(4, address, Config{})
	if failed, ok := errors.AsType[*os.SyscallError](err); !ok || failed.Syscall != "bind" {
		t.Fatalf("got %v", err)
	}
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}
	tt.Watch(t, tt.Must(listenWith(4, address, Config{})))
}

func TestSessionIsFoundWhileOthersComeAndGo(t *testing.T) {
	table := newSessionTable()
	add := func() *session {
		s := &session{keys: &keys{id: table.unusedID()}}
		table.add(s)
		return s
	}
	stayer := add()
	var running sync.WaitGroup
	running.Go(func() {
		for range 100_000 {
			if table.find(stayer.keys.id) != stayer || table.find(stayer.keys.id^1<<31) != nil {
				t.Error("the table gave the wrong session")
				return
			}
		}
	})
	var others []*session
	for range 3000 {
		others = append(others, add())
	}
	for i, s := range others {
		if table.find(s.keys.id) != s {
			t.Fatalf("session %d was lost", i)
		}
		table.remove(s)
	}
	running.Wait()
	if left := table.all(); len(left) != 1 || table.count != 1 {
		t.Errorf("%d sessions are left, and %d are counted", len(left), table.count)
	}
}

func TestSessionWhosePeerHasClosedIsForgottenByItself(t *testing.T) {
	l, server := listen(t, Config{})
	join(t, server, l.Addr()).Client.Close()
	tt.Until(t, "the session is gone", func() bool { return len(l.sessions.all()) == 0 })
}
