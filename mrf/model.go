// Package mrf describes discrete Markov random fields as sums of cost tables.
//
// A labelling gives each variable one of its labels, counted from 0. Its energy
// is the sum, over the factors, of the table entry that it selects. Lower is
// better, and +Inf forbids. Make a [Model] with a [Builder], or from a [Field].
//
// Costs are float64, or, in an exact model, int64 multiples of a power of ten.
package mrf

import (
	"fmt"
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/numeric"
)

// Forbidden stands for +Inf among exact costs.
const Forbidden = math.MaxInt64

// Model is an energy function. It never changes, so goroutines may share it.
// Slices that its methods return belong to it and must not be written to.
type Model struct {
	field *field // if set, it stands for the variables, factors and tables

	labels []int32  // label count, by variable
	names  []naming // by variable, up to the last that has any

	scopeEnd []int   // by factor; its scope ends here in scopes
	scopes   []int32 // all scopes, end to end
	tableOf  []TableID

	tables []tableRecord
	shapes []int32 // all tables' shapes, end to end
	reals  store[float64]
	exacts store[int64]

	exact      bool
	decimals   int
	limit      float64 // +Inf if there is none
	exactLimit int64   // Forbidden if there is none
}

type naming struct {
	variable string
	labels   []string
}

// Variables returns the number of variables.
func (m *Model) Variables() int {
	if m.field != nil {
		return m.field.Variables
	}
	return len(m.labels)
}

// Labels returns the number of labels of variable v.
func (m *Model) Labels(v int) int {
	if m.field != nil {
		return m.field.Labels
	}
	return int(m.labels[v])
}

// HasNames reports whether any variable or label has a name.
func (m *Model) HasNames() bool { return len(m.names) > 0 }

// Name returns the name of variable v, or "" if it has none.
func (m *Model) Name(v int) string { return m.naming(v).variable }

// LabelNames returns the names of the labels of v, or nil if they have none.
func (m *Model) LabelNames(v int) []string { return m.naming(v).labels }

func (m *Model) naming(v int) naming {
	if v < 0 || v >= len(m.names) {
		return naming{}
	}
	return m.names[v]
}

// Factors returns the number of factors. A constant is a factor of no variables.
func (m *Model) Factors() int {
	if m.field != nil {
		return m.Tables()
	}
	return len(m.tableOf)
}

// Scope returns the variables of factor f, in the order of its table's axes.
func (m *Model) Scope(f int) []int32 {
	if m.field != nil {
		return m.field.scope(f)
	}
	start := 0
	if f > 0 {
		start = m.scopeEnd[f-1]
	}
	return slices.Clip(m.scopes[start:m.scopeEnd[f]])
}

// TableOf returns the table of factor f, which other factors may share.
func (m *Model) TableOf(f int) Table {
	if m.field != nil {
		return m.Table(TableID(f))
	}
	return m.Table(m.tableOf[f])
}

// Tables returns the number of tables. Their IDs count from 0.
func (m *Model) Tables() int {
	if m.field != nil {
		return m.field.Variables + len(m.field.Edges)
	}
	return len(m.tables)
}

// Table returns the table with the given ID.
func (m *Model) Table(id TableID) Table { return Table{m, id} }

// Exact reports whether costs are integers, in units of 10^−decimals.
func (m *Model) Exact() (decimals int, exact bool) { return m.decimals, m.exact }

// Limit returns the energy from which a labelling counts as forbidden, or +Inf.
func (m *Model) Limit() float64 { return m.limit }

// ExactLimit is [Model.Limit] in the units of an exact model's costs, or [Forbidden].
func (m *Model) ExactLimit() int64 { return m.exactLimit }

// Check returns an error unless labels gives each variable one of its labels.
func (m *Model) Check(labels []int) error {
	if len(labels) != m.Variables() {
		return fmt.Errorf("the labelling has %d labels, but the model has %d variables", len(labels), m.Variables())
	}
	for v, label := range labels {
		if err := m.CheckObservation(Observation{v, label}); err != nil {
			return err
		}
	}
	return nil
}

func (m *Model) checkVariable(v int) error {
	if v < 0 || v >= m.Variables() {
		return fmt.Errorf("there is no variable %d: the model has %d, counted from 0", v, m.Variables())
	}
	return nil
}

// CheckObservation returns an error unless the variable exists and has the label.
func (m *Model) CheckObservation(seen Observation) error {
	if err := m.checkVariable(seen.Variable); err != nil {
		return err
	}
	if labels := m.Labels(seen.Variable); seen.Label < 0 || seen.Label >= labels {
		return fmt.Errorf("variable %d has no label %d: its labels are 0 to %d", seen.Variable, seen.Label, labels-1)
	}
	return nil
}

// Entry returns the index, in the table of factor f, that labels selects.
func (m *Model) Entry(f int, labels []int) int {
	index := 0
	for _, v := range m.Scope(f) {
		index = index*m.Labels(int(v)) + labels[v]
	}
	return index
}

// Energy returns the energy of a labelling that passes [Model.Check], or +Inf
// if it is forbidden or too large for a float64. The sum is compensated, so
// small costs survive large ones.
func (m *Model) Energy(labels []int) float64 {
	if m.exact {
		return m.Real(m.ExactEnergy(labels))
	}
	var sum numeric.Sum
	m.EachCost(labels, func(cost, _ float64) { sum.Add(cost) })
	if sum.Value() >= m.limit {
		return math.Inf(1)
	}
	return sum.Value()
}

// EachCost calls visit with the cost that each factor has for a labelling, and the least that it may have.
func (m *Model) EachCost(labels []int, visit func(cost, least float64)) {
	if m.field != nil {
		m.field.eachCost(labels, visit)
		return
	}
	for f := range m.tableOf {
		if table := m.TableOf(f); m.exact {
			visit(table.Cost(m.Entry(f, labels)), table.Cost(table.Lowest()))
		} else {
			record := &m.tables[table.id]
			costs := m.reals.get(record.entries)
			visit(costs[m.Entry(f, labels)], costs[record.lowest])
		}
	}
}

// ExactEnergy is [Model.Energy] in the units of an exact model's costs, or
// [Forbidden]. It panics on other models.
func (m *Model) ExactEnergy(labels []int) int64 {
	var sum int64
	for f := range m.tableOf {
		cost := m.TableOf(f).ExactCosts()[m.Entry(f, labels)]
		if sum = AddExact(sum, cost); sum == Forbidden {
			return Forbidden
		}
	}
	if sum >= m.exactLimit {
		return Forbidden
	}
	return sum
}

// AddExact adds exact costs. The sum is [Forbidden] if either is, or if it would
// be that large, which in a model means that it is past the limit.
func AddExact(a, b int64) int64 {
	if a == Forbidden || b == Forbidden || b > 0 && a > Forbidden-b {
		return Forbidden
	}
	return a + b
}

// Real converts an exact cost to the number that it stands for.
func (m *Model) Real(cost int64) float64 {
	if cost == Forbidden {
		return math.Inf(1)
	}
	return float64(cost) / math.Pow10(m.decimals)
}

// Observation says that a variable is known to have a label.
type Observation struct{ Variable, Label int }

// Given returns the model in which labellings that contradict the evidence are
// forbidden, and all others keep their energy. It shares m's tables.
func (m *Model) Given(evidence []Observation) (*Model, error) {
	for _, seen := range evidence {
		if err := m.CheckObservation(seen); err != nil {
			return nil, err
		}
	}
	if m.field != nil {
		return m.field.given(evidence).Model()
	}
	b := Builder{model: *m}
	b.model.scopeEnd, b.model.scopes = slices.Clip(m.scopeEnd), slices.Clip(m.scopes)
	b.model.tableOf, b.model.tables = slices.Clip(m.tableOf), slices.Clip(m.tables)
	b.model.shapes = slices.Clip(m.shapes)
	b.model.reals, b.model.exacts = m.reals.fork(), m.exacts.fork()
	for _, seen := range evidence {
		if m.exact {
			b.AddExact(allowOnly[int64](seen.Label, m.Labels(seen.Variable), Forbidden), seen.Variable)
		} else {
			b.Add(allowOnly(seen.Label, m.Labels(seen.Variable), math.Inf(1)), seen.Variable)
		}
	}
	return b.Build()
}

func allowOnly[T cost](label, labels int, forbidden T) []T {
	costs := slices.Repeat([]T{forbidden}, labels)
	costs[label] = 0
	return costs
}

// WithoutLimit returns the model with no limit on the total. It shares m's tables.
func (m *Model) WithoutLimit() (*Model, error) {
	b := Builder{model: *m}
	b.model.limit, b.model.exactLimit = math.Inf(1), Forbidden
	return b.Build()
}
