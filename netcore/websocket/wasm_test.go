package websocket

import (
	"bytes"
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/netcore"
	tt "github.com/repgraph/repgraph/netcore/internal/transporttest"
)

// wasmCommand builds the client in testdata, and returns the command that runs it under Node.
func wasmCommand(t *testing.T, args ...string) *exec.Cmd {
	if os.Getenv("REPGRAPH_REQUIRE_NODE") == "" {
		t.Skip("it needs Node; set REPGRAPH_REQUIRE_NODE=1")
	}
	program := filepath.Join(t.TempDir(), "client.wasm")
	build := exec.CommandContext(t.Context(), "go", "build", "-o", program, "./testdata/wasmclient")
	build.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	root := bytes.TrimSpace(tt.Must(exec.CommandContext(t.Context(), "go", "env", "GOROOT").Output()))
	loader := filepath.Join(string(root), "lib", "wasm", "wasm_exec_node.js")
	node := exec.CommandContext(t.Context(), "node", append([]string{"--experimental-websocket", loader, program}, args...)...)
	node.Env = []string{} // it must fit in the few kilobytes that Go's loader allows
	return node
}

func TestClientWorksUnderWasm(t *testing.T) {
	l := tt.Must(Listen("127.0.0.1:0", Config{Admission: netcore.Admission{Hook: func(_ context.Context, a netcore.Applicant) (string, error) {
		if a.Token == "banned" {
			return "", netcore.Reason{Code: netcore.Refused, Text: "banned"}
		}
		return a.Token, nil
	}}}))
	server := tt.Watch(t, l)
	server.OnConnect = func(end *tt.End) bool {
		if end.Peer.Identity == "stay" {
			end.OnReceive = func() {
				end.Send([]byte("last"))
				end.Send([]byte("words"))
				end.Close(netcore.Reason{Code: netcore.Kicked, Text: "bye"})
			}
		}
		return true
	}
	notASocket := httptest.NewServer(http.NotFoundHandler())
	defer notASocket.Close()
	address, broken := l.Addr().String(), notASocket.Listener.Addr().String()

	var out bytes.Buffer
	node := wasmCommand(t, address, "stay", address, "banned", broken, "any", address, "leave")
	node.Stdout, node.Stderr = &out, t.Output()
	if err := node.Start(); err != nil {
		t.Fatal(err)
	}
	tt.Until(t, "the last client leaves", func() bool { return len(server.Ends) == 2 && len(server.Ends[1].Reasons) > 0 }, server)
	if err := node.Wait(); err != nil {
		t.Error(err)
	}

	if want := "last\nwords\nkicked: bye\nrefused: banned\ndial ws://" + broken + ": the WebSocket did not open"; !strings.HasPrefix(out.String(), want) {
		t.Errorf("the client printed:\n%s", &out)
	}
	if leaver := server.Ends[1]; !slices.Equal(leaver.Packets, []string{"leave"}) || leaver.Reasons[0].Code != netcore.Left {
		t.Errorf("the server heard %q, then %v", leaver.Packets, leaver.Reasons)
	}
}
