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

// searcher runs Dijkstra's algorithm on the doubled graph, in which node v has the
// copies 2v and 2v+1.
type searcher struct {
	tracer
	odds
	distance []float64 // +Inf between searches
	reached  []int32
	queue    graph.Heap[float64]
}

func newSearcher(g *graph.Graph, o odds) *searcher {
	return &searcher{tracer: newTracer(g), odds: o, distance: slices.Repeat([]float64{math.Inf(1)}, 2*int(g.Vertices()))}
}

// shortest returns a cycle from the shortest odd walk through the source, or nil if
// that is not below limit. The doubled graph is symmetric, so the walk is the two
// paths to the copies of one node, and half the radius is enough to find it.
func (s *searcher) shortest(source int32, limit float64) []Hop {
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
				s.distance[to], s.through[to] = further, hopOver(arc.Half, int32(crossing))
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
	return slices.Clone(s.trace(meeting, source))
}
