package service

import (
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	reflectionpb "google.golang.org/grpc/reflection/grpc_reflection_v1"

	"github.com/repgraph/repgraph/cmd/repgraph/internal/service/pb"
)

func TestAStreamMustOpenAWorldFirstAndOnlyOnce(t *testing.T) {
	r := start(t, Config{})
	_, err := r.dial().ask(sending(batch(``)))
	wantStatus(t, err, codes.InvalidArgument, "must be an Open")
	_, err = r.dial().ask(opening("", false))
	wantStatus(t, err, codes.InvalidArgument, "name of a world")
	_, err = r.village("a").ask(opening("a", false))
	wantStatus(t, err, codes.InvalidArgument, "must be a Batch")
	_, err = r.village("b").ask(new(pb.Request))
	wantStatus(t, err, codes.InvalidArgument, "must be a Batch")
}

func TestARestartedGameReplacesItsWorldWithAnEmptyOne(t *testing.T) {
	r := start(t, Config{Limits: Limits{Worlds: 1}})
	old, fresh := r.village("w"), r.dial()
	_, err := r.dial().ask(opening("w", false))
	wantStatus(t, err, codes.AlreadyExists, "replace")

	must(fresh.ask(opening("w", true)))
	_, err = old.Recv()
	wantStatus(t, err, codes.Aborted, "replaced")
	fresh.frame(village, `connection: 1 enters: [1, 2]`)
	must(r.RelevancyClient.Explain(t.Context(), &pb.ExplainRequest{World: "w", Actor: 1, Connection: 1}))
}

func TestAWorldOverTheLimitWaitsForAnotherToClose(t *testing.T) {
	r := start(t, Config{Limits: Limits{Worlds: 1}})
	first := r.open("first")
	_, err := r.dial().ask(opening("second", false))
	wantStatus(t, err, codes.ResourceExhausted, "--max-worlds")

	must(0, first.CloseSend())
	if _, err := first.Recv(); !errors.Is(err, io.EOF) {
		t.Fatal(err)
	}
	r.village("second")
}

func TestAHugeMessageOrTooManyChannelsEndsThatWorldAlone(t *testing.T) {
	r := start(t, Config{Limits: Limits{MessageBytes: 1000, Channels: 2}})
	other := r.village("other")
	_, err := r.village("wordy").ask(sending(batch(`forces: ` + numbers("1", 1, 200))))
	wantStatus(t, err, codes.ResourceExhausted, "larger than max")
	_, err = r.village("crowded").ask(sending(batch(spawn(3, "Match", 0))))
	wantStatus(t, err, codes.ResourceExhausted, "--max-channels")
	other.frame(`forces: 2`, `connection: 1 updates: 2`)
}

// startStalled returns a service with a world "slow", whose game sends batches
// and reads no plans, once the service can send it no more.
func startStalled(t *testing.T, config Config) *rig {
	const actors, frames = 3000, 100 // 24 kB a frame, against windows of 64 kB
	r := start(t, config, grpc.WithStaticStreamWindowSize(1<<16))
	slow, ids, zeros := r.open("slow"), numbers("#", 1, actors), numbers("0", 1, actors)
	slow.send(`connects: 1 bandwidths {connection: 1 bytes_per_second: 4000000000}
		spawns {actor: ` + ids + ` class: ` + numbers(`"Match"`, 1, actors) + ` x: ` + zeros + ` y: ` + zeros + ` z: ` + zeros + `}`)
	for request, i := sending(batch(`changes {actor: `+ids+`}`)), 0; i < frames; i++ {
		must(0, slow.Send(request))
	}
	for last := uint64(0); ; time.Sleep(20 * time.Millisecond) {
		next := must(r.RelevancyClient.Explain(t.Context(), &pb.ExplainRequest{World: "slow", Actor: 1, Connection: 1})).NextDue
		if next > frames/2 {
			t.Fatalf("the service has planned %d frames that nobody reads", next)
		} else if next == last && next > 4 {
			return r
		}
		last = next
	}
}

func TestASlowReaderStallsNoOtherWorldOnItsNetworkConnection(t *testing.T) {
	other := startStalled(t, Config{}).village("other")
	for range 100 {
		other.frame(`forces: 2`, `connection: 1 updates: 2`)
	}
}

func TestAWorldThatIsBusyStallsNoOther(t *testing.T) {
	r := start(t, Config{})
	heavy := r.village("heavy")
	r.sessions.find("heavy").visit(func() { // as a long frame holds it
		must(0, heavy.Send(sending(batch(``))))
		r.village("light").frame(`forces: 2`, `connection: 1 updates: 2`)
	})
	must(heavy.Recv())
}

func TestAStalledWorldCanBeReplaced(t *testing.T) {
	g := startStalled(t, Config{}).dial()
	must(g.ask(opening("slow", true)))
	g.frame(village, `connection: 1 enters: [1, 2]`)
}

func TestAStopOutlastsASlowReaderOnlyByItsGrace(t *testing.T) {
	r := startStalled(t, Config{Grace: 50 * time.Millisecond})
	r.stop()
	if n := r.sessions.count(); n != 0 {
		t.Errorf("%d worlds are left", n)
	}
}

func TestAStopTellsIdleGamesToOpenAgain(t *testing.T) {
	r := start(t, Config{Grace: time.Hour})
	idle, unopened := r.village("w"), r.dial()
	r.village("proves that the last stream has arrived")
	r.stop()
	for _, g := range []game{idle, unopened} {
		_, err := g.Recv()
		wantStatus(t, err, codes.Unavailable, "open the world again")
	}
}

func TestANewPolicyAppliesFromTheNextBatchWithNoBlink(t *testing.T) {
	r := start(t, Config{})
	g := r.village("w")
	g.frame(spawn(3, "Player", 80), ``)
	must(0, r.SetPolicy(parse(strings.Replace(rules, "cull_distance: 50", "cull_distance: 100", 1)+"  Boss: {route: world}\n")))
	g.frame(spawn(4, "Boss", 0), `connection: 1 enters: [3, 4]`)

	if err := r.SetPolicy(parse("version: 1\nnodes: {custom: {type: provided}}")); err == nil {
		t.Error("a policy that needs Go code was taken")
	}
	g.frame(``, ``)
}

func TestHealthAndReflectionAnswer(t *testing.T) {
	r := start(t, Config{})
	health := must(healthpb.NewHealthClient(r.conn).Check(t.Context(), &healthpb.HealthCheckRequest{Service: "repgraph.v1.Relevancy"}))
	mirror := must(reflectionpb.NewServerReflectionClient(r.conn).ServerReflectionInfo(t.Context()))
	must(0, mirror.Send(&reflectionpb.ServerReflectionRequest{
		MessageRequest: &reflectionpb.ServerReflectionRequest_FileContainingSymbol{FileContainingSymbol: "repgraph.v1.Relevancy"},
	}))
	if files := must(mirror.Recv()); health.Status != healthpb.HealthCheckResponse_SERVING || len(files.GetFileDescriptorResponse().GetFileDescriptorProto()) != 1 {
		t.Errorf("got %v and %v", health, files)
	}
}

func TestTheInspectorAndTheMetricsListOpenWorlds(t *testing.T) {
	r := start(t, Config{})
	l := must(r.Listen("127.0.0.1:0"))
	serve(t, l, r.ServeWeb)
	r.village("north").send(`destroys: 9`)
	closed := r.village("gone")
	must(0, closed.CloseSend())
	_, _ = closed.Recv()

	for path, want := range map[string][]string{
		"/api/worlds":                    {`["north"]`},
		"/api/overview?world=north":      {`"everyone"`},
		"/api/connections?world=north":   {`"name":"connection 1"`},
		"/api/search?world=north&find=1": {`"id":"1"`},
		"/metrics":                       {"repgraph_service_worlds 1\n", `repgraph_service_refusals_total{cause="unknown"} 1`, `world="north"`},
		"/readyz":                        {"ok"},
	} {
		request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+Address(l)+path, nil))
		request.Header.Set("Authorization", "Bearer "+strings.TrimPrefix(r.sessions.inspector.Link(""), "#token="))
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body := string(must(io.ReadAll(response.Body)))
		response.Body.Close()
		for _, text := range want {
			if !strings.Contains(body, text) {
				t.Errorf("%s lacks %q:\n%.1000s", path, text, body)
			}
		}
	}
}

func TestASocketIsTakenOverOnlyWhenItsServiceIsDead(t *testing.T) {
	s, path := must(New(Config{Policy: parse(rules)})), socketPath(t)
	first := must(s.Listen("unix:" + path))
	if _, err := s.Listen("unix:" + path); err == nil || !strings.Contains(err.Error(), "is listening") {
		t.Errorf("got %v", err)
	}
	first.(*net.UnixListener).SetUnlinkOnClose(false)
	first.Close()
	must(s.Listen("unix://" + path)).Close()

	must(0, os.WriteFile(path, []byte("precious"), 0o600))
	if _, err := s.Listen("unix:" + path); err == nil || string(must(os.ReadFile(path))) != "precious" {
		t.Errorf("got %v", err)
	}
}
