package replayfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
)

// Version is that of the format. Format 1 is the same, without riders and captures.
const Version = 2

const (
	magic        = "RGREPLAY"
	preambleSize = len(magic) + 4
	headerSize   = 21
	maxBlock     = 1 << 30
)

type blockKind uint8

const (
	blockSchema blockKind = iota + 1
	blockFrame
	blockCheckpoint
	blockEnd
	blockCapture
)

// A header has a checksum of its own, so that a damaged length is never taken
// for a file that was cut short.
type header struct {
	kind     blockKind
	size     uint32
	frame    uint64
	checksum uint32 // of the payload
}

var (
	errHeader   = errors.New("a block's header fails its checksum")
	errChecksum = errors.New("the block fails its checksum")
	errOrder    = errors.New("the block is out of order")
)

func writeBlock(w io.Writer, kind blockKind, frame uint64, payload []byte) error {
	if len(payload) > maxBlock {
		return fmt.Errorf("frame %d takes %d bytes, and the limit is %d", frame, len(payload), maxBlock)
	}
	b := append(make([]byte, 0, headerSize), byte(kind))
	b = binary.LittleEndian.AppendUint32(b, uint32(len(payload)))
	b = binary.LittleEndian.AppendUint64(b, frame)
	b = binary.LittleEndian.AppendUint32(b, crc32.ChecksumIEEE(payload))
	b = binary.LittleEndian.AppendUint32(b, crc32.ChecksumIEEE(b))
	if _, err := w.Write(b); err != nil {
		return err
	}
	_, err := w.Write(payload)
	return err
}

// readBlock reads a block from the left bytes that r still has, into the memory
// of buffer. If those do not hold all of it, the error is [io.ErrUnexpectedEOF].
func readBlock(r io.Reader, left int64, buffer []byte) (h header, payload []byte, err error) {
	var b [headerSize]byte
	if left < headerSize {
		return h, buffer, io.ErrUnexpectedEOF
	}
	if _, err := io.ReadFull(r, b[:]); err != nil {
		return h, buffer, err
	}
	order := binary.LittleEndian
	h = header{blockKind(b[0]), order.Uint32(b[1:]), order.Uint64(b[5:]), order.Uint32(b[13:])}
	switch {
	case crc32.ChecksumIEEE(b[:17]) != order.Uint32(b[17:]) || h.size > maxBlock:
		return header{}, buffer, errHeader
	case int64(h.size) > left-headerSize:
		return h, buffer, io.ErrUnexpectedEOF
	case int(h.size) > cap(buffer):
		buffer = make([]byte, h.size)
	}
	payload = buffer[:h.size]
	_, err = io.ReadFull(r, payload)
	if err == nil && crc32.ChecksumIEEE(payload) != h.checksum {
		err = errChecksum
	}
	return h, payload, err
}

// damaged names the place of a fault: the block at an offset, which holds or
// follows a frame.
func damaged(offset int64, h header, lastFrame uint64, cause error) error {
	place := fmt.Sprintf("after frame %d", lastFrame)
	switch {
	case h.kind == blockFrame, h.kind == blockCapture:
		place = fmt.Sprintf("in frame %d", h.frame)
	case h.kind == blockCheckpoint:
		place = fmt.Sprintf("in the checkpoint of frame %d", h.frame)
	case offset == int64(preambleSize):
		return fmt.Errorf("the replay is damaged at byte %d, in its schema: %w", offset, cause)
	case lastFrame == 0:
		place = "before its first frame"
	}
	return fmt.Errorf("the replay is damaged at byte %d, %s: %w; a copy cut at that byte plays what comes before", offset, place, cause)
}
