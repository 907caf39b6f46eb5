package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"testing"
)

func TestEachPlayerHearsOnlyOfWhatIsNear(t *testing.T) {
	var out bytes.Buffer
	if err := run(&out); err != nil {
		t.Fatal(err)
	}
	var got []string
	for decoder := json.NewDecoder(&out); decoder.More(); {
		var m message
		if err := decoder.Decode(&m); err != nil {
			t.Fatal(err)
		}
		var news []string
		for _, name := range m.Leaves {
			news = append(news, "-"+name)
		}
		for _, thing := range m.Enters {
			news = append(news, "+"+thing.Name)
		}
		for _, thing := range m.Updates {
			news = append(news, fmt.Sprint(thing.Name, "@", thing.X))
		}
		slices.Sort(news)
		got = append(got, fmt.Sprint(m.Frame, " ", m.To, " ", news))
	}
	slices.Sort(got)
	want := []string{
		"1 ferry [+ferry +fog +tug]", "1 tug [+ferry +fog +tug]",
		"2 ferry [ferry@45]", "2 tug [ferry@45]",
		"3 ferry [+buoy -tug ferry@90]", "3 tug [-ferry]",
		"4 ferry [-buoy ferry@135]",
		"5 ferry [-fog]", "5 tug [-fog]",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}
