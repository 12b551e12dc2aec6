// Package testgraph draws graphs for the tests of other packages.
package testgraph

import (
	"math/rand/v2"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/mrf"
)

// Grid returns the edges of a grid whose vertices are numbered by rows.
func Grid(rows, columns int32) (edges []graph.Edge) {
	edges, _ = mrf.Grid([]int{int(rows), int(columns)}, false)
	return edges
}

// Planar returns the edges of a random triangulation of n vertices, each kept
// with the given probability. Neither they nor the vertices are in any order.
func Planar(random *rand.Rand, n int32, keep float64) (edges []graph.Edge) {
	// apex[{a, b}] is the third corner of the triangle to the left of a → b.
	apex := map[graph.Edge]int32{}
	triangle := func(a, b, c int32) { apex[graph.Edge{a, b}], apex[graph.Edge{b, c}], apex[graph.Edge{c, a}] = c, a, b }
	if n > 1 {
		edges = append(edges, graph.Edge{0, 1})
	}
	if n > 2 {
		edges = append(edges, graph.Edge{1, 2}, graph.Edge{2, 0})
		triangle(0, 1, 2)
		triangle(2, 1, 0)
	}
	for v := int32(3); v < n; v++ {
		e := edges[random.IntN(len(edges))]
		a, b, c := e[0], e[1], apex[e]
		edges = append(edges, graph.Edge{a, v}, graph.Edge{v, b}, graph.Edge{c, v})
		triangle(a, b, v)
		triangle(b, c, v)
		triangle(c, a, v)
	}
	for range 2 * len(edges) {
		flipped := &edges[random.IntN(len(edges))]
		a, b := flipped[0], flipped[1]
		c, d := apex[graph.Edge{a, b}], apex[graph.Edge{b, a}]
		if _, taken := apex[graph.Edge{c, d}]; !taken && c != d {
			delete(apex, graph.Edge{a, b})
			delete(apex, graph.Edge{b, a})
			triangle(c, a, d)
			triangle(d, b, c)
			*flipped = graph.Edge{c, d}
		}
	}
	name, kept := random.Perm(int(n)), []graph.Edge(nil)
	for _, i := range random.Perm(len(edges)) {
		if random.Float64() < keep {
			kept = append(kept, graph.Edge{int32(name[edges[i][0]]), int32(name[edges[i][1]])})
		}
	}
	return kept
}

// AddRandom makes that many attempts to add an edge that is not there yet.
func AddRandom(random *rand.Rand, n int32, edges []graph.Edge, attempts int) []graph.Edge {
	taken := map[graph.Edge]bool{}
	for _, e := range edges {
		taken[e] = true
	}
	for range attempts {
		if u, v := random.Int32N(n), random.Int32N(n); u != v && !taken[graph.Edge{u, v}] && !taken[graph.Edge{v, u}] {
			edges, taken[graph.Edge{u, v}] = append(edges, graph.Edge{u, v}), true
		}
	}
	return edges
}

// Torus returns a grid of at least 3 by 3 that wraps round both ways.
func Torus(rows, columns int32) (edges []graph.Edge) {
	for v := range rows * columns {
		edges = append(edges, graph.Edge{v, v/columns*columns + (v+1)%columns}, graph.Edge{v, (v + columns) % (rows * columns)})
	}
	return edges
}
