package testmodel

import (
	"math"
	"math/rand/v2"

	"github.com/taut-mrf/taut/mrf"
)

// Field draws a model that stores no tables, on a grid of that shape or on a random graph. It may have
// any term, negative and zero weights, shared rows, forbidden labels and costs of extreme scale.
func Field(seed uint64, labels int, shape ...int) Sample {
	random := rand.New(rand.NewPCG(seed, 4))
	pick := func(choices ...float64) float64 { return choices[random.IntN(len(choices))] }
	whole, forbidden, unit := random.IntN(2) == 0, pick(0, 0, 0.2), pick(1, 1, 1, 1, 1e-9, 0.1, 1<<30, 1e60)
	draw := func(count int, low, high, scale, forbidden float64) []float64 {
		costs := make([]float64, count)
		for i := range costs {
			if costs[i] = low + (high-low)*random.Float64(); whole {
				costs[i] = math.Round(costs[i])
			}
			if costs[i] *= scale; random.Float64() < forbidden {
				costs[i] = math.Inf(1)
			}
		}
		return costs
	}
	f := mrf.Field{Variables: 1, Labels: labels}
	for _, length := range shape {
		f.Variables *= length
	}
	f.Edges, _ = mrf.Grid(shape, random.IntN(4) == 0)
	for e := 0; seed%5 == 0 && e < len(f.Edges); e++ {
		u := random.IntN(f.Variables)
		f.Edges[e] = [2]int32{int32(u), int32((u + 1 + random.IntN(f.Variables-1)) % f.Variables)}
	}
	if seed%11 < 3 {
		f.Edges = Forest(random, f.Variables)
	}
	for v := 0; seed%7 == 0 && v < f.Variables; v++ {
		f.Rows = append(f.Rows, random.Int32N(int32(f.Variables)))
	}
	offset := pick(0, 0, -30, 1e6)
	rows, weights := draw(f.Variables*labels, offset, offset+pick(5, 40), unit, forbidden), draw(len(f.Edges), pick(0, 0, 0, -2), 4, unit, 0)
	f.Unary = func(costs []float64, row, first int) { copy(costs, rows[row*labels+first:]) }
	f.Weight = func(edge int) float64 { return weights[edge] }
	f.Term = mrf.Term{Power: 1 + random.IntN(2), Cap: pick(0.5, 1, 1, 2, 4.5, 9, math.Inf(1))}
	if random.IntN(4) == 0 {
		f.Term.Table = draw(labels*labels, pick(0, -3, 100), 3, 1, pick(0, 0, 0.2))
	}
	return Sample{must(f.Model()), unit}
}

// Forest returns the edges of a few trees with hubs, whose variables are numbered at random.
func Forest(random *rand.Rand, variables int) (edges [][2]int32) {
	names := random.Perm(variables)
	for v := 1; v < variables; v++ {
		if parent := random.IntN(1 + random.IntN(v)); random.IntN(10) > 0 {
			edges = append(edges, [2]int32{int32(names[parent]), int32(names[v])})
		}
	}
	return edges
}

// Tabled returns the model with a table of its own for each factor.
func Tabled(model *mrf.Model) *mrf.Model {
	b := mrf.NewBuilder()
	for v := range model.Variables() {
		b.AddVariable(model.Labels(v))
	}
	for f := range model.Factors() {
		var scope []int
		for _, v := range model.Scope(f) {
			scope = append(scope, int(v))
		}
		b.Add(model.TableOf(f).Costs(), scope...)
	}
	return must(b.Build())
}
