// Package proximal bounds linear programs over variables between 0 and 1, each of
// whose rows says that some literals add up to 1, or to at least 1.
//
// It is the proximal method of multipliers (Rockafellar 1976). The dual is smoothed
// by the distance to a centre, at a fixed temperature T:
//
//	x = centre − reduced cost / T, clipped to [0, 1].
//
// A sweep sets each row's multiplier so that the row holds, and then the centre moves
// to x. That does the work of cooling, and nothing freezes. All of it is in fixed
// point, so the multipliers never drift from the reduced costs.
package proximal

import (
	"iter"
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/numeric"
)

// Literal 2v is the variable v, and 2v+1 is 1 less that.
type Literal int32

const (
	one = 1 << 24
	// The centre stays this far inside the box. So a variable settles only once its reduced
	// cost has the right sign with room to spare, and then holds no slack at all.
	inset = one >> 15
	// The multipliers of a literal's inequalities add up to at most mostLoad, as do those
	// of its equations. So no sum of them overflows.
	mostLoad, mostRows = 1 << 61, 1 << 25
)

// Program holds the rows and their multipliers. Between calls (see Check):
//
//	values[l] = centre of l − (its reduced cost − that of its opposite) / unit,
//
// but for the rounding of the costs, and values[l] + values[l^1] = one.
type Program struct {
	costs   []float64 // by literal
	unit    float64   // the cost of one step of a multiplier; a power of two
	values  []int64   // by literal
	centres []int32   // by variable

	rows     []row
	literals []Literal
	known    map[uint64]struct{}
	layout
	threads int
	work    int64
}

type row struct {
	start, end int32 // in literals
	multiplier int64
	floor      int64 // of the multiplier: 0, or far below for an equation
}

func (r row) counts() bool { return r.multiplier != 0 && r.multiplier >= r.floor }

// New returns a program with no rows, centred on 0. The costs are by literal and not negative, and
// it keeps the slice. Variables that share rows should be close in number.
func New(costs []float64, temperature float64, threads int) *Program {
	_, exponent := math.Frexp(temperature * math.Sqrt(0.5))
	p := &Program{
		costs: costs, unit: math.Ldexp(1, max(-1000, exponent)) / one, values: make([]int64, len(costs)),
		centres: make([]int32, len(costs)/2), known: map[uint64]struct{}{}, threads: threads,
	}
	p.moved = make([]bool, len(p.centres))
	for v := range p.centres {
		p.values[2*v+1] = one
		p.shift(Literal(2*v), p.steps(costs[2*v+1])-p.steps(costs[2*v]))
		p.Centre(Literal(2*v + 1))
	}
	return p
}

func (p *Program) steps(cost float64) int64 { return int64(min(cost/p.unit, 1<<56)) }

func (p *Program) shift(l Literal, by int64) {
	p.values[l] += by
	p.values[l^1] -= by
}

// Cost returns the cost of a literal.
func (p *Program) Cost(l Literal) float64 { return p.costs[l] }

// SetCost changes it.
func (p *Program) SetCost(l Literal, cost float64) {
	p.shift(l, p.steps(p.costs[l])-p.steps(cost))
	p.costs[l], p.moved[l>>1] = cost, true
}

// Value returns the literal's value before clipping. The further that is outside
// [0, 1], the firmer it is.
func (p *Program) Value(l Literal) float32 { return float32(p.values[l]) / one }

// Add adds a row whose distinct literals add up to at least 1, and reports whether it is new.
func (p *Program) Add(literals []Literal) bool {
	key := keyOf(literals)
	if _, known := p.known[key]; known || len(p.rows) >= mostRows || len(p.literals)+len(literals) > math.MaxInt32 {
		return false
	}
	start := int32(len(p.literals))
	p.known[key], p.literals = struct{}{}, append(p.literals, literals...)
	p.rows = append(p.rows, row{start, int32(len(p.literals)), fresh, 0})
	return true
}

// Equate adds a row whose literals add up to exactly 1, with about the given multiplier.
// It is never dropped. None of them is in more than that many equations.
func (p *Program) Equate(literals []Literal, multiplier float64, equations int) {
	most := int64(mostLoad / max(1<<10, equations))
	start, steps := int32(len(p.literals)), int64(max(-float64(most), min(float64(most), multiplier/p.unit)))
	p.literals = append(p.literals, literals...)
	p.rows = append(p.rows, row{start, int32(len(p.literals)), steps, -most})
	for _, l := range literals {
		p.shift(l, steps)
	}
}

// Reserve makes room for more rows.
func (p *Program) Reserve(rows, literals int) {
	p.rows, p.literals = slices.Grow(p.rows, rows), slices.Grow(p.literals, literals)
}

// Centre moves the centre to where the literal is true.
func (p *Program) Centre(l Literal) {
	centre := int32(one - inset)
	if l&1 == 1 {
		centre = inset
	}
	p.shift(l&^1, int64(centre-p.centres[l>>1]))
	p.centres[l>>1] = centre
}

// fresh is the multiplier of a new row, which keeps it from being dropped untried.
const fresh = -1

func keyOf(literals []Literal) (key uint64) {
	for _, l := range literals {
		key += numeric.Scramble(uint64(l))
	}
	return key
}

// Rows yields the rows that have a multiplier, with it.
func (p *Program) Rows() iter.Seq2[[]Literal, float64] {
	return func(yield func([]Literal, float64) bool) {
		for _, r := range p.rows {
			if r.counts() && !yield(p.literals[r.start:r.end], float64(r.multiplier)*p.unit) {
				return
			}
		}
	}
}

// Price sets each literal's cost less its rows' multipliers, rounded down, and returns
// the sum of the multipliers. Any point that the rows allow costs at least that sum plus
// the prices of its literals. Only the rows for which counts is true take part; nil
// stands for all.
func (p *Program) Price(prices []float64, counts func([]Literal) bool) (sum numeric.Sum) {
	loads := p.loads(func(r row) bool {
		if counts != nil && !counts(p.literals[r.start:r.end]) {
			return false
		}
		sum.Add(float64(r.multiplier) * p.unit)
		return true
	})
	for l, load := range loads {
		prices[l] = numeric.AddDown(p.costs[l], -numeric.Up(load)*p.unit)
	}
	p.work += 4*int64(len(p.literals)) + 8*int64(len(prices))
	return sum
}

// loads adds up the multipliers on each literal.
func (p *Program) loads(counts func(row) bool) []int64 {
	p.scratch = append(p.scratch[:0], make([]int64, len(p.costs))...)
	loads := p.scratch
	for _, r := range p.rows {
		if r.counts() && counts(r) {
			for _, l := range p.literals[r.start:r.end] {
				loads[l] += r.multiplier
			}
		}
	}
	return loads
}

// Work returns the work done so far, in the units of a dual state's.
func (p *Program) Work() int64 { return p.work }

// Bytes estimates the memory of the program.
func (p *Program) Bytes() int64 {
	return 28*int64(len(p.costs)) + 80*int64(len(p.rows)) + 10*int64(len(p.literals))
}
