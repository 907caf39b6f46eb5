package policy

import (
	"math"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/policy/internal/document"
)

type classSection struct {
	Route    []string `doc:"The node, or nodes, that get the class's actors. Default: the first grid, filtered if one is; or with no position its owner, and everyone until it has one."`
	Extends  string   `doc:"A class in this file whose route and settings this one starts from."`
	Abstract bool     `doc:"The class is only there to be extended, and the game has none of this name."`
	settingsSection
}

// A class is one entry under "classes", or the defaults.
type class struct {
	name   string
	at     document.Position
	source *document.Value
	own    classSection

	// These two include what is inherited. A nil route is left to the Binding.
	route    []*node
	settings settingsSection

	parent  *class            // the class that it extends, or else the defaults, which have none
	writers map[string]*class // the entry that gives it each of audienceKeys, if any does
}

// setParent notes whom the class inherits from, and so where its keys are written.
func (c *class) setParent(parent *class) {
	c.parent, c.writers = parent, map[string]*class{}
	for _, key := range audienceKeys {
		if c.source.Has(key) {
			c.writers[key] = c
		} else if parent != nil {
			c.writers[key] = parent.writers[key]
		}
	}
}

func (c *class) about(report *document.Report) document.Decoder {
	if c.name == "" {
		return document.Decoder{Report: report, Subject: "defaults"}
	}
	return about(report, "class", c.name)
}

func (r *reader) readDefaults(source *document.Value) {
	c := &class{source: source}
	c.about(&r.errors).Decode(source, &c.own.settingsSection)
	r.checkPeriod(c)
	c.settings = c.own.settingsSection
	c.setParent(nil)
	r.defaults, r.config.Defaults = c, c.settings.list()
}

func (r *reader) readClasses(entries []document.Entry) {
	for _, e := range entries {
		c := &class{name: e.Key, at: e.Position, source: e.Value}
		c.about(&r.errors).Decode(e.Value, &c.own)
		r.checkPeriod(c)
		r.findRoute(c)
		r.classes = append(r.classes, c)
	}
	r.extend(r.classes)
}

func (r *reader) checkPeriod(c *class) {
	d, hz, tickRate := c.about(&r.errors), c.own.Frequency, float64(r.config.TickRate)
	switch {
	case hz == nil:
	case c.own.PeriodFrames != nil:
		d.Addf(c.source.At("frequency"), "both frequency and period_frames are given; keep one")
	case math.Round(tickRate / *hz) > graph.MaxPeriod:
		d.Addf(c.source.At("frequency"), "frequency is %g, a period of over %d frames; raise it", *hz, graph.MaxPeriod)
	}
}

func (r *reader) findRoute(c *class) {
	if c.own.Route == nil {
		return
	}
	c.route = []*node{}
	for _, item := range c.source.Get("route").Elements() {
		i, ok := r.nodeNames.find(item.Text)
		switch {
		case item.Text == "": // the decoder has said so
		case !ok:
			c.about(&r.errors).Addf(item.Position, `there is no node %v under "nodes"%v`, item, document.Choices(item.Text, r.nodeNames.all))
		case !slices.Contains(c.route, r.nodes[i]):
			c.route = append(c.route, r.nodes[i])
		}
	}
}

// extend gives each class what it inherits, parents first.
func (r *reader) extend(classes []*class) {
	known := namesOf(classes, func(c *class) string { return c.name })
	started, finished := map[*class]bool{}, map[*class]bool{}
	var resolve func(*class)
	resolve = func(c *class) {
		if started[c] {
			return
		}
		started[c] = true
		parent, name := r.defaults, c.own.Extends
		switch i, ok := known.find(name); {
		case name == "":
		case !ok:
			c.about(&r.errors).Addf(c.source.At("extends"), "there is no class %s to extend%v", document.Quote(name), document.Choices(name, known.all))
		case started[classes[i]] && !finished[classes[i]]:
			c.about(&r.errors).Addf(c.source.At("extends"), `extending %s leads back to this class; remove one "extends"`, document.Quote(name))
		default:
			parent = classes[i]
			resolve(parent)
		}
		c.settings, finished[c] = c.own.over(parent.settings), true
		c.setParent(parent)
		if c.route == nil {
			c.route = parent.route
		}
	}
	for _, c := range classes {
		resolve(c)
	}
}
