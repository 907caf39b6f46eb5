package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/repgraph/repgraph/internal/schema"
)

type schemaDiffCommand struct {
	Old string `arg:"" help:"What the older build wrote with json.Marshal(schema), or - for standard input."`
	New string `arg:"" help:"The same from the newer build."`
}

func (schemaDiffCommand) Help() string {
	return `It lists what has changed, and says whether a client of each build plays on a server of the other.
The exit status is 0 if both do, and 1 if either is refused.

Example:

  repgraph schema diff released.json arena.json`
}

func (c schemaDiffCommand) Validate() error {
	if c.Old == "-" && c.New == "-" {
		return errors.New("only one of the two can be standard input")
	}
	return nil
}

type schemaDiff struct {
	Compatible bool           `json:"compatible"`
	Changes    []schemaChange `json:"changes"`
	OldClient  pairing        `json:"old_client"` // on a new server
	NewClient  pairing        `json:"new_client"` // on an old one
}

type schemaChange struct {
	Kind  string `json:"kind"`
	Name  string `json:"name"`
	Field string `json:"field,omitempty"`
	Old   string `json:"old,omitempty"`
	New   string `json:"new,omitempty"`
}

// A pairing is what becomes of a client of one build on a server of the other.
type pairing struct {
	Plays    bool     `json:"plays"`
	Refusals []string `json:"refusals"`
}

func (c schemaDiffCommand) Run(out *console) error {
	older, err := readCatalog(c.Old)
	if err != nil {
		return err
	}
	newer, err := readCatalog(c.New)
	if err != nil {
		return err
	}
	forward, backward := schema.NewBridge(newer, older), schema.NewBridge(older, newer)
	same := older.Hash == newer.Hash
	diff := schemaDiff{Changes: []schemaChange{}, OldClient: pairingOf(forward, same), NewClient: pairingOf(backward, same)}
	diff.Compatible = diff.OldClient.Plays && diff.NewClient.Plays
	listed := map[schemaChange]bool{}
	for _, change := range forward.Changes {
		if row := (schemaChange{change.Kind, change.Name, change.Field, change.Client, change.Server}); !listed[row] {
			diff.Changes, listed[row] = append(diff.Changes, row), true
		}
	}
	out.result(diff, diff.print)
	if !diff.Compatible {
		return errors.New("the two builds cannot always play together")
	}
	return nil
}

func readCatalog(path string) (*schema.Catalog, error) {
	description, err := readDescription(path)
	if err != nil {
		return nil, err
	}
	catalog, err := schema.Parse(description)
	if err != nil {
		return nil, fmt.Errorf("%s: it is not a schema's description: %w; write one with json.Marshal(schema)", path, err)
	}
	return catalog, nil
}

func pairingOf(b *schema.Bridge, same bool) pairing {
	refusals := []string{}
	if err := b.Server.Describable(); err != nil && !same {
		refusals = append(refusals, err.Error())
	}
	for _, change := range b.Refusals() {
		refusals = append(refusals, fmt.Sprintf("%v: %s", change.Subject, change.Refusal))
	}
	return pairing{len(refusals) == 0, refusals}
}

func (d schemaDiff) print(w io.Writer) {
	for _, change := range d.Changes {
		fmt.Fprintln(w, change)
	}
	if len(d.Changes) == 0 {
		fmt.Fprintln(w, "Nothing has changed that a client must adapt to.")
	}
	fmt.Fprintln(w)
	d.OldClient.print(w, "An old client", "a new server")
	d.NewClient.print(w, "A new client", "an old server")
}

func (c schemaChange) String() string {
	subject := schema.Subject{Kind: c.Kind, Name: c.Name, Field: c.Field}
	switch {
	case c.Old == "":
		return fmt.Sprintf("+ %v", subject)
	case c.New == "":
		return fmt.Sprintf("- %v", subject)
	}
	return fmt.Sprintf("~ %v was %s, and is %s", subject, c.Old, c.New)
}

func (p pairing) print(w io.Writer, client, server string) {
	if p.Plays {
		fmt.Fprintf(w, "%s plays on %s.\n", client, server)
		return
	}
	fmt.Fprintf(w, "%s is refused on %s:\n", client, server)
	for _, refusal := range p.Refusals {
		fmt.Fprintln(w, " ", refusal)
	}
}
