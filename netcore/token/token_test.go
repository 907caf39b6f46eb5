package token_test

import (
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/repgraph/repgraph/netcore"
	tt "github.com/repgraph/repgraph/netcore/internal/transporttest"
	"github.com/repgraph/repgraph/netcore/token"
)

func TestHookRefusesEachFlawByName(t *testing.T) {
	public, private, _ := ed25519.GenerateKey(nil)
	retired, _, _ := ed25519.GenerateKey(nil)
	hook := tt.Must(token.Hook("arena", retired, public))
	sign := func(method jwt.SigningMethod, key any, claim string, value any) string {
		claims := jwt.MapClaims{"sub": "player-1", "aud": "arena", "exp": time.Now().Add(time.Hour).Unix()}
		claims[claim] = value
		if value == nil {
			delete(claims, claim)
		}
		return tt.Must(jwt.NewWithClaims(method, claims).SignedString(key))
	}
	with := func(claim string, value any) string { return sign(jwt.SigningMethodEdDSA, private, claim, value) }
	if identity, err := hook(t.Context(), netcore.Applicant{Token: with("extra", 1)}); identity != "player-1" {
		t.Fatalf("a good token gave %q, %v", identity, err)
	}
	for flawed, want := range map[string]string{
		"":             "malformed",
		with("exp", 1): "expired",
		with("exp", time.Now().Add(-time.Hour).UnixMilli()):            "milliseconds",
		with("exp", time.Now().UnixNano()):                             "milliseconds",
		byHand(private, `{"alg":"EdDSA","crit":["once"],"once":true}`): "crit",
		byHand(private, `{"alg":"Ed25519"}`) + "AA":                    "not signed",
		with("exp", nil):     "lacks",
		with("sub", nil):     "lacks",
		with("aud", "lobby"): "another server",
		with("nbf", time.Now().Add(time.Minute).Unix()):                        "not valid yet",
		sign(jwt.SigningMethodHS256, []byte(public), "", nil):                  "not signed",
		sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, "", nil): "not signed",
	} {
		_, err := hook(t.Context(), netcore.Applicant{Token: flawed})
		tt.WantReason(t, err, netcore.Refused, want)
	}
}

// byHand signs a good set of claims under a header, as another language's library would.
func byHand(key ed25519.PrivateKey, header string) string {
	encode := base64.RawURLEncoding.EncodeToString
	claims := fmt.Appendf(nil, `{"sub":"player-1","aud":"arena","exp":%d}`, time.Now().Add(time.Hour).Unix())
	signed := encode([]byte(header)) + "." + encode(claims)
	return signed + "." + encode(ed25519.Sign(key, []byte(signed)))
}

func TestBothNamesOfTheAlgorithmAreAccepted(t *testing.T) {
	public, private, _ := ed25519.GenerateKey(nil)
	hook := tt.Must(token.Hook("arena", public))
	for _, header := range []string{`{"alg":"EdDSA"}`, `{"alg":"Ed25519"}`} {
		if identity, err := hook(t.Context(), netcore.Applicant{Token: byHand(private, header)}); identity != "player-1" {
			t.Errorf("%s gave %q, %v", header, identity, err)
		}
	}
}

func TestMistakesInSetUpAreErrors(t *testing.T) {
	public, private, _ := ed25519.GenerateKey(nil)
	claims := token.Claims{Identity: "player-1", Audience: "arena", Expires: time.Now()}
	_, noKey := token.Hook("arena")
	_, shortKey := token.Hook("arena", public[:5])
	_, noSigner := token.Issue(nil, claims)
	_, noClaims := token.Issue(private, token.Claims{})
	_, tooLate := token.Issue(private, token.Claims{Identity: "player-1", Audience: "arena", Expires: time.Unix(time.Now().UnixMilli(), 0)})
	claims.Identity = strings.Repeat("x", netcore.MaxToken)
	_, tooLong := token.Issue(private, claims)
	for i, err := range []error{noKey, shortKey, noSigner, noClaims, tooLate, tooLong} {
		if err == nil {
			t.Errorf("mistake %d passed", i)
		}
	}
}

func Example() {
	public, private, _ := ed25519.GenerateKey(nil)

	// The matchmaker gives the player a ticket.
	ticket, _ := token.Issue(private, token.Claims{Identity: "player-1", Audience: "match-42", Expires: time.Now().Add(time.Minute)})

	// The server puts the hook in its netcore.Admission.
	hook, _ := token.Hook("match-42", public)
	fmt.Println(hook(context.Background(), netcore.Applicant{Token: ticket}))
	// Output: player-1 <nil>
}
