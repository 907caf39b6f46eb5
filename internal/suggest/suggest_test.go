package suggest

import "testing"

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
