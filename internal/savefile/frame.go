package savefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
)

// Version is that of the format that this package writes.
const Version = 1

// A file is a preamble, and then its body in blocks, each followed by a checksum of all before it.
const (
	magic        = "RGSAVE\r\n"
	preambleSize = len(magic) + 4 + 8 + checksumSize
	blockSize    = 64 << 10
	checksumSize = 4
)

// ErrDamaged is the cause of the error for bytes that are not a whole save.
var ErrDamaged = errors.New("the save is damaged")

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrDamaged, fmt.Errorf(format, args...))
}

func checksum(sofar uint32, data []byte) uint32 {
	return crc32.Update(sofar, crc32.MakeTable(crc32.Castagnoli), data)
}

// fileSize returns that of a save whose body has a size.
func fileSize(body int64) int64 {
	return int64(preambleSize) + body + (body+blockSize-1)/blockSize*checksumSize
}

// A blockWriter writes a body whose size is known. It keeps its first error for close.
type blockWriter struct {
	out   io.Writer
	block []byte
	sum   uint32
	err   error
}

func newBlockWriter(out io.Writer, body int64) *blockWriter {
	w := &blockWriter{out: out, block: make([]byte, 0, min(body, blockSize)+int64(preambleSize))}
	w.block = append(w.block, magic...)
	w.block = binary.LittleEndian.AppendUint32(w.block, Version)
	w.block = binary.LittleEndian.AppendUint64(w.block, uint64(body))
	w.flush()
	return w
}

func (w *blockWriter) write(data []byte) {
	for len(data) > 0 {
		size := min(len(data), blockSize-len(w.block))
		w.block, data = append(w.block, data[:size]...), data[size:]
		if len(w.block) == blockSize {
			w.flush()
		}
	}
}

func (w *blockWriter) flush() {
	w.sum = checksum(w.sum, w.block)
	if w.err == nil {
		_, w.err = w.out.Write(binary.LittleEndian.AppendUint32(w.block, w.sum))
	}
	w.block = w.block[:0]
}

func (w *blockWriter) close() error {
	if len(w.block) > 0 {
		w.flush()
	}
	return w.err
}

// readPreamble returns the size of the body, and the checksum so far.
func readPreamble(r io.Reader, maxBytes int64) (body int64, sum uint32, err error) {
	preamble := make([]byte, preambleSize)
	n, err := io.ReadFull(r, preamble)
	if err != nil && !isEnd(err) {
		return 0, 0, err
	}
	fields := preamble[len(magic):]
	version, size := binary.LittleEndian.Uint32(fields), binary.LittleEndian.Uint64(fields[4:])
	sum = checksum(0, preamble[:preambleSize-checksumSize])
	switch {
	case n == 0:
		err = damaged("it is empty")
	case !bytes.HasPrefix([]byte(magic), preamble[:min(n, len(magic))]):
		err = damaged("it does not begin with %q at byte 0, so it may not be a save at all", magic)
	case n < preambleSize:
		err = damaged("it ends at byte %d, within its preamble", n)
	case sum != binary.LittleEndian.Uint32(fields[12:]):
		err = damaged("its preamble, bytes 0 to %d, does not match its checksum", preambleSize-1)
	case version != Version:
		err = fmt.Errorf("the save is of format %d, and this version of repgraph reads format %d; use a newer one", version, Version)
	case size > uint64(maxBytes) || fileSize(int64(size)) > maxBytes:
		err = fmt.Errorf("the save holds %d bytes, and the limit on a file is %d", size, maxBytes)
	}
	return int64(size), sum, err
}

func isEnd(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }

// readBody reads a save, and no further. Its memory grows only as the bytes arrive.
func readBody(r io.Reader, maxBytes int64) (body []byte, err error) {
	size, sum, err := readPreamble(r, maxBytes)
	if err != nil {
		return nil, err
	}
	for offset := int64(preambleSize); int64(len(body)) < size; {
		left := size - int64(len(body))
		length := int(min(left, blockSize)) + checksumSize
		if cap(body)-len(body) < length {
			body = slices.Grow(body, int(min(left, int64(max(len(body), blockSize))))+checksumSize)
		}
		block := body[len(body) : len(body)+length]
		n, err := io.ReadFull(r, block)
		if isEnd(err) {
			return nil, damaged("it ends at byte %d of %d, %s", offset+int64(n), fileSize(size), placeAfter(body))
		} else if err != nil {
			return nil, err
		}
		data := block[:length-checksumSize]
		sum = checksum(sum, data)
		if sum != binary.LittleEndian.Uint32(block[len(data):]) {
			return nil, damaged("bytes %d to %d do not match their checksum, %s", offset, offset+int64(length)-1, placeAfter(body))
		}
		body, offset = body[:len(body)+len(data)], offset+int64(length)
	}
	return body, nil
}
