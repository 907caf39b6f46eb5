package suggest

import (
	"strconv"
	"testing"
)

func TestTheClosestNameIsSuggestedOnlyIfItIsClose(t *testing.T) {
	known := []string{"cull_distance", "Chest", "Monster", "Сундук", "宝箱", "up"}
	for given, want := range map[string]string{
		"cull_distanse": `; did you mean "cull_distance"?`,
		"MONSTA":        `; did you mean "Monster"?`,
		"Сундуки":       `; did you mean "Сундук"?`,
		"怪物":            "",
		"weather":       "",
		"x":             "",
	} {
		if got := Hint(given, known); got != want {
			t.Errorf("%s: got %q, want %q", given, got, want)
		}
	}
}

func TestNoNameIsSoughtAmongVeryMany(t *testing.T) {
	known := map[string]bool{"red": true}
	for i := 1; i < mostNames; i++ {
		known["party "+strconv.Itoa(i)] = true
	}
	if got, want := HintFrom("reds", known), `; did you mean "red"?`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	known["one more"] = true
	if got := HintFrom("reds", known); got != "" {
		t.Errorf("got %q among %d names", got, len(known))
	}
}
