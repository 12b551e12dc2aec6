package mrf

import (
	"math"
	"slices"
)

// TableID names a table within its model.
type TableID int32

// Table gives a cost to each combination of labels. Entries are numbered with
// the last axis changing fastest. The type is a handle that hides the storage.
type Table struct {
	model *Model
	id    TableID
}

type tableRecord struct {
	entries  span
	shapeEnd int // the shape ends here in Model.shapes
	lowest   int32
}

// ID returns the table's ID. Factors that share a table see the same one.
func (t Table) ID() TableID { return t.id }

// Shape returns the number of labels along each axis.
func (t Table) Shape() []int32 {
	if f := t.model.field; f != nil {
		return f.shape[:1+min(1, int(t.id)/f.Variables)]
	}
	start := 0
	if t.id > 0 {
		start = t.model.tables[t.id-1].shapeEnd
	}
	return slices.Clip(t.model.shapes[start:t.model.tables[t.id].shapeEnd])
}

// Size returns the number of entries.
func (t Table) Size() int {
	if f := t.model.field; f != nil {
		if int(t.id) < f.Variables {
			return f.Labels
		}
		return f.Labels * f.Labels
	}
	return int(t.model.tables[t.id].entries.size)
}

// Lowest returns the index of an entry of least cost.
func (t Table) Lowest() int {
	if f := t.model.field; f != nil {
		return f.lowestEntry(int(t.id))
	}
	return int(t.model.tables[t.id].lowest)
}

// Cost returns one entry, of either kind of model.
func (t Table) Cost(index int) float64 {
	switch f := t.model.field; {
	case f != nil && int(t.id) >= f.Variables:
		return f.Weigh(int(t.id)-f.Variables, f.termAt(index))
	case f != nil:
		return f.costs(make([]float64, 1), int(t.id), index)[0]
	case t.model.exact:
		return t.model.Real(t.ExactCosts()[index])
	}
	return t.Costs()[index]
}

// Costs returns the entries. It panics if the model is exact. A field's are worked out on each call.
func (t Table) Costs() []float64 {
	if f := t.model.field; f != nil {
		return f.costs(make([]float64, t.Size()), int(t.id), 0)
	}
	return t.model.reals.get(t.model.tables[t.id].entries)
}

// ExactCosts returns the entries. It panics unless the model is exact.
func (t Table) ExactCosts() []int64 { return t.model.exacts.get(t.model.tables[t.id].entries) }

type cost interface{ float64 | int64 }

// store packs tables into blocks that never move, so that a growing model is
// never copied and holds no pointer per table.
type store[T cost] struct{ blocks [][]T }

type span struct{ block, start, size int32 }

func (s *store[T]) get(at span) []T {
	return slices.Clip(s.blocks[at.block][at.start : at.start+at.size])
}

func (s *store[T]) put(entries []T) span {
	last := len(s.blocks) - 1
	if last < 0 || cap(s.blocks[last])-len(s.blocks[last]) < len(entries) {
		last++
		s.blocks = append(s.blocks, make([]T, 0, max(len(entries), 256<<min(2*last, 10))))
	}
	start := len(s.blocks[last])
	s.blocks[last] = append(s.blocks[last], entries...)
	return span{int32(last), int32(start), int32(len(entries))}
}

// fork returns a store with the same entries, which can grow on its own.
func (s *store[T]) fork() store[T] {
	blocks := slices.Clone(s.blocks)
	for i := range blocks {
		blocks[i] = slices.Clip(blocks[i])
	}
	return store[T]{blocks}
}

// lowestEntry returns the index of the least cost, or of the first one that is
// NaN or below floor, and then false.
func lowestEntry[T cost](costs []T, floor T) (index int, valid bool) {
	least := costs[0]
	for i, c := range costs {
		if c >= least {
			continue
		}
		if least, index = c, i; math.IsNaN(float64(c)) {
			break
		}
	}
	return index, least >= floor
}
