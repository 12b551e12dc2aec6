package problem

import (
	"math"
	"slices"
)

// Lattice holds the excesses that labellings can have: Offset plus a multiple of Step.
type Lattice struct{ Offset, Step float64 }

// Lattice returns that of a problem fresh from [New] or [Within], or the zero value if it knows
// nothing beyond what the scale does. The step is the gcd of the energy's multilinear
// coefficients. So a cut's weight is even if each vertex's edges add up to an even one.
func (s *Scale) Lattice(p *Problem) Lattice {
	if !s.integral || math.IsInf(p.Floor, 1) {
		return Lattice{}
	}
	// Below this total, all sums here and in the problem are exact.
	exactBelow := 0x1p50
	if !s.exact {
		exactBelow /= float64(s.unit)
	}
	var step, offset int64
	total := p.Floor
	linear := make([][]int64, p.Variables())
	for f := p.Factors() - 1; f >= 0 && step != 1; f-- {
		scope, table := p.Scope(f), p.Tables[f]
		columns, width := int(p.Labels[scope[len(scope)-1]]), p.Width(scope[len(scope)-1])
		least, whole := slices.Min(table), len(scope) <= 2
		largest := least
		for row := range slices.Chunk(table, width) {
			for _, cost := range row[:columns] {
				if whole = whole && cost < exactBelow; !math.IsInf(cost, 1) {
					largest = max(largest, cost)
				}
			}
		}
		if total += largest; total >= exactBelow {
			return Lattice{}
		}
		if !whole { // then any entry may go with any of the other tables'
			offset += int64(least)
			for _, cost := range table {
				if cost <= largest {
					step = gcd(step, int64(cost-least))
				}
			}
			continue
		}
		offset += int64(table[0])
		for _, v := range scope {
			if linear[v] == nil {
				linear[v] = make([]int64, p.Labels[v])
			}
			for label := range linear[v] {
				linear[v][label] += int64(table[label*p.Stride(f, v)] - table[0])
			}
		}
		for row := range slices.Chunk(table, width) {
			for j, cost := range row[:columns] {
				step = gcd(step, int64(cost-row[0]-table[j]+table[0]))
			}
		}
	}
	for _, coefficients := range linear {
		for _, coefficient := range coefficients {
			step = gcd(step, coefficient)
		}
	}
	if step <= 1 {
		return Lattice{}
	}
	return Lattice{float64((offset + int64(p.Floor)) % step), float64(step)}
}

// Above returns the least excess of the lattice that is at least x, or else x.
func (l Lattice) Above(x float64) float64 {
	if l.Step == 0 || !(x < 1<<52) {
		return x
	}
	x = math.Ceil(x)
	return x + math.Mod(l.Step+math.Mod(l.Offset-x, l.Step), l.Step)
}

func gcd(a, b int64) int64 {
	for b != 0 && a != 1 {
		a, b = b, a%b
	}
	return max(a, -a)
}
