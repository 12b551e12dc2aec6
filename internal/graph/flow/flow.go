// Package flow finds maximum flows and minimum cuts.
//
// Capacities are integers, so the cut is exact. The method grows a search tree from each
// terminal and keeps both between augmentations (Boykov and Kolmogorov 2004).
package flow

import (
	"context"
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
)

// Network is a graph with residual capacities. Fill it in, and call [Network.Maximise]; it may
// then be filled in again. No edge's two capacities may add up to more than T holds.
type Network[T int32 | int64] struct {
	Edges    []graph.Edge
	Capacity []T // by half-edge
	// Supply is, by vertex, the capacity from the source, or if negative that to the sink.
	Supply []T

	graph       graph.Graph
	nodes       []node
	first, last int32 // of the queue of vertices that may grow
	orphans     []int32
	time        int32
}

// The trees. A half-edge from parent to child, xor the tree, is the way that flow goes.
const source, sink, free = 0, 1, 2

// A vertex with no parent hangs from its terminal, or is an orphan.
const terminal, orphan, none = -1, -2, -1

type node struct {
	parent int32
	down   graph.Half // from the parent
	next   int32      // in the queue; itself if last, or none
	// The distance to the terminal was right at that time.
	time, distance int32
	tree           graph.Half
}

// Join adds an edge, with its capacity in each direction.
func (n *Network[T]) Join(u, v int32, forward, back T) {
	n.Edges, n.Capacity = append(n.Edges, graph.Edge{u, v}), append(n.Capacity, forward, back)
}

// Reset leaves that many vertices, with no supply and no edges.
func (n *Network[T]) Reset(vertices int) {
	n.Edges, n.Capacity, n.Supply = n.Edges[:0], n.Capacity[:0], append(n.Supply[:0], make([]T, vertices)...)
}

// FromSource reports whether the source still reaches v. Those vertices make the least source
// side of a minimum cut.
func (n *Network[T]) FromSource(v int32) bool { return n.nodes[v].tree == source }

// Firm marks the vertices that are on the same side in every cut within that much of the minimum.
// A path with more room than that leads to each from the source, or from it to the sink.
func (n *Network[T]) Firm(room T) []bool {
	firm := graph.NewQueue(int32(len(n.Supply)))
	for v, supply := range n.Supply {
		if max(supply, -supply) > room {
			firm.Push(int32(v))
		}
	}
	for firm.Waiting() > 0 {
		v := firm.Next()
		side := min(sink, n.nodes[v].tree)
		for _, arc := range n.graph.Around(v) {
			if n.Capacity[arc.Half^side] > room {
				firm.Push(arc.Head)
			}
		}
	}
	return firm.Held
}

// Maximise sends all the flow that it can, and leaves the residual capacities. It reports false
// if ctx ended first.
func (n *Network[T]) Maximise(ctx context.Context) bool {
	n.graph.Reset(int32(len(n.Supply)), n.Edges)
	n.nodes = slices.Grow(n.nodes[:0], len(n.Supply))[:len(n.Supply)]
	n.plant()
	for steps, from := 1, 0; n.first != none; steps++ {
		if steps%4096 == 0 && ctx.Err() != nil {
			return false
		}
		v := n.first
		arcs := n.graph.Around(v)
		if from >= len(arcs) {
			from = 0
		}
		if found := n.grow(v, arcs[from:]); found >= 0 {
			arc := arcs[from+found]
			if len(arcs) > hubDegree {
				from += found
			}
			n.augment(v, arc.Head, arc.Half^n.nodes[v].tree)
			continue
		}
		if from > 0 { // it is done only after a pass over all its arcs
			from = 0
			continue
		}
		if n.first, n.nodes[v].next = n.nodes[v].next, none; n.first == v {
			n.first = none
		}
	}
	return true
}

func (n *Network[T]) plant() {
	n.first, n.time = none, 0
	for v, supply := range n.Supply {
		n.nodes[v] = node{parent: terminal, next: none, distance: 1, tree: free}
		// Only the source's tree must grow until it can no more. The sink's grows once it has lost a part.
		if supply > 0 {
			n.nodes[v].tree = source
			n.activate(int32(v))
		} else if supply < 0 {
			n.nodes[v].tree = sink
		}
	}
}

func (n *Network[T]) activate(v int32) {
	if n.nodes[v].next != none {
		return
	}
	if n.first == none {
		n.first = v
	} else {
		n.nodes[n.last].next = v
	}
	n.last, n.nodes[v].next = v, v
}

// A vertex with more arcs goes on from where it last looked, or its work would be quadratic.
const hubDegree = 32

// grow takes in the free neighbours of v along some arcs, until it meets the other tree. It
// returns the index of that arc, or −1.
func (n *Network[T]) grow(v int32, arcs []graph.Arc) int {
	at := &n.nodes[v]
	if at.tree == free {
		return -1
	}
	for i, arc := range arcs {
		if n.Capacity[arc.Half^at.tree] == 0 {
			continue
		}
		switch to := &n.nodes[arc.Head]; {
		case to.tree == at.tree^1:
			return i
		case to.tree == free:
			n.activate(arc.Head)
			fallthrough
		case to.time <= at.time && to.distance > at.distance+1:
			to.tree, to.parent, to.down, to.time, to.distance = at.tree, v, arc.Half, at.time, at.distance+1
		}
	}
	return -1
}

// augment sends flow over the bridge between two vertices, and mends the trees.
func (n *Network[T]) augment(v, u int32, bridge graph.Half) {
	amount := n.Capacity[bridge]
	for _, end := range [2]int32{v, u} {
		for at := &n.nodes[end]; at.parent != terminal; at = &n.nodes[end] {
			amount, end = min(amount, n.Capacity[at.down^at.tree]), at.parent
		}
		amount = min(amount, max(n.Supply[end], -n.Supply[end]))
	}
	n.send(bridge, amount)
	for _, end := range [2]int32{v, u} {
		for at := &n.nodes[end]; at.parent != terminal; at = &n.nodes[end] {
			parent := at.parent
			if n.send(at.down^at.tree, amount) == 0 {
				n.abandon(end)
			}
			end = parent
		}
		if n.Supply[end] -= amount * T(1-2*n.nodes[end].tree); n.Supply[end] == 0 {
			n.abandon(end)
		}
	}
	if n.time++; n.time == math.MaxInt32 {
		n.orphans = n.orphans[:0]
		n.plant()
	}
	// Those nearest the terminals go first, so that their descendants can stay below them.
	for len(n.orphans) > 0 {
		start := len(n.orphans) - 1
		for i := start; i < len(n.orphans); i++ {
			n.adopt(n.orphans[i])
		}
		n.orphans = n.orphans[:start]
	}
}

func (n *Network[T]) send(h graph.Half, amount T) (left T) {
	n.Capacity[h] -= amount
	n.Capacity[h^1] += amount
	return n.Capacity[h]
}

func (n *Network[T]) abandon(v int32) { n.nodes[v].parent, n.orphans = orphan, append(n.orphans, v) }

// adopt gives an orphan the parent that is nearest the terminal, or sets it free.
func (n *Network[T]) adopt(v int32) {
	at, arcs, least := &n.nodes[v], n.graph.Around(v), int32(math.MaxInt32)
	best, i, enough := graph.Arc{Head: orphan}, 0, int32(0)
	if len(arcs) > hubDegree { // any parent as near as the last will do
		i, _ = slices.BinarySearchFunc(arcs, at.down.Edge(), func(a graph.Arc, e int32) int { return int(a.Half.Edge() - e) })
		enough = max(1, at.distance-1)
	}
	for left := len(arcs); left > 0 && least > enough; left, i = left-1, i+1 {
		if i == len(arcs) {
			i = 0
		}
		if arc := arcs[i]; n.nodes[arc.Head].tree == at.tree && n.Capacity[arc.Half^1^at.tree] > 0 {
			if distance := n.measure(arc.Head); distance < least {
				best, least = arc, distance
			}
		}
	}
	if best.Head != orphan {
		at.parent, at.down, at.time, at.distance = best.Head, best.Half^1, n.time, least+1
		return
	}
	for _, arc := range arcs {
		if to := &n.nodes[arc.Head]; to.tree == at.tree {
			if n.Capacity[arc.Half^1^at.tree] > 0 {
				n.activate(arc.Head)
			}
			if to.parent == v {
				n.abandon(arc.Head)
			}
		}
	}
	at.tree = free
}

// measure returns the distance from v to its terminal, or MaxInt32 if an orphan is in the way.
func (n *Network[T]) measure(v int32) int32 {
	distance, at := int32(0), &n.nodes[v]
	for ; at.time != n.time && at.parent >= 0; at = &n.nodes[at.parent] {
		distance++
	}
	switch at.parent {
	case orphan:
		return math.MaxInt32
	case terminal:
		at.time, at.distance = n.time, 1
	}
	distance += at.distance
	for left, on := distance, &n.nodes[v]; on != at; left, on = left-1, &n.nodes[on.parent] {
		on.time, on.distance = n.time, left
	}
	return distance
}
