package websocket

import (
	"crypto/rand"
	"crypto/tls"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/netcore"
	tt "github.com/repgraph/repgraph/netcore/internal/transporttest"
)

func TestBeyondLoopbackATokenNeedsTLS(t *testing.T) {
	for address, allowed := range map[string]bool{
		"127.0.0.1:7": true, "ws://localhost/play": true, "ws://[::1]:7": true, "[::]:7": true, "wss://game.example": true,
		"game.example:7": false, "WS://game.example": false, "http://192.0.2.1": false, "ws://localhost.game.example": false,
	} {
		if _, err := (DialConfig{Token: "t"}).target(address); (err == nil) != allowed {
			t.Errorf("%s gave %v", address, err)
		}
	}
	for _, config := range []DialConfig{{}, {Token: "t", InsecureSendToken: true}, {Token: "t", TLS: new(tls.Config)}} {
		if _, err := config.target("game.example:7"); err != nil {
			t.Errorf("%+v gave %v", config, err)
		}
	}
}

func TestNeitherADialNorARedirectTakesATokenToUnencryptedWS(t *testing.T) {
	password := rand.Text()
	l := tt.Must(Listen(tt.OwnAddress(t), Config{Admission: netcore.Admission{Hook: tt.Password(password)}}))
	defer l.Close()
	unencrypted := "ws://" + l.Addr().String()
	redirector := httptest.NewServer(http.RedirectHandler(unencrypted, http.StatusFound))
	defer redirector.Close()
	for _, address := range []string{unencrypted, redirector.URL} {
		if _, err := Dial(t.Context(), address, DialConfig{Token: password}); err == nil || !strings.Contains(err.Error(), "InsecureSendToken") {
			t.Errorf("%s gave %v", address, err)
		}
	}
}

func TestALoggedDialConfigHidesItsToken(t *testing.T) {
	tt.WantHidden(t, DialConfig{Token: "sesame"}, "sesame")
}
