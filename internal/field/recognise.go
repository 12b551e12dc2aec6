package field

import (
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/numeric"
	"github.com/taut-mrf/taut/internal/problem"
	"github.com/taut-mrf/taut/mrf"
)

// A table is compared with this many of the latest shapes.
const recentShapes = 8

// recogniser finds the tables of a model that are multiples of each other.
type recogniser struct {
	*Model
	scale   *problem.Scale
	scratch []float64
	padded  []float64
}

type multiple struct {
	shape  int
	weight float64
	known  bool
}

// Recognise returns a model of tables as a field, or nil if it has a factor of more than two variables,
// or more than that many distinct tables. Every variable gets the most labels that any has, and those
// that it lacks are forbidden.
func Recognise(scale *problem.Scale, mostTables int) *Model {
	model := scale.Model()
	r := recogniser{Model: &Model{rows: model.Variables(), whole: scale.IsWhole()}, scale: scale}
	if r.Variables, r.Labels = model.Variables(), MostLabels(model); r.Labels > mrf.MaxFieldLabels {
		return nil
	}
	var (
		multiples []multiple
		byTable   = map[mrf.TableID]multiple{}
		unaries   [][2]int32 // variable and factor
	)
	for f := range model.Factors() {
		switch scope, table := model.Scope(f), model.TableOf(f); len(scope) {
		case 0:
		case 1:
			unaries = append(unaries, [2]int32{scope[0], int32(f)})
		case 2:
			found := byTable[table.ID()]
			if !found.known {
				if found = r.classify(table); model.Tables() < model.Factors() {
					byTable[table.ID()] = found
				}
			}
			if r.Edges, multiples = append(r.Edges, [2]int32(scope)), append(multiples, found); len(r.shapes) > mostTables {
				return nil
			}
		default:
			return nil
		}
	}
	r.shapeOf = func(edge int) (int, float64) { return multiples[edge].shape, multiples[edge].weight }
	slices.SortStableFunc(unaries, func(a, b [2]int32) int { return int(a[0] - b[0]) })
	r.Unary = func(costs []float64, v, _ int) {
		for label := range costs {
			if costs[label] = 0; label >= model.Labels(v) {
				costs[label] = math.Inf(1)
			}
		}
		var scratch []float64
		at, _ := slices.BinarySearchFunc(unaries, int32(v), func(a [2]int32, v int32) int { return int(a[0] - v) })
		for ; at < len(unaries) && int(unaries[at][0]) == v; at++ {
			entries, shift := scale.Excesses(model.TableOf(int(unaries[at][1])), &scratch)
			for label, cost := range entries {
				costs[label] = numeric.AddDown(costs[label], cost-shift)
			}
		}
	}
	var floor numeric.Sum
	for v, row := 0, make([]float64, r.Labels); v < r.Variables; v++ {
		r.Unary(row, v, 0)
		floor.Add(slices.Min(row))
	}
	r.floor = floor.Lower()
	return r.Model
}

// MostLabels returns the largest label count of a model, or 1.
func MostLabels(model *mrf.Model) int {
	if f, _ := model.Field(); f != nil {
		return f.Labels
	}
	most := 1
	for v := range model.Variables() {
		most = max(most, model.Labels(v))
	}
	return most
}

func (r *recogniser) classify(table mrf.Table) multiple {
	entries, shift := r.scale.Excesses(table, &r.scratch)
	r.padded = append(r.padded[:0], make([]float64, r.Labels*r.Labels)...)
	for a, columns := 0, int(table.Shape()[1]); len(entries) > 0; a, entries = a+1, entries[columns:] {
		for b, cost := range entries[:columns] {
			if cost -= shift; !math.IsInf(cost, 1) {
				cost = min(cost, problem.Huge)
			}
			r.padded[a*r.Labels+b] = cost
		}
	}
	for i := len(r.shapes) - 1; i >= max(0, len(r.shapes)-recentShapes); i-- {
		if weight, is := ratio(r.padded, r.shapes[i].table); is {
			return multiple{i, weight, true}
		}
	}
	r.shapes = append(r.shapes, shapeOf(slices.Clone(r.padded), r.Labels))
	return multiple{len(r.shapes) - 1, 1, true}
}

// ratio returns the weight that makes the second table all but the first, and not above it.
func ratio(table, shape []float64) (weight float64, is bool) {
	low, high := math.Inf(1), 0.0
	for i, cost := range table {
		switch {
		case math.IsInf(cost, 1) != math.IsInf(shape[i], 1), shape[i] == 0 && cost > 0:
			return 0, false
		case shape[i] > 0 && !math.IsInf(cost, 1):
			if low, high = min(low, cost/shape[i]), max(high, cost/shape[i]); !(high-low <= misfit*low) {
				return 0, false
			}
		}
	}
	return min(low, high), true
}
