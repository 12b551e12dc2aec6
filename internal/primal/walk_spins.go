package primal

import (
	"math/rand/v2"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/problem"
)

// spinGraph is a problem of binary pairs, laid out for flips.
type spinGraph struct {
	start     []int // by variable, into the next two
	heads     []int32
	couplings []float64
	fields    []float64
}

func newSpinGraph(s *problem.Spins) *spinGraph {
	g, edges := &spinGraph{start: []int{0}, fields: s.Fields}, graph.New(int32(len(s.Fields)), s.Edges)
	for v := range edges.Vertices() {
		for _, arc := range edges.Around(v) {
			g.heads, g.couplings = append(g.heads, arc.Head), append(g.couplings, s.Couplings[arc.Half.Edge()])
		}
		g.start = append(g.start, len(g.heads))
	}
	return g
}

type spinWalker struct {
	*spinGraph
	labels []int32
	pulls  []float64 // by variable: the cost of label 1 less that of label 0
}

func spin(label int32) float64 { return float64(1 - 2*label) }

func (g *spinGraph) walk(labels []int32) walker {
	w := &spinWalker{g, labels, make([]float64, len(labels))}
	for v, field := range g.fields {
		for i := g.start[v]; i < g.start[v+1]; i++ {
			field += g.couplings[i] * spin(labels[g.heads[i]])
		}
		w.pulls[v] = field
	}
	return w
}

func (w *spinWalker) barrier(v int32) float64 { return w.pulls[v] * spin(w.labels[v]) }

// sweep applies Metropolis's rule.
func (w *spinWalker) sweep(temperature float64, noise []float64, random *rand.Rand) int64 {
	state, pulls, work := random.Uint64(), w.pulls, 5*len(w.labels)
	for v, label := range w.labels {
		if pulls[v]*spin(label) >= temperature*noise[nextNoise(&state)] {
			continue
		}
		w.labels[v] = 1 - label
		heads, change := w.heads[w.start[v]:w.start[v+1]], -2*spin(label)
		for i, coupling := range w.couplings[w.start[v]:][:len(heads)] {
			pulls[heads[i]] += change * coupling
		}
		work += 30 + 2*len(heads)
	}
	return int64(work)
}
