// Package field solves large pairwise models whose edges have a few forms between them.
//
// It keeps one narrow message on each edge, and no table of its own for any. Costs are rounded
// down to whole numbers, so that the bound is exact arithmetic on a model that is never dearer.
package field

import (
	"cmp"
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/numeric"
	"github.com/taut-mrf/taut/mrf"
)

// Model is a pairwise model whose costs are never negative. But for rounding in their last bit,
// they add up to at most a labelling's excess.
type Model struct {
	mrf.Field // its term is unused, and each row has a constant to be taken off

	rows   int
	floor  float64 // the rows' constants, where those are part of the excess
	whole  bool    // so are all costs
	shapes []shape
	// shapeOf returns an edge's shape, and what multiplies it.
	shapeOf func(edge int) (shape int, weight float64)
}

// shape is a term whose least entry is 0.
type shape struct {
	table []float64 // labels × labels; nil if only the form is known
	// The form, if it has one, is height·min(distance^power, limit).
	power         int
	limit, height float64
	step, largest float64 // the least entry above 0, and the largest finite one
	forbids       bool
}

// Implicit returns the model if it was made from an mrf.Field, or else nil.
func Implicit(model *mrf.Model) *Model {
	f, whole := model.Field()
	if f == nil {
		return nil
	}
	m := &Model{Field: *f, rows: f.RowCount(), whole: whole}
	m.shapeOf = func(edge int) (int, float64) {
		weight := f.Weigh(edge, 1)
		if weight < 0 {
			return 1, -weight
		}
		return 0, weight
	}
	negative := false
	for e := range f.Edges {
		negative = negative || f.Weigh(e, 1) < 0
	}
	if f.Term.Table == nil && !negative {
		largest := f.Term.Cost(0, f.Labels-1, f.Labels)
		m.shapes = []shape{{power: f.Term.Power, limit: largest, height: 1, step: min(1, largest), largest: largest}}
		return m
	}
	for _, sign := range []float64{1, -1} {
		if sign < 0 && !negative {
			break
		}
		table := make([]float64, f.Labels*f.Labels)
		for i := range table {
			if table[i] = f.Term.Cost(i/f.Labels, i%f.Labels, f.Labels); !math.IsInf(table[i], 1) {
				table[i] *= sign
			}
		}
		// Weighted entries are rounded, by a part of the constant too.
		if least := slices.Min(table); !math.IsInf(least, 1) {
			for i, cost := range table {
				if table[i] = numeric.AddDown(cost, -least); !whole && least != 0 && !math.IsInf(cost, 1) {
					table[i] = max(0, table[i]-0x1p-50*math.Abs(least))
				}
			}
		}
		m.shapes = append(m.shapes, shapeOf(table, f.Labels))
	}
	return m
}

// A table has a form if that is below it by at most this part, which allows for printed digits.
const misfit = 1e-5

func shapeOf(table []float64, labels int) shape {
	s := shape{table: table, forbids: slices.Contains(table, math.Inf(1))}
	for _, cost := range table {
		if cost > s.largest && !math.IsInf(cost, 1) {
			s.largest = cost
		}
		if cost > 0 && !math.IsInf(cost, 1) {
			s.step = min(cost, cmp.Or(s.step, cost))
		}
	}
	if labels == 1 || s.forbids || table[1] == 0 {
		return s
	}
	for power := 1; power <= 2 && s.power == 0; power++ {
		term, low, high := mrf.Term{Power: power, Cap: s.largest / table[1]}, math.Inf(1), 0.0
		for i, cost := range table {
			if form := term.Cost(i/labels, i%labels, labels); form > 0 {
				low, high = min(low, cost/form), max(high, cost/form)
			} else if cost > misfit*table[1] {
				high = math.Inf(1)
			}
		}
		if high-low <= misfit*low {
			s.power, s.limit, s.height = power, min(term.Cap, math.Pow(float64(labels-1), float64(power))), low
		}
	}
	return s
}

// HasForm reports whether all edges are Potts, or all truncated linear, or all truncated quadratic.
func (m *Model) HasForm() bool {
	return !slices.ContainsFunc(m.shapes, func(s shape) bool { return s.largest > 0 && s.power != m.power() || s.forbids })
}

func (m *Model) power() int {
	for _, s := range m.shapes {
		if s.power != 0 {
			return s.power
		}
	}
	return 1
}

// Forbids reports whether any pair of labels is forbidden.
func (m *Model) Forbids() bool {
	return slices.ContainsFunc(m.shapes, func(s shape) bool { return s.forbids })
}
