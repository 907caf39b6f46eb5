package udp

import (
	"encoding/json"
	"strings"
	"testing"

	tt "github.com/repgraph/repgraph/netcore/internal/transporttest"
)

const storedKey = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1eff"

func TestSecretsAreNeverPrintedOrLogged(t *testing.T) {
	key := privateKeyOf([32]byte([]byte("thirty-two-bytes-of-plain-secret")))
	secret := string(key.bytes())
	l, _ := listen(t, Config{Key: key})
	tt.WantHidden(t, key, secret)
	tt.WantHidden(t, Config{Key: key}, secret)
	tt.WantHidden(t, struct{ unexported PrivateKey }{key}, secret)
	tt.WantHidden(t, &Listener{private: l.private, public: l.public}, secret) // its fields that are safe to read
	tt.WantHidden(t, DialConfig{Token: "sesame"}, "sesame")
}

func TestAStoredKeyLoadsHoweverItsFileWasSaved(t *testing.T) {
	for _, text := range []string{storedKey, storedKey + "\n", "\uFEFF" + storedKey + "\r\n", " " + strings.ToUpper(storedKey)} {
		var key PrivateKey
		if err := key.UnmarshalText([]byte(text)); err != nil || string(tt.Must(key.MarshalText())) != storedKey {
			t.Errorf("%q gave another key, or %v", text, err)
		}
	}
}

func TestAKeyLoadsFromJSONAndSavingItThatWayNamesTheRightOne(t *testing.T) {
	var settings, again struct{ Key PrivateKey }
	err := json.Unmarshal([]byte(`{"Key":"`+storedKey+`"}`), &settings)
	if err != nil || again.Key.UnmarshalText([]byte(storedKey)) != nil || settings != again {
		t.Errorf("the key did not load: %v", err)
	}
	if _, err := json.Marshal(settings); err == nil || !strings.Contains(err.Error(), "MarshalText") {
		t.Errorf("saving gave %v", err)
	}
}
