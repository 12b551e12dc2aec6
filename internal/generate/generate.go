// Package generate draws the random grid models that solvers are compared on.
//
// Variables are numbered by rows, with four neighbours and no wrap-around. Costs
// have six decimals, so that files stay short.
package generate

import (
	"math"
	"math/rand/v2"

	"github.com/taut-mrf/taut/mrf"
)

// Grid holds the settings that all families share.
type Grid struct {
	Size   int // variables along a side
	Labels int
	Seed   uint64
	// Unary costs are uniform on ±Field, and the random pair costs on ±Coupling.
	Field, Coupling float64
}

// Dong draws a model of Dong et al. (2013, section 6.1): equal labels cost 0,
// adjacent ones a random amount each, and all others 16.
func Dong(g Grid) (*mrf.Model, error) {
	return g.build(func(table []float64, draw func() float64) {
		for i := range table {
			switch difference := i/g.Labels - i%g.Labels; difference {
			case 0:
				table[i] = 0
			case -1, 1:
				table[i] = draw()
			default:
				table[i] = 16
			}
		}
	})
}

// Potts draws a model of Pletscher and Wulff (2012): equal labels cost a random
// amount for each pair, and different ones 0. With two labels it is an Ising
// spin glass.
func Potts(g Grid) (*mrf.Model, error) {
	return g.build(func(table []float64, draw func() float64) {
		weight := draw()
		for label := range g.Labels {
			table[label*g.Labels+label] = weight
		}
	})
}

func (g Grid) build(fillPair func(table []float64, draw func() float64)) (*mrf.Model, error) {
	random := rand.New(rand.NewPCG(g.Seed, 0))
	uniform := func(radius float64) float64 { return math.Round((2*random.Float64()-1)*radius*1e6) / 1e6 }
	b := mrf.NewBuilder()
	unary, pair := make([]float64, g.Labels), make([]float64, g.Labels*g.Labels)
	for range g.Size * g.Size {
		v := b.AddVariable(g.Labels)
		if g.Field == 0 {
			continue
		}
		for label := range unary {
			unary[label] = uniform(g.Field)
		}
		b.Add(unary, v)
	}
	edges, _ := mrf.Grid([]int{g.Size, g.Size}, false)
	for _, ends := range edges {
		fillPair(pair, func() float64 { return uniform(g.Coupling) })
		b.Add(pair, int(ends[0]), int(ends[1]))
	}
	return b.Build()
}
