package inspect

import (
	"cmp"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/replication"
)

const (
	maxValueText = 300
	// maxListShown is the longest keyed list whose elements are shown, since the
	// first of them takes sorting all its keys.
	maxListShown = 1024
)

// formatValue gives the start of a field's value. Unlike fmt, its work is
// bounded however large or circular that is, and it runs no code of the game's.
// References are written by refer.
func formatValue(value any, refer func(replication.ID) string) string {
	return (&valuePrinter{refer: refer}).format(value)
}

// formatKey gives an object's key as one would type it. It reads nothing that the
// game can change, so it needs no visit.
func formatKey(key any) string {
	if v := reflect.ValueOf(key); v.Kind() == reflect.String {
		return v.String()
	}
	return new(valuePrinter).format(key)
}

type valuePrinter struct {
	strings.Builder
	refer func(replication.ID) string // nil for a key, whose pointers are not followed
}

func (p *valuePrinter) format(value any) string {
	p.print(reflect.ValueOf(value))
	if p.full() {
		return strings.ToValidUTF8(p.String()[:maxValueText], "") + "…"
	}
	return p.String()
}

func (p *valuePrinter) full() bool { return p.Len() > maxValueText }

func (p *valuePrinter) print(v reflect.Value) {
	switch kind := v.Kind(); {
	case p.full():
	case !v.IsValid():
		p.WriteString("nil")
	case v.Type() == reflect.TypeFor[replication.ID]():
		p.printReference(replication.ID(v.Uint()))
	case kind == reflect.Pointer && p.refer == nil:
		p.WriteString(v.Type().String())
	case kind == reflect.Bool:
		p.WriteString(strconv.FormatBool(v.Bool()))
	case v.CanInt():
		p.WriteString(strconv.FormatInt(v.Int(), 10))
	case v.CanUint():
		p.WriteString(strconv.FormatUint(v.Uint(), 10))
	case v.CanFloat():
		p.WriteString(strconv.FormatFloat(v.Float(), 'g', 7, v.Type().Bits()))
	case kind == reflect.String:
		fmt.Fprintf(p, "%.*q", maxValueText, v.String())
	case kind == reflect.Pointer, kind == reflect.Interface:
		if !v.IsNil() {
			p.WriteByte('&')
		}
		p.print(v.Elem())
	case kind == reflect.Slice, kind == reflect.Array:
		p.printElements(v.Len(), v.Seq2(), false)
	case kind == reflect.Map:
		p.printMap(v)
	case kind == reflect.Struct:
		p.printStruct(v)
	default:
		p.WriteString(v.Type().String())
	}
}

func (p *valuePrinter) printReference(id replication.ID) {
	if p.refer == nil {
		fmt.Fprintf(p, "%d", id)
	} else {
		p.WriteString(p.refer(id))
	}
}

func (p *valuePrinter) printElements(n int, elements iter.Seq2[reflect.Value, reflect.Value], keyed bool) {
	fmt.Fprintf(p, "(%d) [", n)
	separator := ""
	for key, element := range elements {
		p.WriteString(separator)
		if p.full() {
			return
		}
		if keyed {
			p.print(key)
			p.WriteString(": ")
		}
		p.print(element)
		separator = ", "
	}
	p.WriteByte(']')
}

// printMap sorts a small map, so that it does not shuffle as the page refreshes.
func (p *valuePrinter) printMap(v reflect.Value) {
	const maxSorted = 64
	if v.Len() > maxSorted {
		p.printElements(v.Len(), v.Seq2(), true)
		return
	}
	keys := v.MapKeys()
	slices.SortFunc(keys, compareKeys)
	p.printElements(v.Len(), func(yield func(reflect.Value, reflect.Value) bool) {
		for i := 0; i < len(keys) && yield(keys[i], v.MapIndex(keys[i])); {
			i++
		}
	}, true)
}

func compareKeys(a, b reflect.Value) int {
	switch {
	case a.CanInt():
		return cmp.Compare(a.Int(), b.Int())
	case a.CanUint():
		return cmp.Compare(a.Uint(), b.Uint())
	}
	return cmp.Compare(a.String(), b.String())
}

func (p *valuePrinter) printStruct(v reflect.Value) {
	if v.CanInterface() && (p.printOpaque(v) || p.printStandIn(v)) {
		return
	}
	p.WriteByte('{')
	for i := 0; i < v.NumField() && !p.full(); i++ {
		if i > 0 {
			p.WriteString(", ")
		}
		p.WriteString(v.Type().Field(i).Name + ": ")
		p.print(v.Field(i))
	}
	p.WriteByte('}')
}

// printOpaque prints a time, a Ref or a List, whose fields would say nothing.
func (p *valuePrinter) printOpaque(v reflect.Value) bool {
	if t, ok := reflect.TypeAssert[time.Time](v); ok {
		p.WriteString(t.Format(time.RFC3339Nano))
		return true
	}
	if v.Type().PkgPath() != reflect.TypeFor[replication.Server]().PkgPath() {
		return false
	}
	switch value := v.Interface().(type) {
	case interface{ ID() replication.ID }:
		p.printReference(value.ID())
	case interface{ Len() int }:
		p.printList(value.Len(), v.MethodByName("All").Call(nil)[0].Seq2())
	default:
		return false
	}
	return true
}

// printStandIn prints what a gateway has in place of a List, or of a value with the game's own codec.
func (p *valuePrinter) printStandIn(v reflect.Value) bool {
	if length, elements, ok := layout.StandInList(v); ok {
		p.printList(length, elements)
		return true
	}
	encoding, ok := layout.StandInEncoding(v.Interface())
	switch {
	case ok && encoding == "":
		p.WriteString("its zero value")
	case ok:
		fmt.Fprintf(p, "encoded as %.*x", maxValueText, encoding)
	}
	return ok
}

func (p *valuePrinter) printList(length int, elements iter.Seq2[reflect.Value, reflect.Value]) {
	if length > maxListShown {
		fmt.Fprintf(p, "(%d) […]", length)
	} else {
		p.printElements(length, elements, true)
	}
}
