package policy

import "strings"

// names finds what a file refers to, forgiving another letter case where that
// leaves no doubt.
type names struct {
	all     []string
	exact   map[string]int
	lowered map[string][]int
}

func namesOf[T any](items []T, name func(T) string) names {
	n := names{exact: map[string]int{}, lowered: map[string][]int{}}
	for i, item := range items {
		exact, lowered := name(item), strings.ToLower(name(item))
		n.all, n.exact[exact], n.lowered[lowered] = append(n.all, exact), i, append(n.lowered[lowered], i)
	}
	return n
}

// find returns the index of the item of that name.
func (n names) find(name string) (index int, ok bool) {
	if i, ok := n.exact[name]; ok {
		return i, true
	}
	if matches := n.lowered[strings.ToLower(name)]; len(matches) == 1 {
		return matches[0], true
	}
	return 0, false
}
