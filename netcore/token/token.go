package token

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/message"
)

// leeway allows for the matchmaker's and the server's clocks to differ.
const leeway = 5 * time.Second

// endOfTime is the start of the year 10000, in seconds. Any time since 1979 is
// above it if it is given in milliseconds.
const endOfTime = 253_402_300_800

var errCritical = errors.New("the token has a crit header")

// Claims are what a token says. All are required.
type Claims struct {
	_ struct{}

	// Identity names the player, and becomes [netcore.Peer.Identity].
	Identity string
	// Audience names the server or match that the token is for.
	Audience string
	// Expires is when the token stops admitting. It does not end a link.
	Expires time.Time
}

// Issue returns a signed token.
func Issue(key ed25519.PrivateKey, claims Claims) (string, error) {
	if len(key) != ed25519.PrivateKeySize {
		return "", fmt.Errorf("token: the private key has %d bytes, not %d; make one with ed25519.GenerateKey", len(key), ed25519.PrivateKeySize)
	}
	if claims.Identity == "" || claims.Audience == "" || claims.Expires.IsZero() {
		return "", errors.New("token: set all of the claims Identity, Audience and Expires")
	}
	if claims.Expires.Unix() >= endOfTime {
		return "", errors.New("token: Expires is past the year 9999; were milliseconds taken for seconds?")
	}
	token, err := jwt.NewWithClaims(jwt.SigningMethodEdDSA, jwt.RegisteredClaims{
		Subject:   claims.Identity,
		Audience:  jwt.ClaimStrings{claims.Audience},
		ExpiresAt: jwt.NewNumericDate(claims.Expires),
	}).SignedString(key)
	if err == nil {
		err = message.CheckToken(token)
	}
	if err != nil {
		return "", fmt.Errorf("token: %w", err)
	}
	return token, nil
}

// Hook returns an admission hook that accepts tokens for the audience, signed
// by any of the keys, until 5 s after they expire. Give two keys while changing
// from one to the other.
func Hook(audience string, keys ...ed25519.PublicKey) (netcore.Hook, error) {
	if audience == "" || len(keys) == 0 {
		return nil, errors.New("token: a hook needs an audience and at least one public key")
	}
	var trusted jwt.VerificationKeySet
	for _, key := range keys {
		if len(key) != ed25519.PublicKeySize {
			return nil, fmt.Errorf("token: a public key has %d bytes, not %d; give a raw Ed25519 key", len(key), ed25519.PublicKeySize)
		}
		trusted.Keys = append(trusted.Keys, key)
	}
	parser := jwt.NewParser(
		jwt.WithValidMethods([]string{jwt.SigningMethodEdDSA.Alg(), ed25519Method{}.Alg()}),
		jwt.WithAudience(audience),
		jwt.WithExpirationRequired(),
		jwt.WithLeeway(leeway),
	)
	keysFor := func(token *jwt.Token) (any, error) {
		if _, ok := token.Header["crit"]; ok { // it lists extensions that must not be ignored
			return nil, errCritical
		}
		return trusted, nil
	}
	return func(_ context.Context, applicant netcore.Applicant) (string, error) {
		var claims jwt.RegisteredClaims
		_, err := parser.ParseWithClaims(applicant.Token, &claims, keysFor)
		if err != nil || claims.Subject == "" {
			return "", netcore.Reason{Code: netcore.Refused, Text: explain(err)}
		}
		if claims.ExpiresAt.Unix() >= endOfTime {
			return "", netcore.Reason{Code: netcore.Refused, Text: "the token's exp is past the year 9999; give it in seconds, not milliseconds"}
		}
		return claims.Subject, nil
	}, nil
}

// explain words a refusal without quoting the token.
func explain(err error) string {
	switch {
	case errors.Is(err, errCritical):
		return "the token has a crit header, and this server knows no extensions"
	case err == nil, errors.Is(err, jwt.ErrTokenRequiredClaimMissing):
		return "the token lacks one of the claims sub, aud and exp"
	case errors.Is(err, jwt.ErrTokenExpired):
		return "the token has expired; get a new one"
	case errors.Is(err, jwt.ErrTokenNotValidYet):
		return "the token is not valid yet"
	case errors.Is(err, jwt.ErrTokenInvalidAudience):
		return "the token is for another server"
	case errors.Is(err, jwt.ErrTokenSignatureInvalid):
		return "the token is not signed by a key that this server trusts"
	}
	return "the token is missing or malformed"
}
