package lpqp

import (
	"math/rand/v2"
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/parallel"
	"github.com/taut-mrf/taut/internal/problem"
	"github.com/taut-mrf/taut/internal/soft"
)

// uniform has w = 1 on every pair. Its convex part is the pairs' entropies alone, and
// norm-product messages solve it: block-coordinate ascent on the dual, over-relaxed.
type uniform struct {
	*Solver
	colours []int32 // the nodes from one to the next are not neighbours
	threads []int   // by colour
	sweeps  int     // in this CCCP step
}

// overRelaxation is how far beyond its optimum a block of messages moves.
const overRelaxation = 0.5

// Uniform returns the solver with the same penalty on each pair. The arity is at most 2.
func Uniform(p *problem.Problem, threads int, random *rand.Rand) *Solver {
	edges := p.Edges()
	variables, colours := byColour(graph.New(p.Variables(), edges))
	node, identity := make([]int32, len(variables)), make([]int32, len(edges))
	for i, v := range variables {
		node[v] = int32(i)
	}
	for e, ends := range edges {
		edges[e], identity[e] = graph.Edge{node[ends[0]], node[ends[1]]}, int32(e)
	}
	tables := soft.NewTables(p, func(int32) float64 { return 1 })
	network := soft.New(tables, graph.New(p.Variables(), edges), variables, identity, true)
	u := &uniform{Solver: newSolver(network, slices.Repeat([]float64{1}, len(variables)), threads, random), colours: colours}
	for c := range len(colours) - 1 {
		u.threads = append(u.threads, parallel.Threads(threads, network.Work(colours[c], colours[c+1])))
	}
	u.variant = u
	return u.Solver
}

// byColour colours the graph greedily. It returns the vertices by colour, and where
// each colour starts, and the end.
func byColour(g *graph.Graph) (order, starts []int32) {
	colour := slices.Repeat([]int32{-1}, int(g.Vertices()))
	var classes [][]int32
	var takenAt []int32 // by colour: the last vertex with a neighbour of it
	for v := range g.Vertices() {
		for _, arc := range g.Around(v) {
			if c := colour[arc.Head]; c >= 0 {
				takenAt[c] = v
			}
		}
		c := slices.IndexFunc(takenAt, func(at int32) bool { return at != v })
		if c < 0 {
			c, classes, takenAt = len(classes), append(classes, nil), append(takenAt, -1)
		}
		colour[v], classes[c] = int32(c), append(classes[c], v)
	}
	for _, class := range classes {
		starts, order = append(starts, int32(len(order))), append(order, class...)
	}
	return order, append(starts, int32(len(order)))
}

func (u *uniform) begin(float64) { u.sweeps = 0 }

func (u *uniform) iterate() {
	boost := overRelaxation
	if u.sweeps++; u.sweeps == 1 { // the change in the unary costs must not overshoot
		boost = 0
	}
	for c, threads := range u.threads {
		first := u.colours[c]
		parallel.Ranges(threads, int(u.colours[c+1]-first), func(_, from, to int) {
			u.network.Update(first+int32(from), first+int32(to), boost)
		})
	}
}

func (u *uniform) amend(*Measurement) {}

func (u *uniform) concave(node int32) float64 { return float64(len(u.network.Around(node))) }

func (u *uniform) handed(_, _ int32, _, sent []float64) ([]float64, float64) { return sent, -1 }
