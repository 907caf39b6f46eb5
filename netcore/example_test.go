package netcore_test

import (
	"crypto/ed25519"
	"crypto/tls"
	"log"
	"os"

	"github.com/golang-jwt/jwt/v5"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/token"
	"github.com/repgraph/repgraph/netcore/udp"
	"github.com/repgraph/repgraph/netcore/websocket"
	"github.com/repgraph/repgraph/netcore/webtransport"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func read(path string) []byte {
	contents, err := os.ReadFile(path)
	check(err)
	return contents
}

// A server opens all three transports, with WebSocket behind a proxy on its own host.
func Example_production() {
	var serverKey udp.PrivateKey
	check(serverKey.UnmarshalText(read("server.key")))
	log.Print("clients pin ", serverKey.Public())

	matchmakerKey, err := jwt.ParseEdPublicKeyFromPEM(read("matchmaker.pub"))
	check(err)
	hook, err := token.Hook("match-42", matchmakerKey.(ed25519.PublicKey))
	check(err)
	admission, origins := netcore.Admission{Hook: hook}, []string{"https://game.example"}

	native, err := udp.Listen(":7777", udp.Config{Admission: admission, Key: serverKey})
	check(err)
	sockets, err := websocket.Listen("127.0.0.1:7778", websocket.Config{
		Admission: admission, Origins: origins, TrustedProxies: []string{"127.0.0.1"},
	})
	check(err)
	certificate, err := tls.LoadX509KeyPair("cert.pem", "key.pem")
	check(err)
	datagrams, err := webtransport.Listen(":7779", webtransport.Config{
		Admission: admission, Origins: origins, TLS: &tls.Config{Certificates: []tls.Certificate{certificate}},
	})
	check(err)

	// Pass them to the server's Run.
	for _, listener := range []netcore.Listener{native, sockets, datagrams} {
		check(listener.Close())
	}
}
