package savefile

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"

	"github.com/repgraph/repgraph/internal/layout/exact"
)

// Dump writes all that a save holds as one JSON object, with a line for each of the save's objects.
func (f *File) Dump(out io.Writer) error {
	w := bufio.NewWriter(out)
	fmt.Fprintf(w, `{"format":%d,"schema":%s,"whole":%t,"frame":%d,"time_seconds":%v,"last_id":%d,`,
		Version, quote(f.Schema), f.Whole, f.Frame, f.Time.Seconds(), f.LastID)
	fmt.Fprint(w, "\n\"world\":")
	exact.WriteJSON(w, f.WorldType, f.world, true)

	fmt.Fprint(w, ",\n\"data\":{")
	separator := ""
	for _, datum := range f.Data {
		fmt.Fprintf(w, "%s\n%s:", separator, quote(datum.Name))
		exact.WriteJSON(w, datum.Type, datum.Value, false)
		separator = ","
	}

	fmt.Fprint(w, "},\n\"objects\":[")
	separator = ""
	for o := range f.Objects() {
		if _, err := fmt.Fprintln(w, separator); err != nil {
			return err
		}
		f.dumpObject(w, o)
		separator = ","
	}
	fmt.Fprintln(w, "\n]}")
	return w.Flush()
}

func (f *File) dumpObject(w *bufio.Writer, o Object) {
	class := f.Classes[o.Class]
	fmt.Fprintf(w, `{"id":%d,"class":%s,"state":`, o.ID, quote(class.Name))
	exact.WriteJSON(w, class.Type, o.State, false)
	if len(o.PlacedState) > 0 {
		fmt.Fprint(w, `,"placed_state":`)
		exact.WriteJSON(w, class.Type, o.PlacedState, false)
	}
	if len(o.Facts) > 0 {
		fmt.Fprint(w, `,"facts":`)
		exact.WriteJSON(w, f.FactsType, o.Facts, true)
	}
	fmt.Fprint(w, "}")
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text) // any string will do
	return quoted
}
