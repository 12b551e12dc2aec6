package testmodel

import (
	"math/rand/v2"
	"slices"

	"github.com/taut-mrf/taut/mrf"
)

// Middling returns a model with whole costs that is too large for brute force, and needs search.
// It has up to three components. They may be dense or sparse, and have larger factors, forbidden
// entries and variables that are functions of others.
func Middling(seed uint64) *mrf.Model {
	random, b := rand.New(rand.NewPCG(seed, 2)), mrf.NewExactBuilder(0)
	var labels []int
	for range 1 + random.IntN(3) {
		most, arity, forbidden := 2+random.IntN(4), 2+random.IntN(3)/2, 0.06*float64(random.IntN(3))
		first, count, levels := len(labels), 12+random.IntN(40/most), []int64{2, 10, 1000}[random.IntN(3)]
		for range count {
			labels = append(labels, max(2, most-random.IntN(2)))
			b.AddVariable(labels[len(labels)-1])
		}
		for range count * (1 + random.IntN(10/arity)) {
			scope, size := random.Perm(count)[:min(arity, 1+random.IntN(8))], 1
			for i := range scope {
				scope[i] += first
				size *= labels[scope[i]]
			}
			costs := make([]int64, size)
			for i := range costs {
				if costs[i] = random.Int64N(levels); random.Float64() < forbidden*float64(most)/8 {
					costs[i] = mrf.Forbidden
				}
			}
			if len(scope) == 2 && forbidden > 0 && random.IntN(30) == 0 {
				for row := range slices.Chunk(costs, labels[scope[1]]) {
					copy(row, slices.Repeat([]int64{mrf.Forbidden}, len(row)))
					row[random.IntN(len(row))] = 0
				}
			}
			b.AddExact(costs, scope...)
		}
	}
	return must(b.Build())
}
