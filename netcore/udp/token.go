package udp

import (
	"strings"

	"github.com/repgraph/repgraph/netcore"
)

const (
	tokenPartSize = 1024
	maxTokenParts = netcore.MaxToken / tokenPartSize
)

// splitToken returns the bodies of the messages that carry a token.
func splitToken(token string) [][]byte {
	bodies := make([][]byte, max(1, (len(token)+tokenPartSize-1)/tokenPartSize))
	for i := range bodies {
		part := token[i*tokenPartSize : min(len(token), (i+1)*tokenPartSize)]
		bodies[i] = append([]byte{byte(i), byte(len(bodies))}, part...)
	}
	return bodies
}

// tokenParts gathers a token from messages that come in any order.
type tokenParts struct {
	parts [maxTokenParts]string
	count uint8
	have  uint8 // a bit for each part
}

// add takes the body of a message, and reports whether it was well formed.
func (t *tokenParts) add(body []byte) bool {
	if len(body) < 2 || len(body) > 2+tokenPartSize {
		return false
	}
	index, count := body[0], body[1]
	if index >= count || count > maxTokenParts || t.count != 0 && count != t.count {
		return false
	}
	t.parts[index], t.count, t.have = string(body[2:]), count, t.have|1<<index
	return true
}

func (t *tokenParts) whole() (string, bool) {
	if t.count == 0 || t.have != 1<<t.count-1 {
		return "", false
	}
	return strings.Join(t.parts[:], ""), true
}
