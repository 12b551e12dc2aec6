package ising

import (
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
)

// A lattice has at most this many edges at a vertex.
const mostDegree = 6

// OnSurface returns a solver for a square or triangular lattice on a torus or the like,
// or nil for another graph. Its faces are the triangles and the 4-cycles with no chord.
//
// A cut has an even number of edges on each face, but there the converse fails: such a
// set may go round the surface. So what [Solver.Solve] finds weighs no more than any cut,
// and is the best one if [Solver.Sides] agrees with it.
func OnSurface(g *graph.Graph) *Solver {
	for v := range g.Vertices() {
		if len(g.Around(v)) > mostDegree {
			return nil
		}
	}
	// Face 0 is the sum of the others, and so is made of cycles too.
	face, faces, isSurface := make([]int32, 2*len(g.Edges)), int32(1), true
	add := func(sides ...graph.Arc) {
		for _, arc := range sides {
			free := slices.Index(face[arc.Half&^1:][:2], 0)
			if isSurface = isSurface && free >= 0; isSurface {
				face[int(arc.Half&^1)+free] = faces
			}
		}
		faces++
	}
	between := func(u, v int32) (graph.Arc, bool) {
		for _, arc := range g.Around(u) {
			if arc.Head == v {
				return arc, true
			}
		}
		return graph.Arc{}, false
	}
	for v := int32(0); v < g.Vertices() && isSurface; v++ {
		for i, a := range g.Around(v) {
			for _, b := range g.Around(v)[:i] {
				if a.Head < v || b.Head < v {
					continue
				}
				if across, found := between(a.Head, b.Head); found {
					add(a, b, across)
					continue
				}
				for _, on := range g.Around(a.Head) {
					_, hasChord := between(v, on.Head)
					if back, found := between(on.Head, b.Head); found && on.Head > v && !hasChord {
						add(a, on, back, b)
					}
				}
			}
		}
	}
	// By Euler's formula, this is about how many cycles the faces leave free.
	if free := len(g.Edges) - int(g.Vertices()) - int(faces); !isSurface || free > len(g.Edges)/256 {
		return nil
	}
	return newSolver(g, face, faces)
}
