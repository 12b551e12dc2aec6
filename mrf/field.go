package mrf

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Limits on a field.
const (
	MaxFieldLabels = 1 << 14
	MaxFieldCost   = 1e70 // of a finite cost or a weight, without sign
)

// Field describes a pairwise model whose variables all have the same labels, and whose edges
// all have the same term but for a weight:
//
//	energy = Σ unary(v, label of v) + Σ weight(e) · term(labels of e's ends).
//
// Its model stores no table. It has a factor for each variable, and then one for each edge.
// The functions must be safe to call concurrently, and nothing may change after [Field.Model].
type Field struct {
	Variables, Labels int
	// Unary writes the costs of a row's labels, from the first on. +Inf forbids.
	Unary func(costs []float64, row, first int)
	// Rows gives each variable's row, where many share one. If it is nil, each has its own.
	Rows  []int32
	Edges [][2]int32
	// Weight may be nil, for 1.
	Weight func(edge int) float64
	Term   Term
}

// Term is the cost of the labels a and b at the ends of an edge: min(|a − b|^Power, Cap), or if
// there is a table, Table[a·labels + b].
type Term struct {
	Power int // 1 or 2
	Cap   float64
	Table []float64
}

// Potts costs 1 if the labels differ.
func Potts() Term { return Linear(1) }

// Linear is the labels' distance, up to a cap, which may be +Inf.
func Linear(limit float64) Term { return Term{Power: 1, Cap: limit} }

// Quadratic is the square of the labels' distance, up to a cap, which may be +Inf.
func Quadratic(limit float64) Term { return Term{Power: 2, Cap: limit} }

// Cost returns the term for two of that many labels.
func (t *Term) Cost(a, b, labels int) float64 {
	switch {
	case t.Table != nil:
		return t.Table[a*labels+b]
	case t.Power == 2:
		return min(t.Cap, float64((a-b)*(a-b)))
	}
	return min(t.Cap, float64(max(a-b, b-a)))
}

// Row returns the row of a variable.
func (f *Field) Row(v int) int {
	if f.Rows != nil {
		return int(f.Rows[v])
	}
	return v
}

// RowCount returns the number of rows.
func (f *Field) RowCount() int {
	if len(f.Rows) > 0 {
		return int(slices.Max(f.Rows)) + 1
	}
	return f.Variables
}

// Weigh returns a cost times an edge's weight. What is forbidden stays so.
func (f *Field) Weigh(edge int, cost float64) float64 {
	if f.Weight == nil {
		return cost
	}
	return weighted(f.Weight(edge), cost)
}

func weighted(weight, cost float64) float64 {
	if cost > math.MaxFloat64 {
		return cost
	}
	return float64(weight * cost)
}

// field is a Field that has been checked.
type field struct {
	Field
	lowest            []uint16 // by row: a label of least cost
	cheapest, dearest int      // entries of the term; the second is finite if any is
	whole             bool
	shape             [2]int32
}

// Model checks the field, which reads every row once, and returns its model.
func (f Field) Model() (*Model, error) {
	checked := &field{Field: f, whole: true, shape: [2]int32{int32(f.Labels), int32(f.Labels)}}
	for _, check := range []func() error{checked.checkSizes, checked.checkTerm, checked.checkEdges, checked.checkRows} {
		if err := check(); err != nil {
			return nil, err
		}
	}
	return &Model{field: checked, limit: math.Inf(1), exactLimit: Forbidden}, nil
}

// Field returns what the model was made from, or nil if it is made of tables. It also reports
// whether all its costs are whole numbers of at most 2^52.
func (m *Model) Field() (f *Field, whole bool) {
	if m.field == nil {
		return nil, false
	}
	return &m.field.Field, m.field.whole
}

func (f *field) checkSizes() error {
	switch {
	case f.Labels < 1 || f.Labels > MaxFieldLabels:
		return fmt.Errorf("%d labels: a field needs 1 to %d", f.Labels, MaxFieldLabels)
	case f.Variables < 0 || f.Variables+len(f.Edges) > MaxCount:
		return fmt.Errorf("%d variables and %d edges: a field may have %d together", f.Variables, len(f.Edges), MaxCount)
	case f.Unary == nil:
		return errors.New("the field has no unary costs")
	case f.Rows != nil && (len(f.Rows) != f.Variables || slices.ContainsFunc(f.Rows, func(row int32) bool { return row < 0 || row >= MaxCount })):
		return fmt.Errorf("the field needs a row from 0 to %d for each of its %d variables", MaxCount-1, f.Variables)
	}
	return nil
}

// admit takes note of a cost, and reports whether it is allowed.
func (f *field) admit(cost float64) bool {
	if float64(int32(cost)) == cost || cost > math.MaxFloat64 {
		return true
	}
	f.whole = f.whole && cost == math.Trunc(cost) && math.Abs(cost) <= 1<<52
	return math.Abs(cost) <= MaxFieldCost
}

func badCost(what string, cost float64) error {
	return fmt.Errorf("%s is %v, but must be a number from %g to %g, or +Inf", what, cost, -MaxFieldCost, MaxFieldCost)
}

func (f *field) checkTerm() error {
	t := &f.Term
	switch {
	case t.Table == nil && (t.Power != 1 && t.Power != 2 || !(t.Cap >= 0)):
		return fmt.Errorf("the term has the power %d and the cap %v, but needs 1 or 2, and 0 or more", t.Power, t.Cap)
	case t.Table == nil:
		f.dearest = f.Labels - 1
		f.admit(t.Cost(0, f.dearest, f.Labels))
		return nil
	case len(t.Table) != f.Labels*f.Labels:
		return fmt.Errorf("the term has %d entries, but %d labels need %d", len(t.Table), f.Labels, f.Labels*f.Labels)
	}
	for i, cost := range t.Table {
		if !f.admit(cost) {
			return badCost(fmt.Sprintf("the term for the labels %d and %d", i/f.Labels, i%f.Labels), cost)
		}
		if cost < t.Table[f.cheapest] {
			f.cheapest = i
		}
		if cost <= MaxFieldCost && (cost > t.Table[f.dearest] || t.Table[f.dearest] > MaxFieldCost) {
			f.dearest = i
		}
	}
	return nil
}

func (f *field) checkEdges() error {
	for e, ends := range f.Edges {
		if min(ends[0], ends[1]) < 0 || int(max(ends[0], ends[1])) >= f.Variables || ends[0] == ends[1] {
			return fmt.Errorf("edge %d joins %d and %d, but needs two different variables from 0 to %d", e, ends[0], ends[1], f.Variables-1)
		}
		if weight := f.Weigh(e, 1); !f.admit(weight) || math.IsInf(weight, 1) {
			return fmt.Errorf("the weight of edge %d, from variable %d to %d, is %v, but must be a number from %g to %g",
				e, ends[0], ends[1], weight, -MaxFieldCost, MaxFieldCost)
		} else if math.Abs(weight*f.termAt(f.dearest)) > 1<<52 || math.Abs(weight*f.termAt(f.cheapest)) > 1<<52 {
			f.whole = false
		}
	}
	return nil
}

func (f *field) checkRows() error {
	f.lowest = make([]uint16, f.RowCount())
	costs := make([]float64, f.Labels)
	for row := range f.lowest {
		f.Unary(costs, row, 0)
		least := math.Inf(1)
		for label, cost := range costs {
			if !f.admit(cost) {
				return badCost(fmt.Sprintf("the unary cost of label %d in row %d", label, row), cost)
			}
			if cost < least {
				least, f.lowest[row] = cost, uint16(label)
			}
		}
	}
	return nil
}

func (f *field) termAt(entry int) float64 {
	return f.Term.Cost(entry/f.Labels, entry%f.Labels, f.Labels)
}

func (f *field) scope(factor int) []int32 {
	if factor < f.Variables {
		return []int32{int32(factor)}
	}
	return f.Edges[factor-f.Variables][:]
}

func (f *field) lowestEntry(factor int) int {
	switch {
	case factor < f.Variables:
		return int(f.lowest[f.Row(factor)])
	case f.Weigh(factor-f.Variables, 1) < 0:
		return f.dearest
	}
	return f.cheapest
}

// costs writes a factor's entries, from the first on.
func (f *field) costs(costs []float64, factor, first int) []float64 {
	if factor < f.Variables {
		f.Unary(costs, f.Row(factor), first)
		return costs
	}
	for i := range costs {
		costs[i] = f.Weigh(factor-f.Variables, f.termAt(first+i))
	}
	return costs
}

func (f *field) eachCost(labels []int, visit func(cost, least float64)) {
	costs, cheapest, dearest := make([]float64, 1), f.termAt(f.cheapest), f.termAt(f.dearest)
	for v, label := range labels {
		cost := f.costs(costs, v, label)[0]
		if lowest := f.lowestEntry(v); lowest != label {
			f.costs(costs, v, lowest)
		}
		visit(cost, costs[0])
	}
	for e, ends := range f.Edges {
		weight, term := f.Weigh(e, 1), f.Term.Cost(labels[ends[0]], labels[ends[1]], f.Labels)
		visit(weighted(weight, term), min(weighted(weight, cheapest), weighted(weight, dearest)))
	}
}

// given returns the field in which labels that contradict the evidence are forbidden.
func (f Field) given(evidence []Observation) Field {
	seen := map[int][]int{}
	for _, o := range evidence {
		seen[o.Variable] = append(seen[o.Variable], o.Label)
	}
	given := f
	given.Rows, given.Unary = nil, func(costs []float64, v, first int) {
		f.Unary(costs, f.Row(v), first)
		for _, label := range seen[v] {
			for i := range costs {
				if first+i != label {
					costs[i] = math.Inf(1)
				}
			}
		}
	}
	return given
}
