package replayfile

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
)

// A blockWriter writes a file's blocks in their order. It plays the frames into a
// world, from which it makes the checkpoints.
type blockWriter struct {
	out      *bufio.Writer
	world    *World
	interval int // the fewest frames between checkpoints

	frames, bytes  int // since the last checkpoint
	checkpointSize int // of the last
}

func newBlockWriter(out io.Writer, schema *Schema, interval int) *blockWriter {
	return &blockWriter{out: bufio.NewWriterSize(out, 64<<10), world: newWorld(schema), interval: interval}
}

func (s *blockWriter) begin() error {
	if _, err := s.out.Write(binary.LittleEndian.AppendUint32([]byte(magic), Version)); err != nil {
		return err
	}
	if err := writeBlock(s.out, blockSchema, 0, s.world.Schema.JSON); err != nil {
		return err
	}
	return s.flush()
}

// frame writes a frame, and a checkpoint after it if one is due.
func (s *blockWriter) frame(number uint64, payload []byte) error {
	if err := s.world.apply(number, payload, nil); err != nil {
		return fmt.Errorf("frame %d cannot be read back: %w", number, err)
	}
	if err := writeBlock(s.out, blockFrame, number, payload); err != nil {
		return err
	}
	// In a quiet world, the frames are quicker to read than a checkpoint would be.
	s.frames, s.bytes = s.frames+1, s.bytes+headerSize+len(payload)
	if s.frames < s.interval || s.bytes < s.checkpointSize {
		return nil
	}
	checkpoint := s.world.checkpoint()
	s.frames, s.bytes, s.checkpointSize = 0, 0, len(checkpoint)
	return writeBlock(s.out, blockCheckpoint, number, checkpoint)
}

func (s *blockWriter) flush() error { return s.out.Flush() }

func (s *blockWriter) end() error {
	if err := writeBlock(s.out, blockEnd, s.world.Frame, nil); err != nil {
		return err
	}
	return s.flush()
}
