package layout_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/guard"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/layouttest"
)

// picky writes what it will not read.
type picky struct{ n byte }

func (p picky) AppendReplica(b []byte) []byte { return append(b, p.n) }

func (p *picky) ReadReplica(b []byte) error {
	if len(b) != 1 || b[0] > 100 {
		return errors.New("too large")
	}
	p.n = b[0]
	return nil
}

// brittle is a journal that panics in the method which brokenMethod names.
type brittle struct{ log layouttest.Journal }

var brokenMethod string

func trip(method string) {
	if method == brokenMethod {
		panic("a bug in " + method)
	}
}

func breakMethod(t *testing.T, method string) {
	t.Helper()
	brokenMethod = method
	t.Cleanup(func() { brokenMethod = "" })
}

func brittleOf(end string) brittle {
	return brittle{layouttest.Journal{Text: []byte(strings.Repeat(".", 50) + end)}}
}

func (v brittle) AppendReplica(b []byte) []byte {
	trip("AppendReplica")
	return v.log.AppendReplica(b)
}

func (v *brittle) ReadReplica(b []byte) error {
	trip("ReadReplica")
	return v.log.ReadReplica(b)
}

func (v brittle) EqualReplica(brittle) bool {
	trip("EqualReplica")
	return false
}

func (v brittle) AppendReplicaDelta(b []byte, old brittle) []byte {
	trip("AppendReplicaDelta")
	return v.log.AppendReplicaDelta(b, old.log)
}

func (v *brittle) ReadReplicaDelta(b []byte) error {
	trip("ReadReplicaDelta")
	return v.log.ReadReplicaDelta(b)
}

type diary struct {
	Log   brittle
	Maybe *brittle
	Pages []brittle
	Day   int
}

func diaryOf(end string, day int) diary {
	return diary{brittleOf(end), new(brittleOf(end)), []brittle{brittleOf(""), brittleOf(end)}, day}
}

func wantPanic(t *testing.T, err error, field, method string) {
	t.Helper()
	layouttest.WantError(t, err, "field "+field+": ", "panic in the codec of layout_test.brittle: a bug in "+method)
	if p, ok := errors.AsType[*guard.Panic](err); !ok || !strings.Contains(string(p.Stack), "."+method+"(") {
		t.Errorf("%v has no stack with %s in it", err, method)
	}
}

func TestACodecThatPanicsInACommitFaultsOnlyItsField(t *testing.T) {
	for method, faults := range map[string]int{"AppendReplica": 3, "ReadReplica": 1, "EqualReplica": 1, "AppendReplicaDelta": 1} {
		t.Run(method, func(t *testing.T) {
			s := layouttest.NewServer(t, diaryOf("a", 1))
			s.Commit()
			c := s.Join()
			s.Value = diaryOf("b", 2)
			breakMethod(t, method)
			s.Commit()
			s.Commit()
			brokenMethod = ""
			layouttest.Want(t, "faults", len(s.Reports), faults)
			layouttest.WantError(t, errors.New(s.Reports[0]), "Log: ", "a bug in "+method, "codec_test.go")

			c.Receive(s.Update(c.Frame))
			layouttest.Want(t, "the last good value", c.Value.Log, brittleOf("a"))
			layouttest.Want(t, "another field", c.Value.Day, 2)
			c.Sync()
			layouttest.Want(t, "once it is mended", c.Value, s.Value)
		})
	}
}

func TestACodecThatPanicsInACopyOrACallIsAnError(t *testing.T) {
	l, v := layouttest.Compile[diary](t), diaryOf("a", 1)
	data, _ := l.EncodeCommand(layout.PtrTo(&v), maxCommand)
	for _, method := range []string{"AppendReplica", "ReadReplica"} {
		breakMethod(t, method)
		var copied diary
		wantPanic(t, l.Copy(layout.PtrTo(&copied), layout.PtrTo(&v)), "Log", method)
		layouttest.Want(t, "copy", copied, v)
		_, err := l.EncodeCommand(layout.PtrTo(&v), maxCommand)
		wantPanic(t, err, "Log", method)
	}
	wantPanic(t, l.ReadCommand(bitio.NewReader(data), layout.PtrTo(new(diary))), "Log", "ReadReplica")
}

func TestACodecThatPanicsOnAClientFaultsOnlyItsField(t *testing.T) {
	for _, c := range []struct {
		method string
		open   bool
		fields []string
	}{
		{"AppendReplica", false, []string{"Log", "Maybe", "Pages"}},
		{"AppendReplica", true, []string{"Log", "Maybe", "Pages"}},
		{"ReadReplica", false, []string{"Log", "Maybe", "Pages"}},
		{"ReadReplica", true, []string{"Log", "Maybe", "Pages"}},
		{"ReadReplicaDelta", false, []string{"Log"}},
	} {
		t.Run(c.method, func(t *testing.T) {
			s := layouttest.NewServer(t, diaryOf("a", 1))
			s.Commit()
			reader := s.Join()
			s.Value = diaryOf("b", 2)
			s.Commit()
			m := s.Update(reader.Frame)
			if c.open {
				m = s.Open()
			}
			breakMethod(t, c.method)
			p, err := reader.Parse(m)
			layouttest.Want(t, "parsing", err, nil)
			layouttest.Want(t, "applying", reader.Mirror.Apply(p, layout.PtrTo(&reader.Value), layout.Ptr{}, nil), nil)
			brokenMethod = ""

			var fields []string
			for _, fault := range p.Faults() {
				wantPanic(t, fault, fault.Field, c.method)
				fields = append(fields, fault.Field)
			}
			layouttest.Want(t, "faults", slices.Sorted(slices.Values(fields)), c.fields)
			layouttest.Want(t, "another field", reader.Value.Day, 2)

			reader.Frame, s.Value = s.Frame, diaryOf("bc", 3)
			reader.Sync()
			layouttest.Want(t, "the next change", []any{reader.Value.Maybe, reader.Value.Pages[1]}, []any{s.Value.Maybe, s.Value.Pages[1]})
			reader.Receive(s.Open())
			layouttest.Want(t, "the next open", reader.Value, s.Value)
		})
	}
}

// unwritable cannot encode its zero value.
type unwritable struct{ n *byte }

func (u unwritable) AppendReplica(b []byte) []byte { return append(b, *u.n) }
func (u *unwritable) ReadReplica(b []byte) error {
	if len(b) != 1 {
		return errors.New("it is one byte")
	}
	u.n = &b[0]
	return nil
}

func TestAValueThatWasNeverEncodableDoesNotStopItsObject(t *testing.T) {
	type crate struct {
		Seal unwritable
		Size int
	}
	s := layouttest.NewServer(t, crate{Seal: unwritable{new(byte(1))}})
	s.Value = crate{Size: 3}
	s.Commit()
	layouttest.Want(t, "client", s.Join().Value, crate{Size: 3})
	layouttest.Want(t, "faults", len(s.Reports), 1)
}
