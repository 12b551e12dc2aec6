package cycle

import (
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
)

// Hop is an edge as a cycle takes it: twice the half-edge, plus 1 if it is in F.
type Hop uint32

func hopOver(half graph.Half, inF int32) Hop { return Hop(half)<<1 | Hop(inF) }

func (h Hop) half() graph.Half { return graph.Half(h >> 1) }
func (h Hop) inF() bool        { return h&1 == 1 }
func (h Hop) back() Hop        { return h ^ 2 }

// Term returns twice the edge, plus 1 if it is in F.
func (h Hop) Term() int32 { return int32(h>>2<<1 | h&1) }

// tracer turns paths in the doubled graph into cycles.
type tracer struct {
	graph   *graph.Graph
	through []Hop   // by copy: how the search reached it
	place   []int32 // by node: where the walk in hand leaves it, plus 1
	walk    []Hop
}

func newTracer(g *graph.Graph) tracer {
	return tracer{graph: g, through: make([]Hop, 2*g.Vertices()), place: make([]int32, g.Vertices())}
}

// trace returns a cycle on the paths from the source to a copy and its twin. It is
// valid until the next call.
func (t *tracer) trace(meeting, source int32) []Hop {
	walk := t.appendPathBack(t.walk[:0], meeting, source)
	slices.Reverse(walk)
	for i, h := range walk {
		walk[i] = h.back()
	}
	t.walk = t.appendPathBack(walk, meeting^1, source)
	return t.oddLoop(t.walk)
}

func (t *tracer) appendPathBack(walk []Hop, at, source int32) []Hop {
	for at != 2*source {
		h := t.through[at]
		walk, at = append(walk, h.back()), 2*t.graph.Tail(h.half())+(at^int32(h))&1
	}
	return walk
}

// oddLoop returns a simple cycle of a closed walk with an odd number of edges in F.
// The two halves of a walk often share a stem, which this cuts off.
func (t *tracer) oddLoop(walk []Hop) []Hop {
	path := walk[:0]
	unmark := func(hops []Hop) (odd bool) {
		for _, h := range hops {
			t.place[t.graph.Tail(h.half())], odd = 0, odd != h.inF()
		}
		return odd
	}
	for _, h := range walk {
		path = append(path, h)
		t.place[t.graph.Tail(h.half())] = int32(len(path))
		if start := t.place[t.graph.Head(h.half())] - 1; start >= 0 {
			if unmark(path[start:]) {
				unmark(path[:start])
				return path[start:]
			}
			path = path[:start]
		}
	}
	panic("cycle: the walk is even")
}
