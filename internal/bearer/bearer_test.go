package bearer

import "testing"

const secret = "0123456789abcdef"

func TestOnlyTheWholeTokenAfterTheSchemeIsAdmitted(t *testing.T) {
	token, err := Parse(secret)
	if err != nil || !token.Required() {
		t.Fatalf("Parse gave a token that is required: %v, and the error %v", token.Required(), err)
	}
	for header, want := range map[string]bool{
		"Bearer " + secret:       true,
		"bearer " + secret:       true,
		"":                       false,
		"Bearer":                 false,
		secret:                   false,
		"Basic " + secret:        false,
		"Bearer " + secret[1:]:   false,
		"Bearer " + secret + " ": false,
	} {
		if got := token.Admits(header); got != want {
			t.Errorf("Admits(%q) = %v, want %v", header, got, want)
		}
	}
}

func TestNoTokenAdmitsAnyone(t *testing.T) {
	token, err := Parse("")
	if err != nil || token.Required() || !token.Admits("") || !token.Admits("Bearer "+secret) {
		t.Errorf("an empty token asks for something, or has the error %v", err)
	}
}

func TestAShortOrUnprintableTokenIsRefused(t *testing.T) {
	for _, text := range []string{secret[1:], secret + " x", secret + "\n", secret + "é"} {
		if _, err := Parse(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
