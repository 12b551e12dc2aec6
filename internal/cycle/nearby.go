package cycle

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/numeric"
	"github.com/taut-mrf/taut/internal/parallel"
)

// A search may scan this many arcs for each of its source's, divided by a random number
// between rarest and 1. So each scale of cycle gets about the same work.
const (
	arcsPerDegree = 6
	rarest        = 1e-3
	workPerArc    = 40
)

// Nearby finds violated cycles quickly, where [Separate] finds the most violated. From
// each source it widens a ball hop by hop, and stops at the first cycles that it closes.
type Nearby struct {
	graph   *graph.Graph
	hub     int32
	workers []*ball
	found   [][]Hop // by task: its cycles, each followed by endOfCycle
}

const endOfCycle = ^Hop(0)

// ball is the working memory of one thread.
type ball struct {
	tracer
	distance                         []float32 // by copy; +Inf between searches
	queued                           []bool    // by copy; false between searches
	reached, frontier, next, closing []int32
	scanned                          int64
}

// NoHub stands for no vertex.
const NoHub = -1

// NewNearby returns a search of the graph. Only the search from the hub passes through
// the hub, and that one covers the whole graph.
func NewNearby(g *graph.Graph, hub int32, threads int) *Nearby {
	return &Nearby{graph: g, hub: hub, workers: make([]*ball, threads)}
}

// Query says what to look for.
type Query struct {
	Cut     []float32 // by edge: the probability that its ends are on different sides
	Sources []int32
	// A cycle must be violated by Least for each of its edges, and once more. It is positive.
	Least  float32
	Effort float32 // multiplies the arcs that a search may scan
	Seed   uint64
}

// Find calls visit with each cycle, and returns the work done. A cycle may come twice.
func (n *Nearby) Find(ctx context.Context, q Query, visit func([]Hop)) (work int64) {
	const sourcesPerTask = 64
	tasks := 1 + (len(q.Sources)+sourcesPerTask-1)/sourcesPerTask
	n.found = append(n.found, make([][]Hop, max(0, tasks-len(n.found)))...)
	threads := parallel.Threads(len(n.workers), int64(q.Effort*100*workPerArc)*int64(len(q.Sources)))
	parallel.For(threads, tasks, func(worker, task int) {
		if n.workers[worker] == nil {
			copies := 2 * int(n.graph.Vertices())
			n.workers[worker] = &ball{tracer: newTracer(n.graph), distance: slices.Repeat([]float32{float32(math.Inf(1))}, copies), queued: make([]bool, copies)}
		}
		b, found := n.workers[worker], n.found[task][:0]
		if task == 0 && n.hub != NoHub {
			found = b.search(found, &q, n.hub, n.hub, 64*len(q.Cut))
		} else if task > 0 && ctx.Err() == nil {
			for _, source := range q.Sources[(task-1)*sourcesPerTask : min(task*sourcesPerTask, len(q.Sources))] {
				luck := rarest + float32(numeric.Scramble(q.Seed+uint64(source))>>40)/(1<<24)
				found = b.search(found, &q, source, n.hub, int(q.Effort*arcsPerDegree*float32(len(n.graph.Around(source)))/luck))
			}
		}
		n.found[task] = found
	})
	for _, found := range n.found[:tasks] {
		for work += 40 * int64(len(found)); len(found) > 0; {
			end := slices.Index(found, endOfCycle)
			visit(found[:end])
			found = found[end+1:]
		}
	}
	for _, b := range n.workers {
		if b != nil {
			work, b.scanned = work+workPerArc*b.scanned, 0
		}
	}
	return work
}

// search appends the cycles that it finds from the source.
func (b *ball) search(found []Hop, q *Query, source, hub int32, allowed int) []Hop {
	limit := 1 - q.Least
	// A cycle through the source is two paths to the copies of a node, and half the
	// radius is enough to find it. The hub's search finds one through every node.
	radius, most := limit/2, len(b.graph.Around(source))/2
	if source == hub {
		radius, most = limit, len(b.place)
	}
	b.distance[2*source], b.reached, b.closing = 0, append(b.reached[:0], 2*source), b.closing[:0]
	for b.frontier = append(b.frontier[:0], 2*source); len(b.frontier) > 0 && allowed > 0 && (len(b.closing) == 0 || source == hub); {
		allowed = b.widen(q, hub, radius, allowed)
	}
	length := func(at int32) float32 { return b.distance[at] + b.distance[at^1] }
	slices.Sort(b.closing)
	if b.closing = slices.Compact(b.closing); len(b.closing) > most {
		slices.SortStableFunc(b.closing, func(x, y int32) int { return cmp.Compare(length(x), length(y)) })
	}
	for _, at := range b.closing[:min(len(b.closing), max(1, most))] {
		found = append(append(found, b.trace(at, source)...), endOfCycle)
	}
	for _, at := range b.reached {
		b.distance[at], b.queued[at] = float32(math.Inf(1)), false
	}
	return found
}

// widen relaxes the arcs that leave the frontier, and returns how many more are allowed.
func (b *ball) widen(q *Query, hub int32, radius float32, allowed int) int {
	distance, cuts, limit, next := b.distance, q.Cut, 1-q.Least, b.next[:0]
	relax := func(to int32, further float32, hop Hop) {
		if distance[to] > 1 {
			b.reached = append(b.reached, to)
		}
		distance[to], b.through[to] = further, hop
		if further+distance[to^1] < limit {
			b.closing = append(b.closing, to&^1)
		}
		if further < radius && !b.queued[to] {
			b.queued[to], next = true, append(next, to)
		}
	}
	// If the arcs run out, those that are left should be others next time.
	start := 0
	if allowed < len(b.frontier)*len(b.graph.Around(b.frontier[0]>>1)) {
		start = int(q.Seed % uint64(len(b.frontier)))
	}
	for _, part := range [][]int32{b.frontier[start:], b.frontier[:start]} {
		for _, at := range part {
			around := b.graph.Around(at >> 1)
			if b.queued[at] = false; len(around) > allowed {
				continue
			}
			allowed, b.scanned = allowed-len(around), b.scanned+int64(len(around))
			so := distance[at] + q.Least
			for _, arc := range around {
				if arc.Head == hub {
					continue
				}
				cut, to := cuts[arc.Half.Edge()], 2*arc.Head+at&1
				if further := so + cut; further < limit && further < distance[to] {
					relax(to, further, hopOver(arc.Half, 0))
				}
				if further := so + (1 - cut); further < limit && further < distance[to^1] {
					relax(to^1, further, hopOver(arc.Half, 1))
				}
			}
		}
	}
	b.frontier, b.next = next, b.frontier
	return allowed
}
