package api

import (
	"fmt"
	"go/types"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

const module = "github.com/repgraph/repgraph/"

// A limit may be raised, but for those that other people's links and transforms
// are built to.
var (
	limitName   = regexp.MustCompile(`^Max[A-Z]`)
	fixedLimits = []string{"netcore.MaxPacket", "netcore.MaxGrowth"}
)

// A surface is what one Go package exports, in lines chosen so that a compatible
// change only adds some.
type surface struct {
	pkg      *types.Package
	features []string
	// leaks are the features that name a type which no user can.
	leaks []string
	// leaking is set by spelling such a type, and cleared by adding its line.
	leaking bool
}

func surfaceOf(pkg *types.Package) *surface {
	s := &surface{pkg: pkg}
	for _, object := range s.exported() {
		switch object := object.(type) {
		case *types.Const:
			s.addConst(object)
		case *types.Var:
			s.add("var %s %s", object.Name(), s.spell(object.Type()))
		case *types.Func:
			s.add("func %s%s%s", object.Name(), s.constraints(object.Signature().TypeParams()), s.signature(object.Signature()))
		case *types.TypeName:
			if alias, ok := object.Type().(*types.Alias); ok {
				s.add("type %s%s = %s", object.Name(), s.constraints(alias.TypeParams()), s.spell(alias))
			} else {
				s.addType(object.Type().(*types.Named))
			}
		}
	}
	return s
}

func (s *surface) exported() (objects []types.Object) {
	for _, name := range s.pkg.Scope().Names() {
		if object := s.pkg.Scope().Lookup(name); object.Exported() {
			objects = append(objects, object)
		}
	}
	return objects
}

func (s *surface) add(format string, args ...any) {
	line := "pkg " + shortPath(s.pkg) + ", " + fmt.Sprintf(format, args...)
	s.features = append(s.features, line)
	if s.leaking {
		s.leaks, s.leaking = append(s.leaks, line), false
	}
}

func (s *surface) addConst(c *types.Const) {
	relation := "="
	if limitName.MatchString(c.Name()) && !slices.Contains(fixedLimits, shortPath(s.pkg)+"."+c.Name()) {
		relation = ">="
	}
	s.add("const %s %s %s %s", c.Name(), s.spell(c.Type()), relation, c.Val().ExactString())
}

func (s *surface) addType(t *types.Named) {
	name := t.Obj().Name()
	declaration := name + s.constraints(t.TypeParams())
	switch underlying := t.Underlying().(type) {
	case *types.Interface:
		s.add("type %s interface", declaration)
		s.addInterface(name, underlying)
		return
	case *types.Struct:
		s.add("type %s struct", declaration)
		s.addFields(t, underlying)
		s.addComparable(t)
	default:
		s.add("type %s %s", declaration, s.spell(underlying))
	}
	// A value's methods are listed for its pointer too, so that a receiver may
	// change from a pointer to a value, and not back.
	s.addMethods(name, t)
	s.addMethods("*"+name, types.NewPointer(t))
}

func (s *surface) addMethods(receiver string, t types.Type) {
	for method := range types.NewMethodSet(t).Methods() {
		if method.Obj().Exported() {
			s.add("method (%s) %s%s", receiver, method.Obj().Name(), s.signature(method.Type().(*types.Signature)))
		}
	}
	// Any other interface is kept by keeping the methods above.
	for _, object := range s.exported() {
		if i, ok := object.Type().Underlying().(*types.Interface); ok && sealed(i) && types.Implements(t, i) {
			s.add("type %s implements %s", receiver, object.Name())
		}
	}
}

func (s *surface) addInterface(name string, t *types.Interface) {
	var all []string
	for method := range t.Methods() {
		if method.Exported() {
			all = append(all, method.Name())
			s.add("type %s interface, %s%s", name, method.Name(), s.signature(method.Signature()))
		}
	}
	if !t.IsMethodSet() {
		s.add("type %s is the constraint %s", name, s.spell(t))
	} else if !sealed(t) {
		s.add("type %s is implemented by { %s }", name, strings.Join(all, ", "))
	}
}

// sealed reports whether only its own package can implement an interface.
func sealed(t *types.Interface) bool {
	return slices.ContainsFunc(slices.Collect(t.Methods()), func(m *types.Func) bool { return !m.Exported() })
}

func (s *surface) addFields(t *types.Named, fields *types.Struct) {
	name := t.Obj().Name()
	var own []string
	for i := range fields.NumFields() {
		if field := fields.Field(i); field.Exported() {
			own = append(own, field.Name())
			s.add("type %s struct, %s %s", name, field.Name(), s.spell(field.Type()))
			if key, _, _ := strings.Cut(reflect.StructTag(fields.Tag(i)).Get("json"), ","); key != "" {
				s.add("type %s struct, %s is %q in JSON", name, field.Name(), key)
			}
		}
	}
	if len(own) > 0 && len(own) == fields.NumFields() {
		s.add("type %s can be unkeyed { %s }", name, strings.Join(own, ", "))
	}
	for _, field := range fieldsWithin(fields, map[*types.Struct]bool{}) {
		if found, path, _ := types.LookupFieldOrMethod(t, true, s.pkg, field.Name()); found == field && field.Exported() && len(path) > 1 {
			s.add("type %s struct, promoted %s %s", name, field.Name(), s.spell(field.Type()))
		}
	}
}

// fieldsWithin returns a struct's fields and those of all that it embeds, even
// the ones that are shadowed.
func fieldsWithin(t *types.Struct, seen map[*types.Struct]bool) (fields []*types.Var) {
	seen[t] = true
	for field := range t.Fields() {
		fields = append(fields, field)
		inner := field.Type().Underlying()
		if pointer, ok := inner.(*types.Pointer); ok {
			inner = pointer.Elem().Underlying()
		}
		if inner, ok := inner.(*types.Struct); ok && field.Embedded() && !seen[inner] {
			fields = append(fields, fieldsWithin(inner, seen)...)
		}
	}
	return fields
}

func (s *surface) addComparable(t *types.Named) {
	if types.Comparable(t) {
		s.add("type %s is comparable", t.Obj().Name())
	}
	if n := t.TypeParams().Len(); n > 0 {
		ofInts, _ := types.Instantiate(nil, t, slices.Repeat([]types.Type{types.Typ[types.Int]}, n), false) // only validating can fail
		if types.Comparable(ofInts) {
			s.add("type %s is comparable if its type arguments are", t.Obj().Name())
		}
	}
}
