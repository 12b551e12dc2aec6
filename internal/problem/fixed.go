package problem

import (
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/numeric"
)

// Top is the cost in a [Fixed] of any entry that no labelling of interest selects.
const Top = 1 << 57

// Fixed is a problem in fixed point, where searches can move costs about with no rounding.
// Each table has the least entry 0.
type Fixed struct {
	*Problem
	Costs [][]int64 // laid out like the tables

	floor, unit float64
}

// Fix takes the tables that costs writes. With the problem's floor they add up to at most a
// labelling's cost, and they may be negative. Labellings above the ceiling are of no interest.
func (p *Problem) Fix(costs func(dst []float64, f int32), ceiling float64) *Fixed {
	var floor numeric.Sum
	floor.Add(p.Floor)
	reals, lows := make([]float64, p.Entries()), make([]float64, p.Factors())
	for f, rest := int32(0), reals; f < p.Factors(); f, rest = f+1, rest[len(p.Tables[f]):] {
		costs(rest[:len(p.Tables[f])], f)
		lows[f] = slices.Min(rest[:len(p.Tables[f])])
		floor.Add(lows[f])
	}
	x := &Fixed{Problem: p, Costs: make([][]int64, p.Factors()), floor: floor.Lower()}
	_, exponent := math.Frexp(x.room(ceiling * (1 + 64*numeric.Unit)))
	x.unit = math.Ldexp(1, max(-1000, exponent+1)) / Top
	block := make([]int64, len(reals))
	for f, table := range p.Tables {
		for i, cost := range reals[:len(table)] {
			if block[i] = Top; !math.IsInf(cost, 1) {
				block[i] = int64(min(Top, numeric.AddDown(cost, -lows[f])/x.unit))
			}
		}
		x.Costs[f], block, reals = block[:len(table)], block[len(table):], reals[len(table):]
	}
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
