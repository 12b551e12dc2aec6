package eliminate

import (
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
)

// planner holds the graph of the members that are yet to go.
type planner struct {
	neighbours [][]int32
	keys       []float64 // by member: its place in the queue; NaN once it has gone
	queue      graph.Heap[float64]
	stamps     []int
	stamp      int
	order      []int32
}

// plan ranks the members, each time taking the one that makes the smallest table. If
// even that is too large, the member or its neighbour with the most neighbours drops out.
func (e *Eliminator) plan(limit, budget int) []int32 {
	e.connect()
	for e.order = e.order[:0]; e.queue.Len() > 0; {
		key, m := e.queue.Pop()
		if key != e.keys[m] {
			continue
		}
		size, going := e.tableSize(m), m
		if size <= float64(min(limit, budget)) {
			e.members[m].rank, e.order, budget = int32(len(e.order)), append(e.order, m), budget-int(size)
		} else {
			for _, other := range e.neighbours[m] {
				if len(e.neighbours[other])+e.random.IntN(3) > len(e.neighbours[going])+1 {
					going = other
				}
			}
		}
		e.keys[going] = math.NaN()
		for _, other := range e.neighbours[going] {
			around := e.neighbours[other]
			around[slices.Index(around, going)] = around[len(around)-1]
			if e.neighbours[other] = around[:len(around)-1]; e.members[going].rank != absent {
				e.link(other, e.neighbours[going])
			}
			e.enqueue(other)
		}
	}
	return e.order
}

func (e *Eliminator) connect() {
	n := len(e.members)
	e.neighbours, e.keys, e.stamps = slices.Grow(e.neighbours[:0], n)[:n], slices.Grow(e.keys[:0], n)[:n], slices.Grow(e.stamps[:0], n)[:n]
	for m := range int32(n) {
		e.members[m].rank, e.neighbours[m], e.scope = absent, e.neighbours[m][:0], e.scope[:0]
		for _, f := range e.problem.Incident(e.members[m].variable) {
			for _, v := range e.problem.Scope(f) {
				if e.local[v] != absent {
					e.scope = append(e.scope, e.local[v])
				}
			}
		}
		e.work += 20 * int64(len(e.scope))
		e.link(m, e.scope)
		e.enqueue(m)
	}
}

// link makes the others neighbours of m, but not m of them.
func (e *Eliminator) link(m int32, others []int32) {
	e.stamp++
	e.stamps[m] = e.stamp
	for _, other := range e.neighbours[m] {
		e.stamps[other] = e.stamp
	}
	for _, other := range others {
		if e.stamps[other] != e.stamp {
			e.stamps[other], e.neighbours[m] = e.stamp, append(e.neighbours[m], other)
		}
	}
}

func (e *Eliminator) enqueue(m int32) {
	e.keys[m] = e.tableSize(m) * (1 + e.random.Float64()/4)
	e.queue.Push(e.keys[m], m)
	e.work += 150 + 8*int64(len(e.neighbours[m]))
}

// tableSize returns the entries over a member and its neighbours, or enough of them.
func (e *Eliminator) tableSize(m int32) float64 {
	size := float64(len(e.members[m].labels))
	for _, other := range e.neighbours[m][:min(len(e.neighbours[m]), 32)] {
		size *= float64(len(e.members[other].labels))
	}
	return size
}
