// Package testmodel draws small, awkward models and solves them by brute force,
// for the tests of other packages.
package testmodel

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/taut-mrf/taut/internal/numeric"
	"github.com/taut-mrf/taut/mrf"
)

// Sample is a random model.
type Sample struct {
	*mrf.Model
	// Unit is the size of the cost differences that matter. It is 0 if costs are
	// integers, when every difference does.
	Unit float64
}

// maxLabellings keeps brute force quick.
const maxLabellings = 3000

// Draw returns the sample for a seed. Samples have any arity, repeated scopes,
// shared tables, constants, forbidden entries, ties, variables with one label or
// no factor, several components, and costs of extreme scale or exact ones.
// Every third is frustrated: it has only pairs, and many cycles.
func Draw(seed uint64) Sample {
	random := rand.New(rand.NewPCG(seed, 1))
	pick := func(choices ...float64) float64 { return choices[random.IntN(len(choices))] }
	exact, tied := random.IntN(4) == 0, random.IntN(2) == 0
	forbidden, never := pick(0, 0, 0.05, 0.3), pick(0, 0, 0, 0.05)
	unit := pick(1, 1, 1, 1e-9, 1e9, 0.1, 1e-200, 1e120)
	neverCost, offset := pick(1e9, 1e9, 1e30), pick(0, 0, 0, 1e9, -1e6)

	b := mrf.NewBuilder()
	exactUnit := int64(pick(1, 1, 6, 1<<53))
	if exact {
		b = mrf.NewExactBuilder(random.IntN(3))
		if random.IntN(3) == 0 {
			b.SetExactLimit(exactUnit * int64(random.IntN(16)-10))
		}
	} else if random.IntN(6) == 0 {
		b.SetLimit(unit * float64(random.IntN(16)-10))
	}
	addTable := func(shape []int) mrf.TableID {
		size := 1
		for _, labels := range shape {
			size *= labels
		}
		reals, integers, shift := make([]float64, size), make([]int64, size), offset*pick(0, 0, 1)
		for i := range size {
			level := random.IntN(5) - 2
			reals[i], integers[i] = float64(level), int64(level)*exactUnit
			if !tied {
				reals[i], integers[i] = 4*random.Float64()-2, integers[i]+random.Int64N(3)
			}
			if len(shape) > 1 && random.Float64() < never {
				reals[i] = neverCost
			}
			reals[i] = (reals[i] + shift) * unit
			if random.Float64() < forbidden*float64(len(shape))/2 {
				reals[i], integers[i] = math.Inf(1), mrf.Forbidden
			}
		}
		if exact {
			return b.AddExactTable(integers, shape...)
		}
		return b.AddTable(reals, shape...)
	}
	if seed%3 == 2 {
		addCycles(b, random, addTable)
	} else {
		addFactors(b, random, addVariables(b, random), addTable)
	}
	if exact {
		unit = 0
	}
	return Sample{must(b.Build()), unit}
}

func addVariables(b *mrf.Builder, random *rand.Rand) (labels []int) {
	most := []int{2, 2, 3, 4, 6, 14}[random.IntN(6)]
	for count, labellings := random.IntN(13), 1; len(labels) < count; {
		n := max(1+random.IntN(most), 1+random.IntN(most))
		if labellings*n > maxLabellings {
			n = 1
		}
		labellings, labels = labellings*n, append(labels, n)
		b.AddVariable(n)
	}
	return labels
}

func addFactors(b *mrf.Builder, random *rand.Rand, labels []int, addTable func(shape []int) mrf.TableID) {
	var (
		lastShape []int
		last      = mrf.TableID(-1)
	)
	largest := []int{2, 2, 3, 5, 9}[random.IntN(5)]
	for range random.IntN(4*len(labels) + 2) {
		arity := 2
		if random.IntN(2) == 0 {
			arity = random.IntN(largest + 1)
		}
		scope := random.Perm(len(labels))[:min(arity, len(labels))]
		shape := make([]int, len(scope))
		for i, v := range scope {
			shape[i] = labels[v]
		}
		if last < 0 || !slices.Equal(shape, lastShape) || random.IntN(2) == 0 {
			last, lastShape = addTable(shape), shape
		}
		b.AddFactor(last, scope...)
	}
}

func addCycles(b *mrf.Builder, random *rand.Rand, addTable func(shape []int) mrf.TableID) {
	labels := 2 + random.IntN(3)
	n, density := int(math.Log(maxLabellings)/math.Log(float64(labels))), 0.3+random.Float64()
	for v := range n {
		b.AddVariable(labels)
		for u := range v {
			if random.Float64() < density {
				b.AddFactor(addTable([]int{labels, labels}), u, v)
			}
		}
	}
}

// Labellings yields every labelling of variables with the given label counts, in
// one slice that it goes on to change.
func Labellings[T int | int32](counts []T) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		labels := make([]T, len(counts))
		for yield(labels) {
			v := 0
			for ; v < len(labels) && labels[v] == counts[v]-1; v++ {
				labels[v] = 0
			}
			if v == len(labels) {
				return
			}
			labels[v]++
		}
	}
}

// Counts returns the label count of each variable.
func Counts(model *mrf.Model) []int {
	counts := make([]int, model.Variables())
	for v := range counts {
		counts[v] = model.Labels(v)
	}
	return counts
}

// Optimum returns a best labelling, or nil if all are forbidden.
func Optimum(model *mrf.Model) []int {
	var best []int
	least := math.Inf(1)
	for labels := range Labellings(Counts(model)) {
		energy := model.Energy(labels)
		if energy < least || best != nil && energy == least && Difference(model, labels, best) < 0 {
			best, least = slices.Clone(labels), energy
		}
	}
	return best
}

// Difference returns the energy of a less that of b, both allowed, without the
// rounding error of large costs that they share.
func Difference(model *mrf.Model, a, b []int) float64 {
	if _, exact := model.Exact(); exact {
		return model.Real(model.ExactEnergy(a) - model.ExactEnergy(b))
	}
	var sum numeric.Sum
	for f := range model.Factors() {
		if x, y := model.TableOf(f).Cost(model.Entry(f, a)), model.TableOf(f).Cost(model.Entry(f, b)); x != y {
			sum.Add(x)
			sum.Add(-y)
		}
	}
	return sum.Value()
}
