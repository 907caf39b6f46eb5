package main

import "testing"

func TestTheSearchEndsWithinATwentiethOfTheMostThatIsHeld(t *testing.T) {
	for _, limit := range []int{0, 1, 30, 999, 1000, 2345, maxClients} {
		most, err := search(1000, func(clients int) (bool, error) { return clients <= limit, nil })
		if err != nil || most > limit || most < limit-limit/20 {
			t.Errorf("with a limit of %d, got %d and %v", limit, most, err)
		}
	}
}
