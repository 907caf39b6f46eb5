package exact

import (
	"bufio"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"time"
)

// WriteJSON writes a value that has passed [Type.CheckValue]. With omitZero, it leaves out
// the fields that are zero. The writer keeps any error for its Flush.
//
// Bytes are in base64, as are values that have their own codec. A float that JSON
// lacks is a string, such as "NaN". A map is an object if its keys are strings, and
// otherwise an array of pairs.
func WriteJSON(w *bufio.Writer, t *Type, data []byte, omitZero bool) {
	p := printer{Input{Rest: data}, w, omitZero}
	p.value(t)
}

type printer struct {
	Input
	out      *bufio.Writer
	omitZero bool
}

func (p *printer) text(text string) { _, _ = p.out.WriteString(text) }

func (p *printer) quote(text string) {
	quoted, _ := json.Marshal(text) // any string will do
	p.text(string(quoted))
}

func (p *printer) value(t *Type) {
	switch t.Kind {
	case Bool:
		p.text(fmt.Sprint(p.flag()))
	case Int, Uint, Float:
		n := p.number(t)
		if f := n.float(); t.Kind == Float && (math.IsNaN(f) || math.IsInf(f, 0)) {
			p.quote(n.String())
		} else {
			p.text(n.String())
		}
	case Ref:
		p.text(fmt.Sprint(p.ref()))
	case String:
		p.quote(string(p.Bytes()))
	case Time:
		p.quote(p.time().Format(time.RFC3339Nano))
	case Binary, Custom:
		p.quote(base64.StdEncoding.EncodeToString(p.Bytes()))
	case Struct:
		p.fields(t)
	default:
		p.collection(t)
	}
}

func (p *printer) fields(t *Type) {
	if len(t.Fields) == 0 {
		p.pad()
	}
	p.text("{")
	separator := ""
	for _, f := range t.Fields {
		if ahead := p.Input; p.omitZero && ahead.skipZero(f.Type) {
			p.Input = ahead
			continue
		}
		p.text(separator)
		p.quote(f.Name)
		p.text(":")
		p.value(f.Type)
		separator = ","
	}
	p.text("}")
}

func (p *printer) collection(t *Type) {
	switch count, isNil := p.count(t); {
	case isNil:
		p.text("null")
	case t.Kind == Optional:
		p.value(t.Elem)
	case t.Kind == Slice && t.Elem.isByte():
		p.quote(base64.StdEncoding.EncodeToString(p.take(uint64(count))))
	case t.Kind != Map:
		p.list("[", count, "]", func() { p.value(t.Elem) })
	case t.Key.Kind == String:
		p.list("{", count, "}", func() { p.entry(t, "", ":", "") })
	default:
		p.list("[", count, "]", func() { p.entry(t, "[", ",", "]") })
	}
}

func (p *printer) list(start string, count int, end string, item func()) {
	p.text(start)
	for i := range count {
		if i > 0 {
			p.text(",")
		}
		item()
	}
	p.text(end)
}

func (p *printer) entry(t *Type, start, middle, end string) {
	p.text(start)
	p.value(t.Key)
	p.text(middle)
	p.value(t.Elem)
	p.text(end)
}
