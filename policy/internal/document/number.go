package document

import (
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
)

var (
	numberAndUnit = regexp.MustCompile(`^([-+]?(?:\d[\d_]*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*(.*)$`)
	radixAndUnit  = regexp.MustCompile(`^(?i)([-+]?0(?:x[0-9a-f_]+|o[0-7_]+|b[01_]+))(?:\s+(.*))?$`)
	separator     = regexp.MustCompile(`\d[,' ]\d`)
	byteUnit      = regexp.MustCompile(`^(?i)([kmg]i?)?(b|bytes?|bits?)(/s|/sec|ps)?$`)
)

const separatorFix = "write numbers with a decimal point and no separators, as 0.5 or 1500"

func isNumber(v reflect.Value) bool { return v.CanInt() || v.CanUint() || v.CanFloat() }

// setNumber stores the number in text, or returns how to mend it.
func (r rule) setNumber(into reflect.Value, text string) (fix string) {
	r = r.within(into.Type())
	whole := !into.CanFloat()
	n, fix := r.parseNumber(normalizeSpaces(text))
	switch {
	case r.endless != "" && Fold(text) == r.endless:
		n = math.Inf(1)
		if whole {
			n = math.MaxInt32
		}
	case fix != "":
		return fix
	case !(n >= r.min && n <= r.max), r.above && n == r.min, whole && n != math.Trunc(n):
		return "use " + r.numbers(whole)
	}
	into.Set(reflect.ValueOf(n).Convert(into.Type()))
	return ""
}

// within narrows the range to what a type holds exactly.
func (r rule) within(t reflect.Type) rule {
	const exact = 1<<53 - 1
	least, most := -math.MaxFloat64, math.MaxFloat64
	switch zero := reflect.Zero(t); {
	case zero.CanInt():
		least, most = max(-math.Exp2(float64(t.Bits()-1)), -exact), min(math.Exp2(float64(t.Bits()-1))-1, exact)
	case zero.CanUint():
		least, most = 0, min(math.Exp2(float64(t.Bits()))-1, exact)
	case t.Kind() == reflect.Float32:
		least, most = -math.MaxFloat32, math.MaxFloat32
	}
	r.min, r.max = max(r.min, least), min(r.max, most)
	return r
}

// parseNumber returns NaN for text that is no number in the rule's unit, with a
// fix if there is more to say than that.
func (r rule) parseNumber(text string) (n float64, fix string) {
	if separator.MatchString(text) {
		return math.NaN(), separatorFix
	}
	n, unit, ok := cutNumber(strings.Replace(text, "−", "-", 1))
	switch {
	case !ok:
	case unit == "", strings.EqualFold(unit, r.unit) && !r.inBytes(), strings.EqualFold(unit+"s", r.unit) && !r.inBytes():
		return n, ""
	case r.inBytes():
		scale, fix := byteScale(unit, r.unit == "B/s")
		return math.Round(n * scale), fix
	}
	return math.NaN(), ""
}

// cutNumber splits text into the number that it starts with, and the rest. As in
// YAML 1.2, a leading zero alone does not mean octal.
func cutNumber(text string) (n float64, unit string, ok bool) {
	if parts := radixAndUnit.FindStringSubmatch(text); parts != nil {
		whole, err := strconv.ParseInt(strings.ReplaceAll(parts[1], "_", ""), 0, 64)
		return float64(whole), parts[2], err == nil
	}
	if parts := numberAndUnit.FindStringSubmatch(text); parts != nil {
		n, err := strconv.ParseFloat(strings.ReplaceAll(parts[1], "_", ""), 64)
		return n, parts[2], err == nil
	}
	return 0, "", false
}

func (r rule) inBytes() bool { return r.unit == "B" || r.unit == "B/s" }

// byteScale returns the bytes in a unit such as KiB or Mbit/s, or NaN.
func byteScale(unit string, rate bool) (scale float64, fix string) {
	parts := byteUnit.FindStringSubmatch(strings.ReplaceAll(unit, " ", ""))
	if parts == nil || !rate && parts[3] != "" {
		return math.NaN(), ""
	}
	prefix, base, per := strings.ToLower(parts[1]), parts[2], parts[3]
	scale = map[string]float64{"": 1, "k": 1e3, "m": 1e6, "g": 1e9, "ki": 1 << 10, "mi": 1 << 20, "gi": 1 << 30}[prefix]
	switch {
	case strings.HasPrefix(strings.ToLower(base), "bit"), base+per == "bps":
		return scale / 8, ""
	case rate && base == "b", base+per == "BPS":
		return math.NaN(), fmt.Sprintf("that could be bits or bytes, so write %[1]sB/s or %[1]sbit/s", parts[1])
	}
	return scale, ""
}

// Bounds beyond these come from the type alone, and are not worth telling.
func (r rule) hasMin() bool { return r.min > -1e15 }
func (r rule) hasMax() bool { return r.max < 1e15 }

// numbers describes the numbers that the rule takes.
func (r rule) numbers(whole bool) string {
	show := func(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }
	s := "a number"
	if whole {
		s = "a whole number"
	}
	if r.unit != "" {
		s += " of " + r.unit
	}
	switch {
	case r.above:
		s += " above " + show(r.min)
	case r.hasMin():
		s += " from " + show(r.min)
	}
	if r.hasMax() {
		s += " up to " + show(r.max)
	}
	if r.inBytes() {
		s += ", which may be written in k" + r.unit + " or M" + r.unit
	}
	if r.endless != "" {
		s += ", or " + r.endless
	}
	return s
}
