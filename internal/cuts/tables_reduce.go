package cuts

import (
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/kernel"
	"github.com/taut-mrf/taut/internal/numeric"
	"github.com/taut-mrf/taut/internal/problem"
	"github.com/taut-mrf/taut/internal/proximal"
)

func (t *tables) reduce(chosen []proximal.Literal, costs []float64, slack float64) problem.Part {
	p := t.problem
	var (
		variables, factors []int32
		base               numeric.Sum
	)
	for _, l := range chosen {
		base.Add(costs[l|1])
		if f := t.factorOf[l>>1]; len(factors) == 0 || f != factors[len(factors)-1] {
			if factors = append(factors, f); f < p.Variables() {
				variables = append(variables, f)
			}
		}
	}
	// By variable and label: the least that it adds to the island's floor.
	dearness := make([][]float64, len(variables))
	for i, v := range variables {
		dearness[i] = make([]float64, p.Labels[v])
	}
	for _, f := range factors {
		for _, v := range p.Scope(f) {
			i, _ := slices.BinarySearch(variables, v)
			t.addDearness(dearness[i], f, v)
		}
	}
	kept := make([][]int32, len(variables))
	for i, costs := range dearness {
		cheapest := slices.Min(costs)
		for label, cost := range costs {
			if cost <= max(slack, cheapest) {
				kept[i] = append(kept[i], int32(label))
			}
		}
	}
	part := p.Part(variables, kept, factors, func(dst []float64, f int32) {
		for entry, column := range t.columns[f] {
			if dst[entry] = math.Inf(1); column != absent {
				dst[entry] = numeric.AddDown(costs[2*column], -costs[2*column+1])
			}
		}
	})
	part.Constant.Add(base.Lower())
	t.work += 3000*int64(len(factors)) + 300*int64(len(chosen))
	return part
}

// addDearness adds, for each label of v, the least that the factor's columns are then above
// their cheaper prices: that of the one selected, and of all that would rather be.
func (t *tables) addDearness(sums []float64, f, v int32) {
	least, passedOver := make([]float64, len(sums)), 0.0
	kernel.Fill(least, math.Inf(1))
	stride := t.problem.Stride(f, v)
	period := len(sums)
	if stride == 1 {
		period = t.problem.Width(v)
	}
	for entry, column := range t.columns[f] {
		if column != absent {
			dearness, label := t.dearness(proximal.Literal(2*column)), entry/stride%period
			least[label], passedOver = min(least[label], dearness), numeric.AddDown(passedOver, max(0, t.dearness(proximal.Literal(2*column+1))))
		}
	}
	for label := range sums {
		sums[label] = numeric.AddDown(sums[label], max(0, numeric.AddDown(least[label], passedOver)))
	}
}

func (t *tables) Nearby(labels []int32, mass float32) problem.Part {
	p := t.problem
	variables, kept := make([]int32, p.Variables()), make([][]int32, p.Variables())
	for v := range p.Variables() {
		variables[v] = v
		for label, column := range t.columns[v] {
			if int32(label) == labels[v] || column != absent && t.mass(column) > mass {
				kept[v] = append(kept[v], int32(label))
			}
		}
	}
	var factors []int32
	for f, table := range p.Tables {
		if scope := p.Scope(int32(f)); slices.ContainsFunc(scope, func(v int32) bool { return len(kept[v]) > 1 }) && !t.isZero(table, scope) {
			factors = append(factors, int32(f))
		}
	}
	part := p.Part(variables, kept, factors, func(dst []float64, f int32) { copy(dst, p.Tables[f]) })
	t.work += 3000*int64(len(factors)) + 4*int64(p.Entries())
	return part
}

func (t *tables) isZero(table []float64, scope []int32) bool {
	last := scope[len(scope)-1]
	for row := range slices.Chunk(table, t.problem.Width(last)) {
		if slices.Max(row[:t.problem.Labels[last]]) > 0 {
			return false
		}
	}
	return true
}
