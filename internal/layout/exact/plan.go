package exact

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/repgraph/repgraph/internal/layout"
)

// A decoder is the state of one read.
type decoder struct {
	Input
	budget *Budget
}

// A readFunc reads a value into the memory at p. It leaves malformed bytes for the input to report.
type readFunc func(d *decoder, p unsafe.Pointer) error

func (d *decoder) run(read readFunc, data []byte, into layout.Ptr) error {
	d.Input = Input{Rest: data}
	if err := read(d, into.Addr()); err != nil && !d.failed {
		return err
	}
	return d.end()
}

// A planner matches a saved type to a Go type, once, and gives the function that reads each value.
type planner struct {
	changes   *Changes
	migrated  map[string]bool // the paths of the fields that migrations read, which need no place
	takesSome bool            // the Go type is a migration's, and need not have every field
	mistakes  []error
}

// refuse notes a mistake. Only the first few are told.
func (p *planner) refuse(format string, args ...any) {
	const most = 20
	if len(p.mistakes) < most {
		p.mistakes = append(p.mistakes, fmt.Errorf(format, args...))
	}
}

const misfitAdvice = "widen the field, give a migration, or let it go with Schema.Drop"

// plan takes the value's path as it is today. After a mistake, its result must not be called.
func (p *planner) plan(saved *Type, to *Codec, path string) readFunc {
	switch {
	case saved.Kind.isNumber() && to.Kind.isNumber():
		return readNumber(saved, to)
	case to.Kind == Optional:
		return p.planPointer(saved, to, path)
	case saved.Kind == Optional:
		return p.planTarget(saved, to, path)
	case saved.Kind.isSequence() && to.Kind == Array:
		return p.planArray(saved, to, path)
	case saved.Kind.isSequence() && to.Kind == Slice:
		return p.planSlice(saved, to, path)
	case saved.Kind != to.Kind && to.byFields != nil:
		return p.plan(saved, to.byFields, path)
	case saved.Kind != to.Kind:
		p.refuse("%s was saved as %.200v, and is now %v; give a migration, or let it go with Schema.Drop", path, saved, to.goType)
		return nil
	case saved.Kind == Map:
		return p.planMap(saved, to, path)
	case saved.Kind == Struct:
		return p.planStruct(saved, to, path)
	}
	return to.readLeaf
}

// planOrDrop is plan for a value that the game may have allowed to be dropped. One that
// does not fit then keeps its default.
func (p *planner) planOrDrop(saved *Type, to *Codec, path string, mayDrop bool) readFunc {
	if !mayDrop || saved.equal(&to.Type) {
		return p.plan(saved, to, path)
	}
	attempt := planner{changes: p.changes, migrated: p.migrated}
	read := attempt.plan(saved, to, path)
	if attempt.mistakes != nil {
		return skip(saved)
	}
	return func(d *decoder, at unsafe.Pointer) error {
		start, trial := d.Input, reflect.New(to.goType)
		trial.Elem().Set(to.value(at))
		err := read(d, trial.UnsafePointer())
		switch {
		case err == nil:
			to.value(at).Set(trial.Elem())
		case errors.Is(err, ErrTooLarge):
			return err
		default:
			d.Input = start
			d.skip(saved)
		}
		return nil
	}
}

func skip(saved *Type) readFunc {
	return func(d *decoder, _ unsafe.Pointer) error {
		d.skip(saved)
		return nil
	}
}

func skipIfZero(saved *Type) readFunc {
	return func(d *decoder, _ unsafe.Pointer) error {
		if !d.skipZero(saved) {
			return errors.New("this version of repgraph does not know it; use a newer one")
		}
		return nil
	}
}

func (c *Codec) readLeaf(d *decoder, p unsafe.Pointer) error {
	switch c.Kind {
	case Bool:
		*(*bool)(p) = d.flag()
	case Ref:
		*(*layout.ID)(p) = d.ref()
	case String:
		*(*string)(p) = string(d.Bytes())
	case Time:
		*(*time.Time)(p) = d.time()
	default:
		data := bytes.Clone(d.Bytes()) // the value may keep it
		c.value(p).SetZero()
		return c.callMethod(p, func(receiver any) error {
			if c.Kind == Custom {
				return receiver.(replicaCodec).ReadReplica(data)
			}
			return receiver.(binaryCodec).UnmarshalBinary(data)
		})
	}
	return nil
}

func readNumber(saved *Type, to *Codec) readFunc {
	return func(d *decoder, p unsafe.Pointer) error {
		n := d.number(saved)
		bits, fits := to.convert(n)
		if !fits {
			return fmt.Errorf("%v does not fit %v; %s", n, to.goType, misfitAdvice)
		}
		to.storeBits(p, bits)
		return nil
	}
}

// planPointer reads a pointer, or a value that has become one.
func (p *planner) planPointer(saved *Type, to *Codec, path string) readFunc {
	target := saved
	if saved.Kind == Optional {
		target = saved.Elem
	}
	read := p.plan(target, to.elem, path)
	return func(d *decoder, at unsafe.Pointer) error {
		*(*unsafe.Pointer)(at) = nil
		if saved.Kind == Optional && !d.flag() {
			return nil
		}
		if err := d.budget.Spend(1, to.elem.size); err != nil {
			return err
		}
		fresh := reflect.New(to.goType.Elem()).UnsafePointer()
		*(*unsafe.Pointer)(at) = fresh
		return read(d, fresh)
	}
}

// planTarget reads a pointer that has become a value. Nil is zero.
func (p *planner) planTarget(saved *Type, to *Codec, path string) readFunc {
	read := p.plan(saved.Elem, to, path)
	return func(d *decoder, at unsafe.Pointer) error {
		if d.flag() {
			return read(d, at)
		}
		to.value(at).SetZero()
		return nil
	}
}

// planElements returns a function that reads some elements into memory that has room for them.
func (p *planner) planElements(saved *Type, to *Codec, path string) func(d *decoder, first unsafe.Pointer, count int) error {
	read := p.plan(saved, to, path)
	return func(d *decoder, first unsafe.Pointer, count int) (err error) {
		if saved.isByte() && to.isByte() {
			copy(unsafe.Slice((*byte)(first), count), d.take(uint64(count)))
			return nil
		}
		for i := 0; i < count && err == nil && !d.failed; i++ {
			err = read(d, to.index(first, i))
		}
		return err
	}
}

func (p *planner) planArray(saved *Type, to *Codec, path string) readFunc {
	read := p.planElements(saved.Elem, to.elem, path)
	return func(d *decoder, at unsafe.Pointer) error {
		count, _ := d.count(saved)
		err := read(d, at, min(count, to.Length))
		for i := to.Length; i < count && err == nil && !d.failed; i++ {
			if !d.skipZero(saved.Elem) {
				err = fmt.Errorf("its element %d does not fit %v; %s", i, to.goType, misfitAdvice)
			}
		}
		return err
	}
}

func (p *planner) planSlice(saved *Type, to *Codec, path string) readFunc {
	read := p.planElements(saved.Elem, to.elem, path)
	return func(d *decoder, at unsafe.Pointer) error {
		count, isNil := d.count(saved)
		if isNil {
			*layout.SliceAt(at) = layout.SliceHeader{}
			return nil
		}
		if err := d.budget.Spend(count, to.elem.size); err != nil {
			return err
		}
		fresh := reflect.MakeSlice(to.goType, count, count)
		to.value(at).Set(fresh)
		return read(d, fresh.UnsafePointer(), count)
	}
}

func (p *planner) planMap(saved *Type, to *Codec, path string) readFunc {
	readKey, readElem := p.plan(saved.Key, to.key, path), p.plan(saved.Elem, to.elem, path)
	mapType := to.mapType()
	fill := func(d *decoder, items reflect.Value, count int) error {
		key, value := reflect.New(mapType.Key()), reflect.New(mapType.Elem())
		for i := 0; i < count && !d.failed; i++ {
			key.Elem().SetZero()
			value.Elem().SetZero()
			if err := readKey(d, key.UnsafePointer()); err != nil {
				return err
			}
			if err := readElem(d, value.UnsafePointer()); err != nil {
				return err
			}
			if !key.Elem().Comparable() {
				return errors.New("one of its keys cannot be compared")
			}
			items.SetMapIndex(key.Elem(), value.Elem())
		}
		if items.Len() < count {
			return errors.New("two of its keys have become the same; give a migration")
		}
		return nil
	}
	return func(d *decoder, at unsafe.Pointer) (err error) {
		const overhead = 2 // a map has that much room for each entry, at worst
		items := reflect.Zero(mapType)
		if count, isNil := d.count(saved); !isNil {
			if err := d.budget.Spend(count+1, overhead*(to.key.size+to.elem.size)); err != nil {
				return err
			}
			items = reflect.MakeMapWithSize(mapType, count)
			err = fill(d, items, count)
		}
		if to.list != nil {
			to.list.SetMap(at, items)
		} else {
			to.value(at).Set(items)
		}
		return err
	}
}

type fieldStep struct {
	name   string
	offset uintptr
	read   readFunc
}

func (p *planner) planStruct(saved *Type, to *Codec, path string) readFunc {
	savedNames := map[string]bool{}
	for _, f := range saved.Fields {
		savedNames[f.Name] = true
	}
	var steps []fieldStep
	filledBy := map[string]string{}
	for _, f := range saved.Fields {
		today := p.changes.Follow(path+".", f.Name, func(name string) bool { return savedNames[name] })
		if other, taken := filledBy[today]; taken {
			p.refuse("%s.%s and %s were both saved, and are both renamed to %s; give a migration", path, other, f.Name, today)
		}
		filledBy[today] = f.Name
		steps = append(steps, p.planField(f, to, path, today))
	}
	return func(d *decoder, at unsafe.Pointer) error {
		if len(steps) == 0 {
			d.pad()
		}
		for i := 0; i < len(steps) && !d.failed; i++ {
			if err := steps[i].read(d, unsafe.Add(at, steps[i].offset)); err != nil {
				return layout.InField(steps[i].name, err)
			}
		}
		return nil
	}
}

// planField finds the place of a saved field, which has a name today, in the struct at a path.
func (p *planner) planField(f Field, in *Codec, path, today string) fieldStep {
	step := fieldStep{name: today, read: skip(f.Type)}
	savedPath := path + "." + f.Name
	mayDrop := p.migrated[savedPath] || p.changes.Drops[savedPath] || p.changes.Drops[path+"."+today]
	i := slices.IndexFunc(in.members, func(m member) bool { return m.name == today })
	switch {
	case i >= 0:
		step.offset = in.members[i].offset
		step.read = p.planOrDrop(f.Type, in.members[i].Codec, path+"."+today, mayDrop)
	case p.changes.DropZeros:
		step.read = skipIfZero(f.Type)
	case !mayDrop && !p.takesSome:
		p.refuse("%s, saved as %.200v, would be dropped; say what became of it with Schema.Rename, Schema.Drop or a migration", savedPath, f.Type)
	}
	return step
}
