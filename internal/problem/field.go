package problem

import "math"

// fieldTables gives the tables of a field's edges as the term times a weight. Edges with the same
// weight share one.
type fieldTables struct {
	term     []float64
	byWeight map[float64]*[]float64
}

func (t *fieldTables) source(scale *Scale, f int) source {
	field, _ := scale.model.Field()
	if t.term == nil {
		t.term = make([]float64, field.Labels*field.Labels)
		for i := range t.term {
			t.term[i] = field.Term.Cost(i/field.Labels, i%field.Labels, field.Labels)
		}
	}
	from, table := source{scope: scale.model.Scope(f), entries: t.term, width: field.Labels}, scale.model.TableOf(f)
	from.weight, from.weighted = field.Weigh(f-field.Variables, 1), true
	if least := table.Cost(table.Lowest()); !math.IsInf(least, 1) {
		from.shift = least
	}
	return from
}

func (t *fieldTables) reuse(weight float64) *[]float64 {
	if t.byWeight[weight] == nil {
		t.byWeight[weight] = new([]float64)
	}
	return t.byWeight[weight]
}
