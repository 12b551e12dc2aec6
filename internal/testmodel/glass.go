package testmodel

import (
	"math"
	"math/rand/v2"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/mrf"
)

// Glass draws a frustrated Potts model on a graph. Its couplings are ±1 or Gaussian, and
// its fields are weak, strong or absent.
func Glass(random *rand.Rand, variables, labels int, edges []graph.Edge) Sample {
	pick := func(choices ...float64) float64 { return choices[random.IntN(len(choices))] }
	unit, field, whole := pick(1, 1, 1e-9, 1e100), pick(0, 0, 0.1, 1), random.IntN(2) == 0
	draw := func(size float64) float64 {
		if whole {
			return math.Round(size) * pick(-1, 1) * unit
		}
		return size * random.NormFloat64() * unit
	}
	b, table := mrf.NewBuilder(), make([]float64, labels*labels)
	for range variables {
		for label := range labels {
			table[label] = draw(field)
		}
		b.Add(table[:labels], b.AddVariable(labels))
	}
	for _, e := range edges {
		clear(table)
		for label, coupling := 0, draw(1); label < labels; label++ {
			table[label*labels+label] = coupling
		}
		b.Add(table, int(e[0]), int(e[1]))
	}
	return Sample{must(b.Build()), unit}
}
