package spatial_test

import (
	"testing"

	"github.com/repgraph/repgraph/spatial"
)

func TestDistanceCountsEveryAxis(t *testing.T) {
	if got := (spatial.Vec3{X: 1, Y: 1, Z: 1}).Distance(spatial.Vec3{X: 3, Y: -2, Z: 7}); got != 7 {
		t.Errorf("got %v, want 7", got)
	}
}

func TestLimitShortensOnlyWhatIsTooLong(t *testing.T) {
	v := spatial.Vec3{X: 6, Y: -8}
	for most, want := range map[float64]spatial.Vec3{20: v, 10: v, 5: {X: 3, Y: -4}, 0: {}, -1: {}} {
		if got := v.Limit(most); got != want {
			t.Errorf("limited to %v: got %v, want %v", most, got, want)
		}
	}
	if got := (spatial.Vec3{}).Limit(1); got != (spatial.Vec3{}) {
		t.Errorf("the zero vector became %v", got)
	}
}
