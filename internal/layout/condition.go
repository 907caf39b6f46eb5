package layout

import (
	"fmt"
	"slices"
	"strings"
)

// Traits is a set of facts about one connection's view of one object.
type Traits uint8

// The traits that a condition can test.
const (
	Initial Traits = 1 << iota
	Owner
	Simulated
	Autonomous
	Replay
	Group

	allTraits = Group<<1 - 1
)

func traitNames() []string {
	return []string{"initial", "owner", "simulated", "autonomous", "replay", "group"}
}

// String returns the traits as a tag spells them, such as "owner|replay".
func (t Traits) String() string {
	var names []string
	for i, name := range traitNames() {
		if t>>i&1 != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, "|")
}

// A Condition says who may see a field. Its zero value admits everyone, and
// conditions that admit the same connections are equal.
type Condition struct {
	refused uint64 // a truth table, with one bit for each set of traits
}

// Never returns the condition that admits nobody.
func Never() Condition { return Condition{^uint64(0)} }

func anyOf(wanted Traits) Condition {
	var c Condition
	for t := range allTraits + 1 {
		if t&wanted == 0 {
			c.refused |= 1 << t
		}
	}
	return c
}

func noneOf(unwanted Traits) Condition { return Condition{^anyOf(unwanted).refused} }

// Admits reports whether a connection with traits t meets the condition.
func (c Condition) Admits(t Traits) bool { return c.refused>>(t&allTraits)&1 == 0 }

// admitsAnyone reports whether some connection that lacks the given traits can
// meet the condition. Each is simulated or autonomous, and only an owner is autonomous.
func (c Condition) admitsAnyone(without Traits) bool {
	for t := range allTraits + 1 {
		role := t & (Simulated | Autonomous)
		exists := role == Simulated || role == Autonomous && t&Owner != 0
		if exists && t&without == 0 && c.Admits(t) {
			return true
		}
	}
	return false
}

// IsPrivate reports whether only an owner or a group can meet the condition, once they have the actor.
func (c Condition) IsPrivate() bool { return !c.admitsAnyone(Owner | Group | Initial) }

// And returns the condition that admits whom both c and d admit.
func (c Condition) And(d Condition) Condition { return Condition{c.refused | d.refused} }

// String returns a canonical text that [ParseCondition] accepts. It is empty for everyone.
func (c Condition) String() string {
	if c == Never() {
		return "to=never"
	}
	var skipped Traits
	for t := Initial; t <= Group; t <<= 1 {
		if c.And(noneOf(t)) == c {
			skipped |= t
		}
	}
	// A set comes after its subsets, so only the smallest clauses are kept.
	var clauses []string
	sofar := noneOf(skipped)
	for t := range allTraits + 1 {
		if clause := anyOf(t); c.And(clause) == c && sofar.And(clause) != sofar {
			clauses = append(clauses, "to="+t.String())
			sofar = sofar.And(clause)
		}
	}
	if skipped != 0 {
		clauses = append(clauses, "skip="+skipped.String())
	}
	return strings.Join(clauses, ",")
}

// ParseCondition reads the options to=, skip= and once, as in
// "to=owner,skip=replay". All must hold. The empty text admits everyone.
func ParseCondition(text string) (Condition, error) {
	t, err := parseTag(text)
	if err != nil {
		return Condition{}, err
	}
	if name, ok := t.leftover(); ok {
		return Condition{}, fmt.Errorf("%q is not a condition; use to=, skip= or once", name)
	}
	return t.condition, nil
}

// parseClause reads the value of a to= or skip= option.
func parseClause(option, value string) (Condition, error) {
	known := traitNames()
	if option == "to" {
		switch value {
		case "never":
			return Never(), nil
		case "others":
			return noneOf(Owner), nil
		case "everyone":
			return Condition{}, nil
		}
		known = append(known, "never", "others", "everyone")
	}
	var traits Traits
	for name := range strings.SplitSeq(value, "|") {
		i := slices.Index(known, strings.TrimSpace(name))
		if i < 0 {
			return Condition{}, fmt.Errorf("unknown audience %q in %s=%s", name, option, advice(name, known))
		}
		if Traits(1)<<i&allTraits == 0 {
			return Condition{}, fmt.Errorf("to=%s cannot be joined to another audience with |; use it alone", name)
		}
		traits |= 1 << i
	}
	if option == "skip" {
		return noneOf(traits), nil
	}
	return anyOf(traits), nil
}
