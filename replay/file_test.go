package replay_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/internal/replayfile"
	"github.com/repgraph/repgraph/replay"
)

// A block is as docs/replays.md lays it out.
type block struct {
	start, end int
	kind       byte
	frame      uint64
}

const (
	headerSize            = 21
	frameKind, checkpoint = 2, 3
)

func blocksOf(file []byte) (blocks []block) {
	for at := 12; at+headerSize <= len(file); {
		b := block{at, at + headerSize + int(binary.LittleEndian.Uint32(file[at+1:])), file[at], binary.LittleEndian.Uint64(file[at+5:])}
		at = b.end
		if at <= len(file) {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

// resealed returns a copy whose checksums are right, whatever else is wrong.
func resealed(file []byte) []byte {
	file = bytes.Clone(file)
	for _, b := range blocksOf(file) {
		binary.LittleEndian.PutUint32(file[b.start+13:], crc32.ChecksumIEEE(file[b.start+headerSize:b.end]))
		binary.LittleEndian.PutUint32(file[b.start+17:], crc32.ChecksumIEEE(file[b.start:b.start+17]))
	}
	return file
}

// The committed file is joust as format 1 first recorded it. It must never change.
const format1 = "testdata/format1.replay"

func TestACommittedFormat1ReplayStillPlays(t *testing.T) {
	g := joust(t)
	old, fresh := watch(g.schema, must(os.ReadFile(format1))), watch(g.schema, g.file.Bytes())
	want(t, strings.Join(old.playToEnd().events, ", "), joustEvents)
	for frame := uint64(40); frame > 0; frame-- {
		want(t, old.seek(frame).world(), fresh.seek(frame).world())
	}
}

func TestAFileCutAnywherePlaysToItsLastWholeFrameAndSaysSo(t *testing.T) {
	g := joust(t)
	file := g.file.Bytes()
	whole, last := watch(g.schema, file), uint64(0)
	for _, b := range blocksOf(file) {
		for _, size := range []int{b.start, b.start + 1, b.start + headerSize - 1, b.end - 1} {
			if last == 0 {
				_, err := replay.NewPlayer(bytes.NewReader(file[:size]))
				wantError(t, err, "before its first frame")
				continue
			}
			v := watch(g.schema, file[:size]).playToEnd()
			want(t, v.Info().CutShort, true)
			want(t, v.world(), whole.seek(last).world())
		}
		if b.kind == frameKind {
			last = b.frame
		}
	}
}

func TestZerosThatACrashLeftAtTheEndAreACut(t *testing.T) {
	g := joust(t)
	b := blocksOf(g.file.Bytes())[5]
	for _, size := range []int{b.start, b.start + 3, b.start + headerSize + 1} {
		info := watch(g.schema, slices.Concat(g.file.Bytes()[:size], make([]byte, 4096))).Info()
		want(t, info.CutShort && info.LastFrame == b.frame-1, true)
	}
}

func TestAnyDamagedByteIsAnErrorThatNamesItsBlock(t *testing.T) {
	file := joust(t).file.Bytes()
	for _, b := range blocksOf(file) {
		for at := b.start; at < b.end; at += 1 + (at-b.start)/headerSize {
			damaged := bytes.Clone(file)
			damaged[at] ^= 0x10
			if at == len(file)-1 && damaged[at] == 0 {
				continue // as a crash could leave it
			}
			_, err := replay.NewPlayer(bytes.NewReader(damaged))
			wantError(t, err, fmt.Sprintf("damaged at byte %d,", b.start))
			if b.kind == frameKind && at >= b.start+headerSize {
				wantError(t, err, fmt.Sprintf("in frame %d:", b.frame))
			}
		}
	}
}

func TestAMissingFrameIsDamage(t *testing.T) {
	file := joust(t).file.Bytes()
	b := blocksOf(file)[3]
	_, err := replay.NewPlayer(bytes.NewReader(slices.Delete(file, b.start, b.end)))
	wantError(t, err, "in frame 4: the block is out of order")
}

func TestBadRecordsUnderGoodChecksumsStopThePlayerAndNameTheFrame(t *testing.T) {
	g := joust(t)
	file := g.file.Bytes()
	b := blocksOf(file)[3]
	copy(file[b.end-6:], "\xff\xff\xff\xff\xff\xff")
	v := watch(g.schema, resealed(file)).playToEnd()
	wantError(t, v.Err(), "in frame 3")
	wantError(t, v.client.Err(), "in frame 3")
}

func TestWhatIsNoReplayOfThisFormatIsRefused(t *testing.T) {
	for file, text := range map[string]string{"": "not a replay", "version: 1\nnodes: {}": "not a replay", "RGREPLAY\x03\x00\x00\x00": "format as 3"} {
		_, err := replay.NewPlayer(strings.NewReader(file))
		wantError(t, err, text)
	}
}

func TestCheckpointsAreAtLeastTheIntervalApart(t *testing.T) {
	var frames []uint64
	for _, b := range blocksOf(joust(t).file.Bytes()) {
		if b.kind == checkpoint {
			frames = append(frames, b.frame)
		}
	}
	want(t, fmt.Sprint(frames), "[8 16 24 32 40]")
}

func FuzzPlayer(f *testing.F) {
	file, schema := must(os.ReadFile(format1)), newGame().schema
	f.Add(file, uint64(17))
	f.Add(file[:blocksOf(file)[6].end], uint64(2))
	f.Add(bytes.ReplaceAll(file, []byte(`"slice"`), []byte(`"array"`)), uint64(9))
	f.Add(bytes.ReplaceAll(file, []byte(`"bits":8`), []byte(`"bits":0`)), uint64(9))
	f.Fuzz(func(t *testing.T, file []byte, frame uint64) {
		for _, file := range [][]byte{file, resealed(file)} {
			reader, err := replayfile.NewReader(bytes.NewReader(file))
			if err != nil {
				continue
			}
			for err == nil && !reader.AtEnd() {
				err = reader.Next(func(e replayfile.Event) {
					if e.Object != nil {
						must(json.Marshal(reader.Schema.Classes[e.Object.Class].Shape.Values(&e.Object.State, nil, reader.World)))
					}
				})
			}
			v := watch(schema, file)
			check(t, v.SetSpeed(replay.MaxSpeed))
			v.playToEnd()
			if err != nil && v.client.Err() == nil {
				t.Errorf("the player missed this: %v", err)
			}
			v.seek(frame).playToEnd()
		}
	})
}
