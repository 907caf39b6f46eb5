package inspect

import (
	"encoding/binary"
	"math"
)

const (
	maxBins      = 40_000
	leastBinSide = 4 // pixels
)

// A density counts a viewport's actors in square bins, by rows from the lowest.
// Their edges stay on the same ground as the viewport pans, so nothing shimmers.
type density struct {
	// X and Y are its lowest corner, from the viewport's centre.
	X       float64 `json:"x"`
	Y       float64 `json:"y"`
	Side    float64 `json:"side"`
	Columns int     `json:"columns"`
	Rows    int     `json:"rows"`

	bins []bin
}

type bin struct {
	count, awake uint32
	class        uint16
	lead         int32 // of that class, in a majority vote
}

func newDensity(v viewport) *density {
	side := v.Scale * max(leastBinSide, math.Sqrt(v.Width*v.Height/maxBins))
	area := v.area()
	d := &density{
		X: math.Floor(area.MinX/side)*side - v.X, Y: math.Floor(area.MinY/side)*side - v.Y, Side: side,
		Columns: int(v.Width*v.Scale/side) + 2, Rows: int(v.Height*v.Scale/side) + 2,
	}
	d.bins = make([]bin, d.Columns*d.Rows)
	return d
}

func (d *density) add(dots []dot) {
	for _, dot := range dots {
		column := min(max(int((float64(dot.X)-d.X)/d.Side), 0), d.Columns-1)
		row := min(max(int((float64(dot.Y)-d.Y)/d.Side), 0), d.Rows-1)
		b := &d.bins[row*d.Columns+column]
		b.count++
		if dot.Look&lookAsleep == 0 {
			b.awake++
		}
		switch {
		case b.lead == 0:
			b.class, b.lead = dot.Class, 1
		case b.class == dot.Class:
			b.lead++
		default:
			b.lead--
		}
	}
}

// appendBins writes 16 bits of each bin's class, then 15 of its count under one
// that says whether most of them sleep.
func (d *density) appendBins(data []byte) []byte {
	for _, b := range d.bins {
		count := uint16(min(b.count, 1<<15-1))
		if 2*b.awake < b.count {
			count |= 1 << 15
		}
		data = binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint16(data, b.class), count)
	}
	return data
}
