package main

import (
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"net"
	"net/http"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/websocket"
	"github.com/repgraph/repgraph/netcore/webtransport"
)

//go:embed static
var static embed.FS

// A site is the page and the two transports by which it reaches the game.
type site struct {
	tcp        net.Listener
	sockets    *websocket.Listener
	datagrams  *webtransport.Listener
	transports []netcore.Transport // those two
	// endpoint is what the page passes to the client's connect, with the certificate's hash.
	endpoint map[string]string
}

// listen takes a loopback address. With no admission hook, WebTransport refuses any other.
func listen(address string) (*site, error) {
	tcp, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	sockets, err := websocket.NewHandler(websocket.Config{Admission: netcore.Admission{AllowAnonymous: true}})
	if err != nil {
		return nil, errors.Join(err, tcp.Close())
	}
	datagrams, err := webtransport.Listen(tcp.Addr().String(), webtransport.Config{})
	if err != nil {
		return nil, errors.Join(err, tcp.Close(), sockets.Close())
	}
	return &site{tcp, sockets, datagrams, []netcore.Transport{datagrams, sockets}, map[string]string{
		"webTransport": "https://" + datagrams.Addr().String(),
		"webSocket":    "ws://" + tcp.Addr().String() + "/play",
	}}, nil
}

func (s *site) url() string { return "http://" + s.tcp.Addr().String() }

func (s *site) webServer() *http.Server {
	files, _ := fs.Sub(static, "static") // the name is valid
	mux := http.NewServeMux()
	mux.Handle("GET /play", s.sockets)
	mux.HandleFunc("GET /endpoint", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		endpoint := maps.Clone(s.endpoint)
		endpoint["certificateHash"] = s.datagrams.CertificateHash().String() // it changes as the certificate is renewed
		_ = json.NewEncoder(w).Encode(endpoint)                              // the page asks again
	})
	mux.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy",
			"default-src 'self'; img-src data:; connect-src 'self' "+s.endpoint["webTransport"]+" "+s.endpoint["webSocket"])
		http.ServeFileFS(w, r, files, r.URL.Path)
	})
	return &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
}
