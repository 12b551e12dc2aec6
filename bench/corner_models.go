package main

import (
	"math"
	"math/rand/v2"

	"github.com/taut-mrf/taut/internal/numeric"
	"github.com/taut-mrf/taut/mrf"
)

// corner is an awkward kind of model. It has about size times as many entries as its smallest.
type corner struct {
	name string
	add  func(m *cornerModel, size int)
}

type cornerModel struct {
	*mrf.Builder
	random *rand.Rand
	labels int
	levels float64 // of the costs
}

func (m *cornerModel) variables(count, labels int) {
	m.labels = labels
	for range count {
		m.factor(m.AddVariable(labels))
	}
}

func (m *cornerModel) factor(scope ...int) {
	costs := make([]float64, int(math.Pow(float64(m.labels), float64(len(scope)))))
	for i := range costs {
		costs[i] = math.Floor(m.levels*m.random.Float64()) / 1000
	}
	m.Add(costs, scope...)
}

func (m *cornerModel) cliques(count, size, labels int) {
	m.variables(count*size, labels)
	for v := range count * size {
		for u := v / size * size; u < v; u++ {
			m.factor(u, v)
		}
	}
}

func (m *cornerModel) grid(side, labels int) {
	m.variables(side*side, labels)
	edges, _ := mrf.Grid([]int{side, side}, false)
	for _, ends := range edges {
		m.factor(int(ends[0]), int(ends[1]))
	}
}

func corners() []corner {
	root := func(x int) int { return int(math.Sqrt(float64(x))) }
	tree := func(parent func(v int) int) func(m *cornerModel, size int) {
		return func(m *cornerModel, size int) {
			m.variables(100_000*size, 3)
			for v := 1; v < 100_000*size; v++ {
				m.factor(parent(v), v)
			}
		}
	}
	return []corner{
		{"A chain of a million", tree(func(v int) int { return v - 1 })},
		{"A star of a million", tree(func(int) int { return 0 })},
		{"A random tree of a million", tree(func(v int) int { return int(numeric.Scramble(uint64(v)) >> 32 % uint64(v)) })},
		{"A wheel of 200,000", func(m *cornerModel, size int) {
			rim := 20_000 * size
			m.variables(1+rim, 3)
			for v := range rim {
				m.factor(rim, v)
				m.factor(v, (v+1)%rim)
			}
		}},
		{"A complete graph of 1,000", func(m *cornerModel, size int) { m.cliques(1, root(100_000*size), 2) }},
		{"A 3×3 grid with 1,000 labels", func(m *cornerModel, size int) { m.grid(3, root(100_000*size)) }},
		{"20 factors of arity 18", func(m *cornerModel, size int) {
			m.variables(30*size, 2)
			for f := range 2 * size {
				scope := make([]int, 18)
				for i := range scope {
					scope[i] = (15*f + i) % (30 * size)
				}
				m.factor(scope...)
			}
		}},
		{"10,000 cliques of 8", func(m *cornerModel, size int) { m.cliques(1000*size, 8, 3) }},
		{"300,000 binary triangles", func(m *cornerModel, size int) { m.cliques(30_000*size, 3, 2) }},
		{"All ties on 500×500", func(m *cornerModel, size int) {
			m.levels = 1
			m.grid(root(25_000*size), 4)
		}},
	}
}

func (c corner) build(size int) (*mrf.Model, error) {
	m := &cornerModel{Builder: mrf.NewBuilder(), random: rand.New(rand.NewPCG(1000, 0)), levels: 1000}
	c.add(m, size)
	return m.Build()
}
