package replication

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication/internal/capture"
	"github.com/repgraph/repgraph/replication/internal/follow"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// start makes a server with the captured schema and the policy to try, and with the changes that are asked for.
func (r *Rerun) start(setup *capture.Setup) error {
	captured, err := StandInSchema(introspect.Key{}, r.file.Schema.JSON, setup.OpenOnMulticast...)
	if err != nil {
		return err
	}
	catalog, err := captured.catalog()
	if err != nil {
		return err
	}
	played := captured
	if len(r.config.Tags) > 0 {
		revision := schema.Revision{Retag: r.retag(catalog), Defaults: func(_ string, state reflect.Value) reflect.Value { return state }}
		if played, err = captured.Revised(introspect.Key{}, revision); err != nil {
			return err
		}
	}
	rules, err := r.parse(*cmp.Or(r.config.Policy, &r.match.Policy))
	if err != nil {
		return err
	}
	if rate := r.file.First.TickRate; r.config.Policy != nil && rules.TickRate() != rate {
		return fmt.Errorf("%s has a tick_rate of %d, and the capture cannot say what the game would do at that; give it the match's, which is %d",
			r.config.Policy.Name, rules.TickRate(), rate)
	}
	s, err := NewServer(played, ServerConfig{Policy: rules, Workers: r.config.Workers, Timeout: capture.Patience, Logger: zerolog.Nop()})
	if err != nil {
		return err
	}
	for _, warning := range rules.Warnings() {
		r.match.Warnings = append(r.match.Warnings, fmt.Sprint(warning))
	}
	s.world.SkipTo(r.file.First.Frame)
	r.server, r.players = s, rerunPlayers{mirrorHost: mirrorHost{server: s}, byName: map[string]*rerunPlayer{}, byNumber: map[capture.Player]*rerunPlayer{}}
	r.follower = follow.New(s.world, s.Graph(), s.catalog, &r.players)
	r.players.follower = r.follower
	if types := r.codec.Types; r.follower.FollowCapture(catalog, types.Record, types.Facts, types.News) != nil {
		return fmt.Errorf("%w, or is from a newer repgraph", capture.ErrMalformed)
	}
	if onChange := r.config.OnChange; onChange != nil {
		s.world.Subscribe(func(e store.Event) {
			if o := e.Object; e.Kind == store.Edited {
				onChange(inDriver(o.Root()), o.Class().Def(), o.State())
			}
		})
	}
	return r.adjustClasses()
}

func (r *Rerun) parse(p introspect.PolicyFile) (*policy.Policy, error) {
	if p.Text == nil {
		return policy.Default(), nil
	}
	return policy.Parse(p.Name, p.Text, policy.WithOracle(r.ask))
}

// adjustClasses follows each policy that is applied.
func (r *Rerun) adjustClasses() error {
	g := r.server.Graph()
	classes := maps.Collect(g.Classes())
	for _, name := range slices.Sorted(maps.Keys(r.config.Settings)) {
		class, known := classes[name]
		if !known {
			return fmt.Errorf("%w: there is no class %q", graph.ErrUnknown, name)
		}
		class.Settings = slices.Concat(class.Settings, r.config.Settings[name])
		if err := g.SetClass(name, class); err != nil {
			return err
		}
	}
	return nil
}

// retag returns the function that gives a stand-in's fields the options that are asked for. Its struct has
// one field for each of its layout's.
func (r *Rerun) retag(catalog *schema.Catalog) func(string, reflect.StructField) reflect.StructField {
	return func(owner string, f reflect.StructField) reflect.StructField {
		options := r.config.Tags[introspect.FieldOf{Class: owner, Field: f.Index[0]}]
		if options == nil || !slices.ContainsFunc(catalog.Classes, func(c *schema.Class) bool {
			return c.Name == owner && reflect.DeepEqual(c.Layout.Type.Field(f.Index[0]), f) // and not a call of that name
		}) {
			return f
		}
		kept := slices.DeleteFunc(strings.Split(f.Tag.Get("rep"), ","), func(old string) bool {
			name, _, _ := strings.Cut(old, "=")
			return slices.ContainsFunc(options, func(option string) bool { return strings.HasPrefix(option, name+"=") })
		})
		f.Tag = reflect.StructTag("rep:" + strconv.Quote(strings.Join(append(kept, options...), ",")))
		return f
	}
}
