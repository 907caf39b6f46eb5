package policy_test

import (
	"encoding/binary"
	"errors"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/policies"
	"github.com/repgraph/repgraph/policy"
)

// FuzzParse checks that any text is either refused with problems, or is a policy
// that a running graph accepts.
func FuzzParse(f *testing.F) {
	for _, name := range policies.Names() {
		f.Add(must(policies.Text(name)))
	}
	for _, text := range []string{
		everySetting, inUTF16(clean, binary.LittleEndian), `{"nodes": {"a": {"type": "grid"}}}`,
		"defaults: &d {priority: 1}\nclasses: {A: {<<: [*d], extends: B}, B: *d}",
		routedTo("{type: dormancy, inner: {type: filter, predicate: left, inner: {type: lanes, lane_width: 1, tolls: {a: 1}}}}"),
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := policy.Parse("p.yaml", data, leftOf(50), lanes(func(lanesConfig) {}))
		if err != nil {
			if problems, _ := errors.AsType[policy.Problems](err); len(problems) == 0 {
				t.Fatalf("the error is no problem: %v", err)
			}
			return
		}
		for _, nodeType := range p.Nodes() {
			if nodeType == "provided" {
				return
			}
		}
		w := newWorld(t)
		if err := w.binding.Apply(p); err != nil {
			t.Fatal(err)
		}
		for class := range w.Classes() {
			w.spawn(class, 10)
		}
		w.run(2)
		if err := w.try("version: 1"); err != nil && !strings.Contains(err.Error(), "the policy in force") {
			t.Fatal(err)
		}
		w.run(2)
	})
}
