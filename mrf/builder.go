package mrf

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/pages"
)

// Limits on a model.
const (
	MaxLabels   = 1 << 24 // of one variable
	MaxEntries  = 1 << 28 // of one table
	MaxCount    = 1 << 28 // of variables, of factors and of tables
	MaxDecimals = 18
	// MaxExact bounds an exact model's factors: their largest costs, without
	// sign, add up to less. So no energy, nor a difference of two, overflows.
	// A model with a limit and no negative cost is exempt.
	MaxExact = 1<<62 - 1<<10
	// MinCost is the lowest float64 cost, which keeps sums from reaching −Inf.
	MinCost = -1e290
)

// Builder assembles a [Model]. It copies the slices that it is given. After a
// call with bad arguments the rest do nothing, and Build returns that error.
type Builder struct {
	model Model
	err   error
	seen  []int32 // by variable: the last factor that held it, plus 1
}

// NewBuilder starts a model with float64 costs.
func NewBuilder() *Builder { return &Builder{model: Model{limit: math.Inf(1), exactLimit: Forbidden}} }

// NewExactBuilder starts a model whose costs are integers in units of
// 10^−decimals. Its optimum is proved with no tolerance.
func NewExactBuilder(decimals int) *Builder {
	b := NewBuilder()
	b.model.exact, b.model.decimals = true, decimals
	if decimals < 0 || decimals > MaxDecimals {
		b.failf("%d decimals: a model may have 0 to %d", decimals, MaxDecimals)
	}
	return b
}

func (b *Builder) failf(format string, args ...any) {
	if b.err == nil {
		b.err = fmt.Errorf(format, args...)
	}
}

// Err returns the first error so far.
func (b *Builder) Err() error { return b.err }

// Grow makes room for more factors, each with a table of its own, whose scopes
// have the given length in all. It only saves time.
func (b *Builder) Grow(factors, scopes int) {
	m := &b.model
	m.scopeEnd, m.scopes = slices.Grow(m.scopeEnd, factors), slices.Grow(m.scopes, scopes)
	m.tables, m.shapes = slices.Grow(m.tables, factors), slices.Grow(m.shapes, scopes)
	m.tableOf = slices.Grow(m.tableOf, factors)
}

// AddVariable adds a variable with the given number of labels and returns its
// index. Indices count from 0.
func (b *Builder) AddVariable(labels int) int {
	v := len(b.model.labels)
	switch {
	case labels < 1 || labels > MaxLabels:
		b.failf("variable %d has %d labels, but needs 1 to %d", v, labels, MaxLabels)
	case v == MaxCount:
		b.failf("more than %d variables", MaxCount)
	default:
		b.model.labels = pages.Push(b.model.labels, int32(labels))
	}
	return v
}

// SetNames names variable v and, optionally, all its labels.
func (b *Builder) SetNames(v int, name string, labels ...string) {
	if !b.hasVariables(v) {
		return
	}
	if len(labels) != 0 && len(labels) != b.model.Labels(v) {
		b.failf("variable %d has %d labels, but %d label names", v, b.model.Labels(v), len(labels))
		return
	}
	if name == "" && len(labels) == 0 && v >= len(b.model.names) {
		return
	}
	names := b.model.names
	for len(names) <= v {
		names = pages.Push(names, naming{})
	}
	if names[v] = (naming{variable: name}); len(labels) > 0 {
		names[v].labels = slices.Clone(labels)
	}
	for len(names) > 0 && names[len(names)-1].variable == "" && names[len(names)-1].labels == nil {
		names = names[:len(names)-1]
	}
	b.model.names = names
}

func (b *Builder) hasVariables(scope ...int) bool {
	for _, v := range scope {
		if b.err == nil {
			b.err = b.model.checkVariable(v)
		}
	}
	return b.err == nil
}

// AddTable adds a table that factors can share. The shape gives the labels
// along each axis, and the last axis changes fastest in costs. +Inf forbids.
func (b *Builder) AddTable(costs []float64, shape ...int) TableID {
	if b.model.exact {
		b.failf("an exact model takes integer costs: use AddExactTable or AddExact")
	}
	return addTable(b, &b.model.reals, costs, MinCost, shape)
}

// AddExactTable is [Builder.AddTable] for exact models. [Forbidden] forbids.
func (b *Builder) AddExactTable(costs []int64, shape ...int) TableID {
	if !b.model.exact {
		b.failf("integer costs need a model started by NewExactBuilder")
	}
	return addTable(b, &b.model.exacts, costs, -MaxExact, shape)
}

func addTable[T cost](b *Builder, into *store[T], costs []T, floor T, shape []int) TableID {
	m := &b.model
	id, size := len(m.tables), 1
	for _, labels := range shape {
		if labels < 1 || labels > MaxEntries/size {
			b.failf("table %d has shape %v, but needs 1 to %d entries", id, slices.Clone(shape), MaxEntries)
			return TableID(id)
		}
		size *= labels
	}
	if size != len(costs) {
		b.failf("table %d has %d entries, but its shape %v needs %d", id, len(costs), slices.Clone(shape), size)
	}
	if id == MaxCount {
		b.failf("more than %d tables", MaxCount)
	}
	if b.err != nil {
		return TableID(id)
	}
	lowest, valid := lowestEntry(costs, floor)
	if !valid {
		b.failf("entry %d of table %d is %v, but a cost must be a number from %v up", lowest, id, costs[lowest], floor)
		return TableID(id)
	}
	for _, labels := range shape {
		m.shapes = pages.Push(m.shapes, int32(labels))
	}
	m.tables = pages.Push(m.tables, tableRecord{into.put(costs), len(m.shapes), int32(lowest)})
	return TableID(id)
}

// AddFactor adds a table's costs to the energy. The scope lists one variable
// for each axis, in any order, and none twice.
func (b *Builder) AddFactor(table TableID, scope ...int) {
	m := &b.model
	f := m.Factors()
	if table < 0 || int(table) >= len(m.tables) {
		b.failf("factor %d uses table %d, but there are %d tables", f, table, len(m.tables))
	}
	if f == MaxCount {
		b.failf("more than %d factors", MaxCount)
	}
	if !b.hasVariables(scope...) {
		return
	}
	shape := m.Table(table).Shape()
	if len(shape) != len(scope) {
		b.failf("factor %d has %d variables, but table %d has %d axes", f, len(scope), table, len(shape))
		return
	}
	b.seen = append(b.seen, make([]int32, len(m.labels)-len(b.seen))...)
	for axis, v := range scope {
		if m.labels[v] != shape[axis] {
			b.failf("variable %d has %d labels, but axis %d of table %d has %d", v, m.labels[v], axis, table, shape[axis])
		}
		if b.seen[v] == int32(f+1) {
			b.failf("factor %d lists variable %d twice", f, v)
		}
		b.seen[v] = int32(f + 1)
		m.scopes = pages.Push(m.scopes, int32(v))
	}
	m.scopeEnd = pages.Push(m.scopeEnd, len(m.scopes))
	m.tableOf = pages.Push(m.tableOf, table)
}

// Add adds a factor with a table of its own. With no scope and one cost, it
// adds a constant.
func (b *Builder) Add(costs []float64, scope ...int) {
	var shape [8]int
	b.AddFactor(b.AddTable(costs, b.appendShape(shape[:0], scope)...), scope...)
}

// AddExact is [Builder.Add] for exact models.
func (b *Builder) AddExact(costs []int64, scope ...int) {
	var shape [8]int
	b.AddFactor(b.AddExactTable(costs, b.appendShape(shape[:0], scope)...), scope...)
}

func (b *Builder) appendShape(shape, scope []int) []int {
	if b.hasVariables(scope...) {
		for _, v := range scope {
			shape = append(shape, b.model.Labels(v))
		}
	}
	return shape
}

// SetLimit forbids every labelling whose energy is total or more.
func (b *Builder) SetLimit(total float64) {
	if b.model.exact || math.IsNaN(total) {
		b.failf("SetLimit takes a number, for a model with float64 costs")
	}
	b.model.limit = total
}

// SetExactLimit is [Builder.SetLimit] for exact models.
func (b *Builder) SetExactLimit(total int64) {
	if !b.model.exact {
		b.failf("an integer limit needs a model started by NewExactBuilder")
	}
	b.model.exactLimit, b.model.limit = total, b.model.Real(total)
}

// Build returns the model. The builder cannot be used afterwards.
func (b *Builder) Build() (*Model, error) {
	if b.err == nil && b.model.exact {
		b.checkExactRange()
	}
	if b.err != nil {
		return nil, b.err
	}
	model := b.model
	*b = Builder{err: errors.New("the builder has already built its model")}
	return &model, nil
}

func (b *Builder) checkExactRange() {
	m := &b.model
	negative := func(id TableID) bool { return m.Table(id).ExactCosts()[m.Table(id).Lowest()] < 0 }
	if m.exactLimit != Forbidden && !slices.ContainsFunc(m.tableOf, negative) {
		return
	}
	largest := make([]int64, len(m.tables))
	for id := range largest {
		for _, c := range m.Table(TableID(id)).ExactCosts() {
			if c != Forbidden {
				largest[id] = max(largest[id], c, -c)
			}
		}
	}
	room := int64(MaxExact)
	for _, id := range m.tableOf {
		if room -= largest[id]; room < 0 {
			b.failf("the factors' largest costs add up to more than 2^%.0f, too much for exact sums", math.Log2(MaxExact))
			return
		}
	}
}
