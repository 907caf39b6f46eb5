package loadtest_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/repgraph/repgraph/loadtest"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/replication"
)

// load runs a test against a race on a fake clock. Also, if not nil, is called in each of the server's frames.
func load(t *testing.T, config loadtest.Config, also func(*race)) (r *race, report loadtest.Report, err error) {
	synctest.Test(t, func(t *testing.T) {
		r = newRace()
		network := memory.NewNetwork(1)
		ctx, stop := context.WithCancel(t.Context())
		var serving sync.WaitGroup
		serving.Go(func() {
			_ = r.server.Run(ctx, func() {
				r.tick()
				if also != nil {
					also(r)
				}
			}, network)
		})
		config.Duration = 3 * time.Second
		config.Dial = func(_ context.Context, bot int) (netcore.Transport, error) {
			if bot == 40 {
				return nil, errors.New("no token")
			}
			return network.Dial(memory.DialConfig{})
		}
		report, err = loadtest.Run(t.Context(), config)
		stop()
		serving.Wait()
	})
	return r, report, err
}

func TestBotsFollowAScriptWithTheServersOwnSchema(t *testing.T) {
	progress := 0
	r, report, err := load(t, loadtest.Config{
		Bots: 40, Progress: func(loadtest.Report) { progress++ },
		Script: script("\uFEFF# a race\r\n" + steering + "\r\n\r\nafter 1s Chat {\"Text\": \"hi\", \"Aim\": {\"Y\": random(3, 5)}}\r\n"),
	}, nil)
	if err != nil || report.Joined != 40 || r.joined != 40 || len(r.steering) != 40 || len(r.chats) != 40 || report.Commands != 40 || progress != 3 {
		t.Fatalf("%v: %d joined, %d steered, %d chatted, with %d lines of progress\n%v", err, r.joined, len(r.steering), len(r.chats), progress, report)
	}
	aims := map[uint8]bool{}
	for _, c := range r.chats {
		aims[c.Aim.Y] = c.Text == "hi"
	}
	if len(aims) != 3 || !aims[3] || !aims[4] || !aims[5] {
		t.Errorf("the chats were %v", r.chats)
	}
	if sent := float64(r.server.Stats().BytesSent); math.Abs(float64(report.BytesReceived)/sent-1) > 0.05 {
		t.Errorf("the server sent %v bytes, and the report has %d", sent, report.BytesReceived)
	}
	if gap := report.UpdateGaps["Runner"].Median; math.Abs(report.FrameRate-30) > 0.5 || gap < 30*time.Millisecond || gap > 70*time.Millisecond || report.Malformed > 0 {
		t.Error(report)
	}
}

func TestACommandOnAnActorGoesToEachBotsPawn(t *testing.T) {
	r, report, err := load(t, loadtest.Config{Bots: 12, Script: script("every 1s Wave")}, nil)
	if err != nil || len(r.waved) != 12 || len(report.Unsent) > 0 {
		t.Errorf("%v: %d waved\n%v", err, len(r.waved), report)
	}
}

func TestEveryBotWithTheGamesLogicHasTheWorld(t *testing.T) {
	var sawAll atomic.Int32
	_, report, err := load(t, loadtest.Config{Bots: 12, Schema: schema, Play: func(_ int, client *replication.Client) func() {
		once := sync.OnceFunc(func() { sawAll.Add(1) })
		return func() {
			if client.Stats().Replicas == 12 {
				once()
			}
		}
	}}, nil)
	if err != nil || sawAll.Load() != 12 {
		t.Errorf("%v: %d saw all\n%v", err, sawAll.Load(), report)
	}
}

func TestABadLinkShowsInTheReport(t *testing.T) {
	const latency = 100 * time.Millisecond
	_, report, err := load(t, loadtest.Config{Bots: 12, Script: script(steering), Conditions: netcore.Conditions{Loss: 0.1, Latency: latency}}, nil)
	trip, age := report.RoundTrip.Median, report.Staleness.Median
	if err != nil || report.Joined != 12 || trip < 2*latency || trip > 4*latency || age < latency || age > 3*latency || report.PacketsLost == 0 {
		t.Errorf("%v\n%v", err, report)
	}
}

func TestASlowServerShowsInTheReport(t *testing.T) {
	_, report, err := load(t, loadtest.Config{Bots: 12, Script: script(steering)}, func(*race) { time.Sleep(100 * time.Millisecond) })
	if err != nil || math.Abs(report.FrameRate-10) > 1 || report.TickRate != 30 {
		t.Errorf("%v\n%v", err, report)
	}
}

func TestFailuresAndDropsAreCountedByReason(t *testing.T) {
	_, report, err := load(t, loadtest.Config{Bots: 41}, func(r *race) {
		if r.server.Frame() == 90 {
			for conn := range r.server.Conns() {
				conn.Kick("too slow")
			}
		}
	})
	kicked := netcore.Reason{Code: netcore.Kicked, Text: "too slow"}.Error()
	if err != nil || report.Failed != 1 || report.Failures["no token"] != 1 || report.Dropped != 40 || report.Drops[kicked] != 40 {
		t.Errorf("%v\n%v", err, report)
	}
}

func TestATestEndsWhenNoBotIsLeft(t *testing.T) {
	_, report, err := load(t, loadtest.Config{Bots: 1}, func(r *race) {
		for conn := range r.server.Conns() {
			conn.Kick("closed")
		}
	})
	if err != nil || report.Elapsed > time.Second {
		t.Errorf("%v\n%v", err, report)
	}
}

func TestAMistakeInAScriptIsNamedBeforeAnyBotJoins(t *testing.T) {
	for text, want := range map[string]string{
		"Chat":                            "cannot read",
		"every 2 Chat":                    `"2" is not a time`,
		"every 0s Chat":                   "1ms at most",
		"every 1s Chaat":                  `"Chaat"; did you mean "Chat"?`,
		`every 1s Chat {"Texts": ""}`:     `"Texts"; did you mean "Text"?`,
		`every 1s Chat {"Sent": "today"}`: "a codec of its own",
		`every 1s Chat {Text: ""}`:        "not a JSON object",
		`every 1s Chat {"Aim": {"X": random(0, 256)}}`:         "256",
		`every 1s Chat {"Text": "far more than twenty bytes"}`: "Text",
	} {
		s, err := loadtest.ParseScript("bots.txt", []byte("\n"+text))
		r := new(race)
		if err == nil {
			r, _, err = load(t, loadtest.Config{Bots: 1, Script: s}, nil)
		}
		if err == nil || !strings.Contains(err.Error(), "bots.txt:2: ") || !strings.Contains(err.Error(), want) || r.joined > 0 {
			t.Errorf("%s gave %v", text, err)
		}
	}
}
