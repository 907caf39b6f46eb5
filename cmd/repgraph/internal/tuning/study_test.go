package tuning_test

import (
	"bytes"
	"encoding/binary"
	"flag"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/repgraph/repgraph/cmd/repgraph/internal/tuning"
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/nodes"
	"github.com/repgraph/repgraph/replay"
)

func edited(old, replacement string) string { return strings.Replace(ownPolicy, old, replacement, 1) }

func wantCaveat(t *testing.T, caveats []string, text string) {
	t.Helper()
	if !slices.ContainsFunc(caveats, func(c string) bool { return strings.Contains(c, text) }) {
		t.Errorf("no caveat has %q: %q", text, caveats)
	}
}

// The live figures come from the server's own counts and from real clients, and not from the capture.
func TestUnderItsOwnPolicyACaptureGivesTheBytesAndEntersOfTheLiveMatch(t *testing.T) {
	for name, c := range map[string]struct {
		link  netcore.Conditions
		still bool
	}{
		"a perfect link":   {},
		"a long link":      {link: netcore.Conditions{Latency: 90 * time.Millisecond, Jitter: 30 * time.Millisecond}},
		"a lossy link":     {link: netcore.Conditions{Latency: 50 * time.Millisecond, Loss: 0.1}},
		"nothing but acks": {still: true},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSiege(t, nil)
			s.still = c.still
			s.capture()
			s.join(8, c.link)
			s.Run(3 * time.Second)
			s.clients[0].Close()
			s.server.Report(s.server.SetPolicy(s.parse(edited("Crow: {", "Crow: {period_frames: 3, "))))
			s.Run(4 * time.Second)

			got := study(t, s.finish())
			r := got.Results[0]
			wantNear(t, "bytes", r.TotalBytes, s.server.Stats().BytesSent, 0.05)
			wantNear(t, "enters", int(r.Enters), s.enters, 0.05)
			if !r.Verified || len(r.Caveats)+len(got.Capture.Caveats) > 0 {
				t.Errorf("verified is %v, with the caveats %q and %q", r.Verified, r.Caveats, got.Capture.Caveats)
			}
		})
	}
}

func TestACaptureFromTheMiddleOfAMatchLeavesOutTheFirstViews(t *testing.T) {
	s := newSiege(t, nil)
	s.join(8, netcore.Conditions{})
	s.capture()
	for range 60 {
		s.Step()
	}
	bytesBefore, entersBefore := s.server.Stats().BytesSent, s.enters
	s.Run(4 * time.Second)

	got := study(t, s.finish())
	wantNear(t, "the warm-up", got.Capture.WarmUp, 60, 0)
	wantNear(t, "bytes", got.Results[0].TotalBytes, s.server.Stats().BytesSent-bytesBefore, 0.05)
	wantNear(t, "enters", int(got.Results[0].Enters), s.enters-entersBefore, 0.05)
}

func TestAnotherPolicyGivesWhatItWouldHaveLive(t *testing.T) {
	other := edited("Crow: {", "Crow: {period_frames: 4, cull_distance: 110, ")
	other = strings.Replace(other, "dormancy: initial", "cull_distance: 30", 1)
	live := newSiege(t, nil)
	live.server.Report(live.server.SetPolicy(live.parse(other)))
	live.join(6, netcore.Conditions{})
	live.Run(4 * time.Second)

	got := study(t, shortSiege(t, 4*time.Second), ownPolicy, other)
	own, r := got.Results[0], got.Results[1]
	wantNear(t, "bytes", r.TotalBytes, live.server.Stats().BytesSent, 0.02)
	wantNear(t, "enters", int(r.Enters), live.enters, 0.02)
	wantNear(t, "the crows' staleness", class(r, "Crow").StaleP99, 100, 0.01)
	if stale := class(own, "Crow").StaleP99; stale != 0 {
		t.Errorf("with a period of one frame, crows were %v ms stale", stale)
	}
	wantNear(t, "the bytes of a crow's float64", class(own, "Crow").Fields[0].Bytes, 8*float64(class(own, "Crow").Updates), 0.05)
	if own.OtherBytes <= 0 || own.OtherBytes > float64(own.TotalBytes)/5 || own.Busiest.BytesPerSecond <= 30*own.Bytes {
		t.Errorf("of %d bytes, %v are no class's; the busiest is %+v, and the mean %v a frame", own.TotalBytes, own.OtherBytes, own.Busiest, own.Bytes)
	}
}

func TestHysteresisEndsFlickerAtTheEdge(t *testing.T) {
	got := study(t, shortSiege(t, 4*time.Second), ownPolicy, edited("Crate: {", "Crate: {hysteresis: 60, "))
	if without, with := class(got.Results[0], "Crate"), class(got.Results[1], "Crate"); without.Flickers < 5 || with.Flickers > 0 || with.Leaves >= without.Leaves {
		t.Errorf("without it %+v, and with it %+v", without.Churn, with.Churn)
	}
}

func TestItSaysWhatTheCaptureCannotAnswer(t *testing.T) {
	file := shortSiege(t, 2*time.Second)
	got := study(t, file, edited("predicate: fog", "predicate: smoke"), edited("Soldier: {", "Soldier: {cull_distance: 200, "))
	wantCaveat(t, got.Results[0].Caveats, `never asked the predicate "smoke"`)
	wantCaveat(t, got.Results[1].Caveats, `The predicate "fog" was asked`)
	wantCaveat(t, study(t, file, edited("nodes:\n", "nodes:\n  spare: list\n")).Results[0].Caveats, "nothing routes to it")
	wantCaveat(t, study(t, file[:len(file)/2]).Capture.Caveats, "cut short")

	for text, want := range map[string]string{
		"tick_rate: 60":                    "cannot say what the game would do",
		"nodes: {tower: {type: floors}}":   "built-in node in its place",
		"nodes: {tower: {type: provided}}": "built-in node in its place",
		"classes: {Raven: {}}":             "Raven",
	} {
		if _, err := try(t, file, tuning.Config{}, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", text, err, want)
		}
	}
}

func TestAMatchThatANodeOfTheGamesOwnDecidedIsNotVerified(t *testing.T) {
	var beacons *nodes.AlwaysRelevant
	s := newSiege(t, func(g *graph.Graph) error {
		beacons = nodes.NewAlwaysRelevant(g)
		return g.SetNode("beacons", beacons)
	})
	for crow := range crows.All(s.server) {
		beacons.Add(crow.InGraph())
	}
	s.capture()
	s.join(3, netcore.Conditions{})
	s.Run(time.Second)

	got := study(t, s.finish())
	wantCaveat(t, got.Capture.Caveats, `"beacons"`)
	wantCaveat(t, got.Capture.Caveats, "off the live match")
	if got.Results[0].Verified {
		t.Error("it is verified")
	}
}

func TestSuggestionsAreMeasuredByPlayingAgain(t *testing.T) {
	file := shortSiege(t, 2*time.Second)
	got := must(try(t, file, tuning.Config{Suggest: true})).Results[0]
	changes := map[string]tuning.Suggestion{}
	for _, s := range got.Suggestions {
		changes[s.Class+"."+s.Field+" "+s.Change] = s
	}
	period, heat, health := changes["Crow. period_frames: 7"], changes["Crow.Heat step=0.1,min=0,max=12.7"], changes["Crow.Health min=0,max=255"]
	if period.Cost == "" || heat.Cost == "" || health.Cost == "" || got.Together == nil || got.Together.BytesPercent <= period.BytesPercent {
		t.Fatalf("got %+v, and together %v", got.Suggestions, got.Together)
	}
	wantNear(t, "bytes with the period", period.Bytes, study(t, file, edited("Crow: {", "Crow: {period_frames: 7, ")).Results[0].Bytes, 0.001)
	saved := 100 * class(got, "Crow").Fields[0].Bytes * (64 - 7) / 64 / float64(got.TotalBytes)
	wantNear(t, "the saving of 57 bits in 64", heat.BytesPercent, saved, 0.05)
}

func TestTheReportIsOnePageInWhichNamesStayText(t *testing.T) {
	got := study(t, shortSiege(t, time.Second), ownPolicy, edited("predicate: fog", "predicate: <i>"))
	var page, text bytes.Buffer
	if err := got.WriteReport(&page); err != nil {
		t.Fatal(err)
	}
	got.Print(&text)
	for piece, want := range map[string]int{"<polyline": 9, "<table": 4, "<b>": 0, "<i>": 0, "&lt;b&gt;": 2, "src=": 0, "href=": 0, "NaN": 0, "ZgotmplZ": 0} {
		if count := strings.Count(page.String(), piece); count != want {
			t.Errorf("the page has %q %d times, want %d", piece, count, want)
		}
	}
	if strings.Contains(text.String(), "\x1b") || !strings.Contains(text.String(), "busiest connection") {
		t.Errorf("the text is %q", &text)
	}
}

func TestOnlyACaptureHoldsSecretsAndAServerMakesOneAtATime(t *testing.T) {
	s := newSiege(t, nil)
	var plain bytes.Buffer
	recorder := must(replay.Record(s.server, &plain, replay.Config{}))
	s.capture()
	if _, err := replay.Record(s.server, new(bytes.Buffer), replay.Config{Capture: true}); err == nil {
		t.Error("a second capture began")
	}
	s.join(1, netcore.Conditions{})
	file := s.finish()
	s.Step()
	if err := recorder.Close(); err != nil {
		t.Fatal(err)
	}
	if !must(replay.NewPlayer(bytes.NewReader(file))).Info().Capture || !bytes.Contains(file, []byte("<b>1")) || bytes.Contains(plain.Bytes(), []byte("<b>1")) {
		t.Error("the capture should have the player's identity, and the plain replay should not")
	}
	if _, err := try(t, plain.Bytes(), tuning.Config{}); err == nil || !strings.Contains(err.Error(), "without a capture") {
		t.Errorf("a plain replay gave %v", err)
	}

	s.file = bytes.Buffer{}
	s.capture()
	s.Run(time.Second)
	if r := study(t, s.finish()).Results[0]; r.Conns != 1 || r.TotalBytes == 0 {
		t.Errorf("the next capture gave %+v", r)
	}
}

var writeStored = flag.Bool("write-stored-capture", false, "write testdata/format2.replay, which must not be done once the format has been released")

// Its bytes are not compared, as a later wire may take fewer.
func TestAStoredCaptureOfFormat2StillPlays(t *testing.T) {
	const path = "testdata/format2.replay"
	if *writeStored {
		if err := os.WriteFile(path, shortSiege(t, time.Second/2), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got := study(t, must(os.ReadFile(path)))
	wantNear(t, "enters", got.Results[0].Enters, got.Capture.Live.Enters, 0)
	if r := got.Results[0]; len(r.Caveats) > 0 || class(r, "Crow").Updates == 0 {
		t.Errorf("got %+v", r)
	}
}

func TestACaptureThatIsWrongUnderGoodChecksumsIsRefusedOrPlayed(t *testing.T) {
	const preamble, header, captureBlock = 12, 21, 5
	file, order, dice := must(os.ReadFile("testdata/format2.replay")), binary.LittleEndian, rand.New(rand.NewPCG(3, 4))
	var blocks []int
	for at := preamble; at < len(file); at += header + int(order.Uint32(file[at+1:])) {
		if file[at] == captureBlock {
			blocks = append(blocks, at)
		}
	}
	refused := 0
	for range 30 {
		spoilt := bytes.Clone(file)
		block := spoilt[blocks[dice.IntN(len(blocks))]:]
		payload := block[header:][:order.Uint32(block[1:])]
		payload[dice.IntN(len(payload))] = byte(dice.Uint32())
		order.PutUint32(block[13:], crc32.ChecksumIEEE(payload))
		order.PutUint32(block[17:], crc32.ChecksumIEEE(block[:17]))
		if _, err := try(t, spoilt, tuning.Config{}); err != nil {
			refused++
		}
	}
	if refused == 0 {
		t.Error("none was refused")
	}
}
