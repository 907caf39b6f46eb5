// Package bearer checks the token that guards the inspector and the service.
package bearer

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"strings"
)

const minLength = 16

// A Token is what callers must show. The zero value asks for nothing.
type Token struct{ hash []byte }

// Parse refuses a token that is short, or that a header would not carry as it is.
// Empty text is the zero value.
func Parse(text string) (Token, error) {
	if text == "" {
		return Token{}, nil
	}
	if len(text) < minLength || strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return Token{}, fmt.Errorf("a token needs at least %d printable ASCII characters, and no space; try `openssl rand -hex 16`", minLength)
	}
	return Token{hash(text)}, nil
}

// Required reports whether there is a token to show.
func (t Token) Required() bool { return t.hash != nil }

// Admits reports whether the value of an Authorization header will do. It
// compares hashes, so that its time tells nothing of the token.
func (t Token) Admits(authorization string) bool {
	scheme, shown, _ := strings.Cut(authorization, " ")
	return !t.Required() || strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(hash(shown), t.hash) == 1
}

func hash(text string) []byte {
	sum := sha256.Sum256([]byte(text))
	return sum[:]
}
