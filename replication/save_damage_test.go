package replication_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/savefile"
	"github.com/repgraph/repgraph/replication"
)

const preambleBytes = 24

// variedSave returns a small save that has most kinds of value and of fact.
func variedSave(t testing.TB) []byte {
	t.Helper()
	w := newWorld(t, "")
	c := w.join(here)
	pawn, bag := players.Spawn(w.server, Player{Diary: "dear"}), bags.Spawn(w.server, Bag{Slots: []uint16{1}, Tags: map[string]uint8{"a": 1}})
	bag.Edit().Items.Set(1, Item{2, 3})
	door := doors.Place(w.server, replication.Placement{Name: "gate", Level: "cave"}, Door{})
	door.Edit().Open = true
	lamp := lamps.Attach(lamps.AttachPlaced(door, "left", Lamp{}), Lamp{})
	doors.Place(w.server, replication.Placement{Name: "hatch"}, Door{}).Destroy()
	c.conn.Possess(pawn)
	must(t, errors.Join(
		w.server.AddGroup("red"), c.conn.JoinTeam("red"), bag.SetOwnerActor(pawn), bag.SetDependent(door, true), bag.SetKey(7),
		door.SetHidden(c.conn, true), door.ConfigureFor(c.conn, graph.Priority(1)), door.SetDormancy(graph.Dormant), door.SetExtents(near),
		door.SetHiddenFromGroup("red", true), pawn.SetCondition("Health", "to=group"), lamp.SetCondition("", "to=owner"),
	))
	return w.save()
}

// framed returns a save with a body and sound checksums, as docs/save-format.md gives them.
func framed(version uint32, claimedSize uint64, body []byte) []byte {
	table := crc32.MakeTable(crc32.Castagnoli)
	file := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32([]byte("RGSAVE\r\n"), version), claimedSize)
	sum := crc32.Checksum(file, table)
	file = binary.LittleEndian.AppendUint32(file, sum)
	for len(body) > 0 {
		block := body[:min(len(body), 64<<10)]
		sum, body = crc32.Update(sum, table, block), body[len(block):]
		file = binary.LittleEndian.AppendUint32(append(file, block...), sum)
	}
	return file
}

// bodyOf is for a save of one block.
func bodyOf(file []byte) []byte { return file[preambleBytes : len(file)-4 : len(file)-4] }

func TestADamagedSaveNamesThePlaceAndRestoresNothing(t *testing.T) {
	w := newWorld(t, "")
	for range 4000 {
		chests.Spawn(w.server, Chest{})
	}
	file := w.save()
	w.crash(replication.ServerConfig{})
	flipped := func(at int) []byte {
		damaged := bytes.Clone(file)
		damaged[at] ^= 4
		return damaged
	}
	const block = 64<<10 + 4
	swapped := bytes.Clone(file)
	copy(swapped[preambleBytes:], file[preambleBytes+block:][:block])
	for place, damaged := range map[string][]byte{
		"it is empty":             nil,
		"at byte 0":               flipped(1),
		"its preamble":            flipped(9),
		"ends at byte 10,":        file[:10],
		`its section "header"`:    flipped(100),
		"bytes 24 to 65563":       swapped,
		"bytes 65564 to 131103":   flipped(70_000),
		"after the one with ID":   flipped(len(file) - 1),
		"ends at byte 131104 of ": file[:preambleBytes+2*block],
	} {
		err := w.tryRestore(damaged)
		wantError(t, err, place)
		want(t, "whether it is damage", errors.Is(err, replication.ErrDamagedSave), true)
		want(t, "the objects", w.server.Stats().Objects, 0)
	}
	w.restore(file)
}

// endless counts what is read of it.
type endless struct{ read int }

func (e *endless) Read(p []byte) (int, error) {
	e.read += len(p)
	return len(p), nil
}

func TestAnOversizedSaveIsRefusedUnread(t *testing.T) {
	w := newWorld(t, "")
	for _, size := range []uint64{1 << 30, 1 << 63, 1<<64 - 1} {
		var rest endless
		_, err := w.server.Restore(io.MultiReader(bytes.NewReader(framed(1, size, nil)), &rest), replication.RestoreConfig{})
		wantError(t, err, "the limit on a file is 1073741824")
		want(t, "the bytes read after the preamble", rest.read, 0)
	}
	_, err := w.server.Restore(bytes.NewReader(variedSave(t)), replication.RestoreConfig{MaxBytes: 1000})
	wantError(t, err, "the limit on a file is 1000")
}

func TestASmallSaveCannotTakeAllMemory(t *testing.T) {
	type small struct{ A bool }
	type large struct {
		A       bool
		Scratch [1 << 20]byte
	}
	_, err := restoredAs[holding[[]large]](t, savedAs(t, holding[[]small]{Value: make([]small, 10_000)}), nil)
	wantError(t, err, "too much memory", "MaxBytes")
}

func TestWhatANewerFormatAddsIsRefusedUnlessItIsOptional(t *testing.T) {
	w, body := newWorld(t, ""), bodyOf(variedSave(t))
	restore := func(body []byte) error { return w.tryRestore(framed(1, uint64(len(body)), body)) }

	wantError(t, w.tryRestore(framed(2, uint64(len(body)), body)), "format 2", "newer")
	wantError(t, restore(append(body, "\x05ships\x01!"...)), `section "ships"`, "newer")
	wantError(t, restore(bytes.Replace(body, []byte(`"Dormancy"`), []byte(`"Dormouse"`), 1)), "Door", "Dormouse", "newer")
	must(t, restore(append(bytes.Replace(body, []byte(`"TornOff"`), []byte(`"Unknown"`), 1), "\x0eoptional notes\x01!"...)))
}

// FuzzSave gives each body sound checksums, so that it reaches the rest of the reader.
func FuzzSave(f *testing.F) {
	body := bodyOf(variedSave(f))
	world := bytes.LastIndex(body, []byte("}\x05world")) + 1
	f.Add(body[:world], body[world:])
	f.Fuzz(func(t *testing.T, header, rest []byte) {
		body := append(bytes.Clone(header), rest...)
		file := framed(1, uint64(len(body)), body)
		if read, err := savefile.Read(bytes.NewReader(file), savefile.DefaultMaxBytes); err == nil {
			var dump bytes.Buffer
			must(t, read.Dump(&dump))
			want(t, "whether the dump is JSON", json.Valid(dump.Bytes()), true)
		}
		w := newWorld(t, "")
		if err := w.tryRestore(file); err != nil {
			want(t, "the objects after a failed restore", w.server.Stats().Objects, 0)
			return
		}
		w.newClient(replication.ClientConfig{}).dial()
		w.step(4)
		resaved := w.save()
		w.crash(replication.ServerConfig{})
		if err := w.tryRestore(resaved); err != nil && !strings.Contains(err.Error(), "used up") {
			t.Fatal(err)
		}
		w.faults = nil // such as a value past its limit
	})
}
