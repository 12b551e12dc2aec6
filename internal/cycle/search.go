package cycle

import (
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
)

// hopLength makes the cycle with fewer edges win a tie.
const hopLength = 1e-7

// The searches from all nodes together scan about searchArcs arcs, but each may scan
// between leastArcs and mostArcs. Otherwise a hub, or a wide region in which all labels
// move together, would take quadratic time.
const searchArcs, leastArcs, mostArcs = 1 << 26, 1 << 11, 1 << 14

// hop is an edge of a projection graph, as a cycle takes it.
type hop struct {
	half graph.Half
	inF  bool
}

// searcher runs Dijkstra's algorithm on the doubled graph, in which node v has the
// copies 2v and 2v+1.
type searcher struct {
	graph *graph.Graph
	odds
	distance []float64 // +Inf between searches
	through  []hop
	reached  []int32
	queue    graph.Heap[float64]
	place    []int32 // by node: where the walk in hand leaves it, plus 1
}

func newSearcher(g *graph.Graph, o odds) *searcher {
	n := int(g.Vertices())
	return &searcher{graph: g, odds: o, distance: slices.Repeat([]float64{math.Inf(1)}, 2*n), through: make([]hop, 2*n), place: make([]int32, n)}
}

// shortest returns a cycle from the shortest odd walk through the source, or nil if
// that is not below limit. The doubled graph is symmetric, so the walk is the two
// paths to the copies of one node, and half the radius is enough to find it.
func (s *searcher) shortest(source int32, limit float64) []hop {
	s.queue.Clear()
	s.queue.Push(0, 2*source)
	s.distance[2*source], s.reached = 0, append(s.reached[:0], 2*source)
	meeting, goal := int32(-1), [2]float64{1 - s.mass[source], s.mass[source]}
	allowed := len(s.graph.Around(source)) + max(leastArcs, min(mostArcs, searchArcs/len(s.place)))
	for s.queue.Len() > 0 {
		distance, at := s.queue.Pop()
		if 2*distance >= limit {
			break
		}
		around := s.graph.Around(at >> 1)
		if distance > s.distance[at] || len(around) > allowed {
			continue
		}
		allowed -= len(around)
		for _, arc := range around {
			cut := s.cut[arc.Half.Edge()]
			for crossing, further := range [2]float64{distance + hopLength + cut, distance + hopLength + (1 - cut)} {
				to := 2*arc.Head + (at^int32(crossing))&1
				// The rest of the way is at least as long as the masses at its ends differ.
				if further+math.Abs(goal[to&1]-s.mass[arc.Head]) >= limit || further >= s.distance[to] {
					continue
				}
				if s.distance[to] > 1 {
					s.reached = append(s.reached, to)
				}
				s.distance[to], s.through[to] = further, hop{arc.Half, crossing == 1}
				if whole := further + s.distance[to^1]; whole < limit {
					limit, meeting = whole, to
				}
				if 2*further < limit {
					s.queue.Push(further, to)
				}
			}
		}
	}
	for _, at := range s.reached {
		s.distance[at] = math.Inf(1)
	}
	if meeting < 0 {
		return nil
	}
	walk := s.appendPathBack(nil, meeting, source)
	slices.Reverse(walk)
	for i := range walk {
		walk[i].half = walk[i].half.Twin()
	}
	return s.oddLoop(s.appendPathBack(walk, meeting^1, source))
}

func (s *searcher) appendPathBack(walk []hop, at, source int32) []hop {
	for at != 2*source {
		h := s.through[at]
		walk, at = append(walk, hop{h.half.Twin(), h.inF}), 2*s.graph.Tail(h.half)+at&1
		if h.inF {
			at ^= 1
		}
	}
	return walk
}

// oddLoop returns a simple cycle of a closed walk with an odd number of edges in F.
// The two halves of a walk often share a stem, which this cuts off.
func (s *searcher) oddLoop(walk []hop) []hop {
	path := walk[:0]
	unmark := func(hops []hop) (odd bool) {
		for _, h := range hops {
			s.place[s.graph.Tail(h.half)], odd = 0, odd != h.inF
		}
		return odd
	}
	for _, h := range walk {
		path = append(path, h)
		s.place[s.graph.Tail(h.half)] = int32(len(path))
		if start := s.place[s.graph.Head(h.half)] - 1; start >= 0 {
			if unmark(path[start:]) {
				unmark(path[:start])
				return path[start:]
			}
			path = path[:start]
		}
	}
	panic("cycle: the walk is even")
}
