package inspect

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/spatial"
)

// picture reads the map of world "w", 400 pixels square, and returns its bins too.
func (s site) picture(x, y, scale float64, more string) (p picture, bins [][2]uint16) {
	s.t.Helper()
	data := []byte(s.want(http.StatusOK, fmt.Sprintf("/api/map?world=w&x=%f&y=%f&scale=%f&width=400&height=400%s", x, y, scale, more)))
	end := 4 + binary.LittleEndian.Uint32(data)
	check(s.t, json.Unmarshal(data[4:end], &p))
	p.dots, p.held, p.viewers, p.cells = make([]dot, p.Rows[0]), make([]dot, p.Rows[1]), make([]viewerRow, p.Rows[2]), make([]cellRow, p.Rows[3])
	if p.Density != nil {
		bins = make([][2]uint16, p.Density.Columns*p.Density.Rows)
	}
	data = data[end:]
	for _, table := range []any{p.dots, p.held, p.viewers, p.cells, bins} {
		data = data[must(binary.Decode(data, binary.LittleEndian, table)):]
	}
	if len(data) > 0 {
		s.t.Errorf("%d bytes are left over", len(data))
	}
	return p, bins
}

func TestTheMapHasWhatIsInViewEvenFarFromTheOrigin(t *testing.T) {
	const far = 1e9
	s := newSite(t, Config{})
	w := s.addBare("w")
	conn := w.join(at(far, far))
	near := must(w.Spawn("Chest", at(far+10.25, far+20)))
	must(w.Spawn("Chest", at(far+150, far)))
	must(w.Spawn("Chest", at(far+500, far)))
	w.step()

	p, _ := s.picture(far, far, 1, "&connection="+handleText(conn))
	if want := (dot{X: 10.25, Y: 20, Actor: near, Look: lookAsleep}); len(p.dots) != 3 || p.dots[1] != want || p.Classes[want.Class] != "Chest" {
		t.Errorf("dots: %+v", p.dots)
	}
	if len(p.held) != 2 || p.held[1].Status != graph.StatusOpen || len(p.viewers) != 1 || len(p.cells) == 0 || p.Bounds.MaxX != far+500 {
		t.Errorf("got %+v", p)
	}
	if p, _ := s.picture(far, far, 1, "&hide=Chest"); len(p.dots) != 1 {
		t.Errorf("with chests hidden: %+v", p.dots)
	}
}

func TestTheMapShowsTheGroundWhenYIsUp(t *testing.T) {
	s := newSite(t, Config{})
	w := s.addBare("w")
	check(t, w.Configure(graph.Config{Up: spatial.UpY}))
	must(w.Spawn("Chest", spatial.Vec3{X: 1, Y: 900, Z: 3}))
	if p, _ := s.picture(0, 0, 1, ""); len(p.dots) != 1 || p.dots[0].Y != 3 {
		t.Errorf("got %+v", p.dots)
	}
}

func TestACrowdedMapIsADensityThatCountsEveryActorOnce(t *testing.T) {
	s := newSite(t, Config{})
	w := s.addBare("w")
	const actors = 2*scanPerVisit + 5
	for i := range actors {
		must(w.Spawn("Chest", at(float64(i%300), float64(i/300))))
	}
	p, bins := s.picture(150, 150, 1, "")
	counted := 0
	for _, bin := range bins {
		counted += int(bin[1] & 0x7fff)
	}
	if len(p.dots) > 0 || p.InView != actors || counted != actors {
		t.Errorf("%d dots, %d in view, %d in bins", len(p.dots), p.InView, counted)
	}
	if p, _ := s.picture(100.5, 100.5, 0.025, ""); len(p.dots) != 100 || p.Density != nil {
		t.Errorf("zoomed in: %d dots", len(p.dots))
	}
}
