package schema

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/convert"
)

// MaxDescription is the most bytes of a description that a server can send to a client
// whose schema differs.
const MaxDescription = 1<<20 - 64

// Describable returns an error if the catalog is too large for that.
func (c *Catalog) Describable() error {
	if len(c.JSON) > MaxDescription {
		return fmt.Errorf("the schemas differ, and the server's takes %d bytes to describe; a client can adapt to %d", len(c.JSON), MaxDescription)
	}
	return nil
}

// A Bridge is how a client plays with a server whose schema differs. It may be used
// only if [Bridge.Err] is nil.
type Bridge struct {
	Server *Catalog
	// Classes and Calls are by the server's numbers.
	Classes, Calls []Pair
	Changes        []Change

	placeholders map[reflect.Type]*Class
}

// A Pair leads from a class or a call of the server's to the client's.
type Pair struct {
	// Number is the client's, or -1 if it has none of that name.
	Number int
	// Plan is nil if the client's own layout reads and writes the server's bits.
	Plan *convert.Plan
	// Defaults are the server's, for a class with a plan.
	Defaults []byte
	// Placeholder takes the place of a class that the client lacks.
	Placeholder *Class
}

// NewBridge matches a client's catalog with a server's, which is from [Parse]. The
// client's may be too, if only the changes are wanted.
func NewBridge(server, client *Catalog) *Bridge {
	b := &Bridge{Server: server, placeholders: map[reflect.Type]*Class{}}
	b.compareSchemas(client)
	b.Classes = pairByName(b, server.description.Classes, client.description.Classes, func(there, here int) Pair {
		return b.pairClasses(there, client, here)
	})
	b.Calls = pairByName(b, server.description.Calls, client.description.Calls, func(there, here int) Pair {
		return b.pairCalls(there, client, here)
	})
	return b
}

func (b *Bridge) compareSchemas(client *Catalog) {
	server, whole := b.Server, Subject{Kind: "schema", Name: client.Name()}
	if server.Name() != client.Name() {
		b.note(whole, fmt.Sprintf("named %q", server.Name()), fmt.Sprintf("named %q", client.Name()), "they are different games")
	}
	for _, err := range []error{server.Build().Admit("client", client.Build().Number), client.Build().Admit("server", server.Build().Number)} {
		if err != nil {
			b.note(whole, fmt.Sprint("build ", server.Build().Number), fmt.Sprint("build ", client.Build().Number), err.Error())
		}
	}
}

func (b *Bridge) note(subject Subject, server, client, refusal string) {
	b.Changes = append(b.Changes, Change{subject, server, client, refusal})
}

// pairByName calls pair with the numbers of what both sides have, and for what only the
// server has, with -1 for the client's.
func pairByName[T interface{ subject() Subject }](b *Bridge, server, client []T, pair func(there, here int) Pair) []Pair {
	unpaired := map[string]int{}
	for here, d := range client {
		unpaired[d.subject().Name] = here
	}
	pairs := make([]Pair, len(server))
	for there, d := range server {
		here, ok := unpaired[d.subject().Name]
		if !ok {
			here = -1
			b.note(d.subject(), present, "", "")
		}
		delete(unpaired, d.subject().Name)
		pairs[there] = pair(there, here)
	}
	for _, d := range client {
		if _, ok := unpaired[d.subject().Name]; ok {
			b.note(d.subject(), "", present, "")
		}
	}
	return pairs
}

const present = "declared"

func (d classDescription) subject() Subject { return Subject{Kind: "class", Name: d.Name} }

func (d callDescription) subject() Subject {
	kind := "call"
	switch {
	case d.Timeout != 0:
		kind = "request"
	case d.Answers != "":
		kind = "reply"
	case d.Input:
		kind = "input"
	case d.Command:
		kind = "command"
	}
	return Subject{Kind: kind, Name: d.Name}
}

func (b *Bridge) pairClasses(there int, client *Catalog, here int) Pair {
	if here < 0 {
		return b.pairUnknown(there)
	}
	remote, theirs := b.Server.Classes[there].Layout, b.Server.description.Classes[there]
	ours := client.description.Classes[here]
	if theirs.role() != ours.role() {
		b.note(ours.subject(), theirs.role(), ours.role(), "give the class a new name")
	}
	if sameJSON(theirs.Description, ours.Description) {
		if bytes.Equal(theirs.Defaults, ours.Defaults) {
			return Pair{Number: here}
		}
		b.note(ours.subject(), "declared with some defaults", "declared with others", "")
	}
	plan := b.plan(ours.subject(), remote, client.Classes[here].Layout)
	if refusal := checkDefaults(plan, theirs.Defaults, len(ours.Defaults)); refusal != "" {
		b.note(ours.subject(), "declared with some defaults", "declared with others", refusal)
	}
	return Pair{Number: here, Plan: plan, Defaults: theirs.Defaults}
}

func (d classDescription) role() string {
	if d.Subobject {
		return "a subobject"
	}
	return "an actor"
}

func (b *Bridge) pairCalls(there int, client *Catalog, here int) Pair {
	if here < 0 {
		return Pair{Number: -1}
	}
	theirs, ours := b.Server.description.Calls[there], client.description.Calls[here]
	if theirs.role() != ours.role() || theirs.Command != ours.Command {
		b.note(ours.subject(), theirs.role(), ours.role(), "give it a new name")
	}
	if theirs.Reliable != ours.Reliable {
		delivery := map[bool]string{true: "reliable", false: "unreliable"}
		b.note(ours.subject(), delivery[theirs.Reliable], delivery[ours.Reliable], "")
	}
	if sameJSON(theirs.Description, ours.Description) {
		return Pair{Number: here}
	}
	return Pair{Number: here, Plan: b.plan(ours.subject(), b.Server.Calls[there].Layout, client.Calls[here].Layout)}
}

// role says all of a call that must be the same on both sides.
func (d callDescription) role() string {
	role := "a " + d.subject().Kind
	if d.Class != "" {
		role += fmt.Sprintf(" on %q", d.Class)
	}
	return role
}

func sameJSON[T any](a, b T) bool {
	first, errFirst := json.Marshal(a)
	second, errSecond := json.Marshal(b)
	return errFirst == nil && errSecond == nil && bytes.Equal(first, second)
}

func (b *Bridge) plan(subject Subject, remote, local *layout.Layout) *convert.Plan {
	plan := convert.Match(remote, local)
	for _, d := range plan.Differences {
		subject.Field = d.Path
		b.note(subject, d.Remote, d.Local, d.Refusal)
	}
	return plan
}

// checkDefaults returns why a server's defaults cannot be used, or else "". Every open
// copies them, so they may not be far larger than the client's own, of so many bytes.
func checkDefaults(plan *convert.Plan, defaults []byte, own int) (refusal string) {
	if len(defaults) == 0 {
		return ""
	}
	const free = 4096
	d, size := layout.Decoder{Reader: bitio.NewReader(defaults)}, 0
	for _, piece := range slices.Concat(plan.Pieces...) {
		if held := convert.Skip(d, piece.Remote); !piece.Skipped() {
			size += held
		}
	}
	if err := d.Reader.Err(); err != nil {
		return "the server's cannot be read: " + err.Error()
	}
	if most := free + 8*own; size > most {
		return fmt.Sprintf("the server's hold %d bytes and elements, and the client takes %d; set those at the spawn", size, most)
	}
	return ""
}
