// Package planarity draws a graph in the plane without crossings, if that can be
// done, in linear time and without recursion.
//
// The method is the left-right test of de Fraysseix and Rosenstiehl, as Brandes
// (2009) describes it. A depth-first search orients the edges. The graph is planar
// if each back edge can be put to the left or the right of the tree so that no two
// that interlace share a side.
package planarity

import (
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
)

// Embedding gives, for each half-edge, the next one clockwise round its tail.
type Embedding []graph.Half

// Embed returns an embedding of a graph that has no parallel edges, and whether
// there is one.
func Embed(g *graph.Graph) (Embedding, bool) {
	s := test(g)
	if s == nil {
		return nil, false
	}
	return s.embed(), true
}

// IsPlanar is [Embed] without the embedding.
func IsPlanar(g *graph.Graph) bool { return test(g) != nil }

// test returns nil if the graph is not planar.
func test(g *graph.Graph) *sides {
	if n := int(g.Vertices()); n > 2 && len(g.Edges) > 3*n-6 {
		return nil
	}
	s := &sides{orientation: orient(g)}
	if !s.constrain() {
		return nil
	}
	return s
}

// Faces returns the face beside each half-edge of the embedded graph, and the number of faces.
// Each block has an outer face of its own: a walk that comes back to a vertex has gone round one.
func (e Embedding) Faces(g *graph.Graph) (face []int32, faces int32) {
	face = slices.Repeat([]int32{none}, len(e))
	var walk []graph.Half
	passed := make([]bool, g.Vertices())
	for first := range e {
		for h := graph.Half(first); face[h] == none; h = e[h.Twin()] {
			walk, passed[g.Tail(h)] = append(walk, h), true
			if !passed[g.Head(h)] {
				continue
			}
			for ; passed[g.Head(h)]; walk = walk[:len(walk)-1] {
				last := walk[len(walk)-1]
				face[last], passed[g.Tail(last)] = faces, false
			}
			faces++
		}
	}
	return face, faces
}

// embed puts the edges round each vertex in the order that their sides give.
func (s *sides) embed() Embedding {
	s.resolve()
	s.sortByNesting()
	next, previous := make(Embedding, 2*len(s.edges)), make([]graph.Half, 2*len(s.edges))
	insertAfter := func(at, h graph.Half) {
		next[h], previous[h] = next[at], at
		next[at], previous[next[h]] = h, h
	}
	for v := range s.graph.Vertices() {
		last := graph.NoHalf
		add := func(h graph.Half) {
			if last == graph.NoHalf {
				next[h], previous[h] = h, h
			} else {
				insertAfter(last, h)
			}
			last = h
		}
		if e := s.parent[v]; e != none {
			add(s.edges[e].half.Twin())
		}
		for _, e := range s.out[s.start[v]:s.start[v+1]] {
			add(s.edges[e].half)
		}
	}
	// Back edges arrive at a vertex on either side of the tree edge being walked.
	left, right := make([]graph.Half, len(s.parent)), make([]graph.Half, len(s.parent))
	s.walk(func(v, e int32, isTree bool) bool {
		h := s.edges[e].half
		switch head := s.graph.Head(h); {
		case isTree:
			left[v], right[v] = h, h
		case s.edges[e].left:
			insertAfter(previous[left[head]], h.Twin())
			left[head] = h.Twin()
		default:
			insertAfter(right[head], h.Twin())
		}
		return true
	}, func(int32, int32) bool { return true })
	return next
}
