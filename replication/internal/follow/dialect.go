package follow

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/mirror"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/replication/internal/relay"
)

// A Dialect reads the actors of a source that is of another build. It has an entry for each class,
// and is nil for a source of the same build.
type Dialect []classDialect

type classDialect struct {
	bridge *mirror.Bridge // nil if the class is the same
	fields []int          // the local number of each of the source's, or -1
}

// NewDialect takes a source's description. The two may differ only in the fields that classes have, so
// calls, commands and inputs pass as they are, and a field that both have is a secret on both or on neither.
func NewDialect(description []byte, local *schema.Catalog) (Dialect, error) {
	if bytes.Equal(description, local.JSON) {
		return nil, nil
	}
	remote, err := schema.Parse(description)
	if err != nil {
		return nil, fmt.Errorf("the other build's schema cannot be read: %.400v", err) //nolint:errorlint // it is cut short
	}
	b := schema.NewBridge(remote, local)
	if i := slices.IndexFunc(b.Changes, cannotShareAWorld); i >= 0 || remote.Name() != local.Name() {
		return nil, fmt.Errorf("the builds differ in %v, and those that run one world together may differ only in which fields a class has",
			b.Changes[max(i, 0)].Subject)
	}
	dialect := make(Dialect, len(b.Classes))
	for number, pair := range b.Classes {
		if pair.Plan != nil {
			dialect[number] = classDialect{mirror.NewBridge(pair.Plan, pair.Defaults), matchFields(pair.Plan.Remote, pair.Plan.Local)}
		}
	}
	return dialect, nil
}

func cannotShareAWorld(c schema.Change) bool {
	isOnOneSide := c.Server == "" || c.Client == ""
	switch {
	case c.Kind == "schema": // the builds' numbers are for clients
		return false
	case c.Kind != "class" || c.Refusal != "":
		return true
	}
	return isOnOneSide == (c.Field == "") // a whole class, or what a field is
}

func matchFields(remote, local *layout.Layout) (numbers []int) {
	for _, f := range remote.Fields {
		numbers = append(numbers, slices.IndexFunc(local.Fields, func(other layout.Field) bool { return other.Name == f.Name }))
	}
	return numbers
}

func (d Dialect) bridge(class int) *mirror.Bridge {
	if d == nil {
		return nil
	}
	return d[class].bridge
}

// localRules returns an object's in terms of the local fields.
func (d Dialect) localRules(class int, rules *relay.Rules) *relay.Rules {
	if rules == nil || d.bridge(class) == nil {
		return rules
	}
	local, numbers := &relay.Rules{Whole: rules.Whole}, d[class].fields
	for _, rule := range rules.Fields {
		if rule.Field >= 0 && rule.Field < len(numbers) && numbers[rule.Field] >= 0 {
			rule.Field = numbers[rule.Field]
			local.Fields = append(local.Fields, rule)
		}
	}
	return local
}
