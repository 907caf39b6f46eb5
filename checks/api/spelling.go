package api

import (
	"fmt"
	"go/types"
	"iter"
	"slices"
	"strings"
)

// spell writes a type so that identical ones read the same: without aliases or
// the names of parameters, and with type parameters by number.
func (s *surface) spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return types.Typ[t.Kind()].String() // byte is uint8
	case *types.TypeParam:
		return fmt.Sprint("$", t.Index())
	case *types.Named:
		return s.qualify(t.Obj()) + brackets(each(t.TypeArgs().Types(), s.spell))
	case *types.Pointer:
		return "*" + s.spell(t.Elem())
	case *types.Slice:
		return "[]" + s.spell(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), s.spell(t.Elem()))
	case *types.Map:
		return "map[" + s.spell(t.Key()) + "]" + s.spell(t.Elem())
	case *types.Chan:
		return [...]string{types.SendRecv: "chan ", types.SendOnly: "chan<- ", types.RecvOnly: "<-chan "}[t.Dir()] + s.spell(t.Elem())
	case *types.Signature:
		return "func" + s.signature(t)
	case *types.Struct:
		return "struct{" + strings.Join(each(t.Fields(), func(f *types.Var) string { return f.Name() + " " + s.spell(f.Type()) }), "; ") + "}"
	case *types.Union:
		return strings.Join(slices.Sorted(slices.Values(each(t.Terms(), s.term))), " | ")
	case *types.Interface:
		return s.literal(t)
	}
	panic(fmt.Sprintf("api: cannot spell a %T", t))
}

func (s *surface) qualify(name *types.TypeName) string {
	if name.Pkg() == nil {
		return name.Name() // error, or comparable
	}
	if !name.Exported() || isInternal(name.Pkg().Path()) {
		s.leaking = true
	}
	if name.Pkg() == s.pkg {
		return name.Name()
	}
	return shortPath(name.Pkg()) + "." + name.Name()
}

func (s *surface) signature(t *types.Signature) string {
	spell := func(v *types.Var) string { return s.spell(v.Type()) }
	params, results := each(t.Params().Variables(), spell), each(t.Results().Variables(), spell)
	if last := len(params) - 1; t.Variadic() {
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	text := "(" + strings.Join(params, ", ") + ")"
	if len(results) > 1 {
		return text + " (" + strings.Join(results, ", ") + ")"
	}
	return strings.Join(append([]string{text}, results...), " ")
}

func (s *surface) literal(t *types.Interface) string {
	parts := each(t.Methods(), func(m *types.Func) string { return m.Name() + s.signature(m.Signature()) })
	for embedded := range t.EmbeddedTypes() {
		if i, ok := embedded.Underlying().(*types.Interface); !ok || !i.IsMethodSet() {
			parts = append(parts, s.constraint(embedded))
		}
	}
	if len(parts) == 0 {
		return "any"
	}
	return "interface{" + strings.Join(parts, "; ") + "}"
}

func (s *surface) term(t *types.Term) string {
	if t.Tilde() {
		return "~" + s.spell(t.Type())
	}
	return s.constraint(t.Type())
}

// constraint spells out an unexported interface, since no caller need name it.
func (s *surface) constraint(t types.Type) string {
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg() != nil && !named.Obj().Exported() && types.IsInterface(named) {
		return s.spell(named.Underlying())
	}
	return s.spell(t)
}

func (s *surface) constraints(params *types.TypeParamList) string {
	return brackets(each(params.TypeParams(), func(p *types.TypeParam) string { return s.spell(p) + " " + s.constraint(p.Constraint()) }))
}

func each[T any](items iter.Seq[T], spell func(T) string) (words []string) {
	for item := range items {
		words = append(words, spell(item))
	}
	return words
}

func brackets(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return "[" + strings.Join(words, ", ") + "]"
}

func shortPath(pkg *types.Package) string { return strings.TrimPrefix(pkg.Path(), module) }

func isInternal(path string) bool { return slices.Contains(strings.Split(path, "/"), "internal") }
