package branch

import (
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/problem"
)

const top = problem.Top

// Gathering at a variable must gain this part of the room to be tried again at once.
const leastGain = 1024

// propagate moves costs until the node is existential directional arc consistent (de Givry et
// al. 2005), or nearly. It reports false if the bound reaches the limit.
func (n *node) propagate() (alive bool) {
	n.propagations++
	n.prunedAt = 2 * top
	if n.moveCosts() {
		return true
	}
	for _, v := range n.blamed {
		n.conflicts[v]++
	}
	for _, q := range []*graph.Queue{&n.shrunk, &n.lonely} {
		for _, found := q.Pop(); found; _, found = q.Pop() {
			n.work++
		}
	}
	for n.dearer.Len() > 0 {
		_, v := n.dearer.Pop()
		n.isDearer[v] = false
	}
	return false
}

func (n *node) moveCosts() (alive bool) {
	for alive = n.bound() < n.limit; alive; {
		if v, found := n.shrunk.Pop(); found {
			alive = n.settle(v) && n.projectAround(v)
		} else if n.dearer.Len() > 0 {
			_, v := n.dearer.Pop()
			n.isDearer[v] = false
			alive = n.passBack(v)
		} else if v, found := n.lonely.Pop(); found {
			alive = n.gather(v)
		} else if room := n.limit - n.bound(); room < n.prunedAt {
			n.prunedAt = room
			for v, at := range n.unaryAt {
				if n.cells[at+largestCell] >= room {
					alive = alive && n.settle(int32(v))
				}
			}
			n.work += 3 * int64(len(n.unaryAt))
		} else {
			break
		}
	}
	return alive
}

// settle moves the least unary cost of v to the bound, and removes the labels that pass the limit.
func (n *node) settle(v int32) (alive bool) {
	at, live, least := n.unaryAt[v], n.live(v), int64(top)
	for _, label := range live {
		least = min(least, n.cells[at+label])
	}
	n.work += 30 + 6*int64(len(live))
	room, largest := n.limit-n.bound(), int64(0)
	if least >= room {
		return false
	}
	for _, label := range slices.Backward(live) {
		cost := n.cells[at+label]
		if cost >= room {
			n.remove(v, label)
			continue
		}
		if largest = max(largest, cost-least); least > 0 {
			n.set(at+label, cost-least)
		}
	}
	if least > 0 {
		n.add(boundCell, least)
	}
	if largest != n.cells[at+largestCell] {
		n.set(at+largestCell, largest)
	}
	return true
}

// take moves the costs in scratch from a factor to the live labels of v.
func (n *node) take(v, given int32) (alive bool) {
	at, took := n.unaryAt[v], false
	for _, label := range n.live(v) {
		if cost := n.scratch[label]; cost > 0 {
			if took = true; n.cells[at+label] == 0 {
				n.gotDearer(v)
			}
			n.add(given+label, cost)
			n.add(at+label, cost)
		}
	}
	return !took || n.settle(v)
}

// projectAround gives each neighbour's labels the least that their factors with v now cost.
func (n *node) projectAround(v int32) (alive bool) {
	for i := range n.arcs[v] {
		// A pair with one label left at the other end has given, or will give, all to v.
		if a := n.arcs[v][i].turned(); n.size(a.self) > 1 || n.size(v) == 1 {
			if n.leastInPair(&a, false) && !n.takeFromPair(&a) {
				return false
			}
		}
	}
	for _, f := range n.larger[v] {
		if !n.projectLarger(f, v) {
			return false
		}
	}
	return true
}

// passBack moves the costs of v towards the earlier variables.
func (n *node) passBack(v int32) (alive bool) {
	if n.size(v) > 1 {
		n.lonely.Push(v)
	}
	for i := range n.arcs[v] {
		if u := n.arcs[v][i].other; n.size(u) > 1 && n.size(v) > 1 {
			if n.lonely.Push(u); u < v {
				if a := n.arcs[v][i].turned(); !n.pullThroughPair(&a) {
					return false
				}
			}
		}
	}
	for _, f := range n.larger[v] {
		first := -1
		for place, u := range slices.Backward(n.Scope(f)) {
			if n.size(u) > 1 && n.cells[n.freeAt[f]] > 1 {
				n.lonely.Push(u)
				first = place
			}
		}
		if first >= 0 && n.Scope(f)[first] != v && !n.pullThroughLarger(f, first) {
			return false
		}
	}
	n.work += 30 + 8*int64(len(n.arcs[v])+3*len(n.larger[v]))
	return true
}

// gather pulls the neighbours' costs to v, if none of its labels is free with all of them.
func (n *node) gather(v int32) (alive bool) {
	if n.size(v) == 1 || n.tiredAt[v] == n.propagations {
		return true
	}
	at := n.unaryAt[v]
	known := &n.support[at+sizeCell]
	if n.isLive(v, *known) && n.isFree(v, *known) {
		return true
	}
	for _, label := range n.live(v) {
		if label != *known && n.isFree(v, label) {
			*known = label
			return true
		}
	}
	before := n.bound()
	for i := range n.arcs[v] {
		if a := &n.arcs[v][i]; n.size(a.other) > 1 && !n.pullThroughPair(a) {
			return false
		}
	}
	for _, f := range n.larger[v] {
		if n.cells[n.freeAt[f]] > 1 && !n.pullThroughLarger(f, slices.Index(n.Scope(f), v)) {
			return false
		}
	}
	if n.bound()-before <= (n.limit-before)/leastGain {
		n.tiredAt[v] = n.propagations
	}
	return true
}

// isFree reports whether a label costs nothing, even with its neighbours' unary costs.
func (n *node) isFree(v, label int32) bool {
	if n.cells[n.unaryAt[v]+label] > 0 {
		return false
	}
	for i := range n.arcs[v] {
		if a := &n.arcs[v][i]; n.size(a.other) > 1 && n.leastInRows(a, []int32{label}, true) {
			return false
		}
	}
	for _, f := range n.larger[v] {
		if n.cells[n.freeAt[f]] > 1 {
			if n.leastInLarger(f, slices.Index(n.Scope(f), v), true); n.scratch[label] > 0 {
				return false
			}
		}
	}
	return true
}
