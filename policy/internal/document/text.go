package document

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// plainText returns a file as UTF-8 with Unix line ends, whatever saved it.
func plainText(data []byte, report *Report) (text string, ok bool) {
	text = string(data)
	if order := utf16Order(data); order != nil {
		if len(data)%2 != 0 {
			report.Add(Position{}, "the file is UTF-16 but ends in the middle of a character; save it again, as UTF-8")
			return "", false
		}
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = order.Uint16(data[2*i:])
		}
		text = string(utf16.Decode(units))
	}
	// Text pasted from a web page has no-break and zero-width spaces, and DOS
	// tools end a file with Ctrl-Z.
	text = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\ufeff", "", "\u200b", "", "\u00a0", " ").Replace(text)
	text = strings.TrimSuffix(text, "\x1a")

	at := Position{1, 1}
	for i, r := range text {
		switch {
		case r == '\n':
			at = Position{at.Line + 1, 0}
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], "\ufffd"):
			report.Add(at, "byte %#x is not UTF-8; save the file as UTF-8", text[i])
			return "", false
		case unicode.IsControl(r) && r != '\t':
			report.Add(at, "control character %U is not text; remove it, or save the file as UTF-8", r)
			return "", false
		}
		at.Column++
	}
	return text, true
}

// utf16Order returns the byte order of UTF-16, or nil for anything else. With
// no byte-order mark, the zero half of the first ASCII character tells.
func utf16Order(data []byte) binary.ByteOrder {
	switch {
	case len(data) < 2:
		return nil
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}), data[0] != 0 && data[1] == 0:
		return binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}), data[0] == 0 && data[1] != 0:
		return binary.BigEndian
	}
	return nil
}
