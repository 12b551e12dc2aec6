package problem

import (
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/numeric"
)

// Top is the cost in a [Fixed] of any entry that no labelling of interest selects.
const Top = 1 << 57

// Fixed is a problem in fixed point, where searches can move costs about with no rounding.
// Each table has the least entry 0, unless it is anchored.
type Fixed struct {
	*Problem
	Costs [][]int64 // laid out like the tables

	floor, unit float64
	// Coarse is true if the entries of a labelling may have lost more, in all, than a proof allows.
	Coarse bool
}

// Fix takes the tables that costs writes. With the problem's floor they add up to at most a
// labelling's cost, and they may be negative. Labellings above the ceiling are of no interest.
// The anchor is nil, or a labelling whose entries are to lose nothing to rounding.
func (p *Problem) Fix(costs func(dst []float64, f int32), ceiling float64, anchor []int32) *Fixed {
	var floor numeric.Sum
	floor.Add(p.Floor)
	// Until the unit is known, a table holds the bits of each cost above its least.
	x, reals := &Fixed{Problem: p, Costs: LaidOut[int64](p)}, []float64(nil)
	for f, table := range x.Costs {
		reals = slices.Grow(reals[:0], len(table))[:len(table)]
		costs(reals, int32(f))
		low := slices.Min(reals)
		floor.Add(low)
		for i, cost := range reals {
			if !math.IsInf(cost, 1) {
				cost = numeric.AddDown(cost, -low)
			}
			table[i] = int64(math.Float64bits(cost))
		}
	}
	x.floor = floor.Lower()
	_, exponent := math.Frexp(x.room(ceiling * (1 + 64*numeric.Unit)))
	x.unit = math.Ldexp(1, max(-1000, exponent+1)) / Top
	rounded := 0
	for f, table := range x.Costs {
		inUnits := func(i int) (whole int64, part float64) {
			units := min(Top, math.Float64frombits(uint64(table[i]))/x.unit)
			return int64(units), units - float64(int64(units))
		}
		// The table's grid moves down until the anchor's entry lies on it.
		shift, lost := 0.0, 0.0
		if anchor != nil {
			_, shift = inUnits(p.Entry(int32(f), anchor))
		}
		if shift > 0 {
			floor.Add(numeric.AddDown(shift, -1) * x.unit)
		}
		for i := range table {
			whole, part := inUnits(i)
			if table[i], lost = whole, lost+part; shift > 0 && part >= shift {
				table[i]++
			}
		}
		if lost > 0 {
			rounded++
		}
	}
	x.floor, x.Coarse = floor.Lower(), float64(rounded)*x.unit > resolution/4*ceiling
	return x
}

func (x *Fixed) room(excess float64) float64 {
	if excess <= x.floor {
		return 0
	}
	return -numeric.AddDown(x.floor, -excess)
}

// Bound converts a lower bound on the fixed costs to one on the excess.
func (x *Fixed) Bound(cost int64) float64 {
	var sum numeric.Sum
	sum.Add(x.floor)
	sum.Add(numeric.Down(min(Top, cost)) * x.unit)
	return Certain(&sum)
}

// Enough returns a cost whose [Fixed.Bound] reaches the target, or else Top.
func (x *Fixed) Enough(target float64) int64 {
	room := x.room(target * (1 + 16*numeric.Unit))
	if room == 0 {
		return 0
	}
	return int64(max(1, min(Top, math.Ceil(room/x.unit*(1+4*numeric.Unit)))))
}
