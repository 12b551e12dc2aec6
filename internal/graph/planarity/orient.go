package planarity

import (
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
)

const none = -1

// orientation is a depth-first forest. Tree edges point away from the roots, and
// back edges towards them.
type orientation struct {
	graph  *graph.Graph
	height []int32 // by vertex
	parent []int32 // by vertex: the tree edge into it
	edges  []edge

	start []int32 // by vertex, into out
	out   []int32 // the edges that leave each vertex, by nesting
}

type edge struct {
	half graph.Half
	// low and second are the least heights that back edges return to from it or
	// its subtree, and at most the height of its tail.
	low, second int32
	nesting     int32 // among edges with one tail, the greater lies inside

	// Its side is that of the edge ref, or the opposite if left is set.
	ref    int32
	left   bool
	lowest int32 // the back edge that returns to low
	bottom int32 // the number of conflicts when it was entered
}

func orient(g *graph.Graph) orientation {
	n := g.Vertices()
	o := orientation{
		graph: g, height: slices.Repeat([]int32{none}, int(n)), parent: slices.Repeat([]int32{none}, int(n)),
		edges: make([]edge, len(g.Edges)), start: make([]int32, n+1), out: make([]int32, len(g.Edges)),
	}
	done := make([]int32, n) // arcs, by vertex
	for v := range n {
		if o.height[v] != none {
			continue
		}
		for o.height[v] = 0; ; {
			around := g.Around(v)
			if int(done[v]) == len(around) {
				e := o.parent[v]
				if e == none {
					break
				}
				v = g.Tail(o.edges[e].half)
				o.finish(v, e)
				continue
			}
			arc, here := around[done[v]], o.height[v]
			done[v]++
			switch e, there := arc.Half.Edge(), o.height[arc.Head]; {
			case there == none:
				o.edges[e] = edge{half: arc.Half, low: here, second: here, ref: none}
				v, o.height[arc.Head], o.parent[arc.Head] = arc.Head, here+1, e
			case there < here-1:
				o.edges[e] = edge{half: arc.Half, low: there, second: here, ref: none}
				o.finish(v, e)
			}
		}
	}
	for v := range n {
		o.start[v+1] += o.start[v]
	}
	o.sortByNesting()
	return o
}

// finish passes the low points of an edge from v up to the tree edge into v.
func (o *orientation) finish(v, e int32) {
	done := &o.edges[e]
	o.start[v+1]++
	if done.nesting = 2 * done.low; done.second < o.height[v] {
		done.nesting++
	}
	if o.parent[v] == none {
		return
	}
	switch above := &o.edges[o.parent[v]]; {
	case done.low < above.low:
		above.low, above.second = done.low, min(above.low, done.second)
	case done.low > above.low:
		above.second = min(above.second, done.low)
	default:
		above.second = min(above.second, done.second)
	}
}

// sortByNesting fills in out, by a counting sort.
func (o *orientation) sortByNesting() {
	var least, most int32
	for i := range o.edges {
		least, most = min(least, o.edges[i].nesting), max(most, o.edges[i].nesting)
	}
	next := make([]int32, int(most)-int(least)+2)
	for i := range o.edges {
		next[o.edges[i].nesting-least+1]++
	}
	for i := range len(next) - 1 {
		next[i+1] += next[i]
	}
	sorted := make([]graph.Half, len(o.edges))
	for i := range o.edges {
		at := &next[o.edges[i].nesting-least]
		sorted[*at] = o.edges[i].half
		*at++
	}
	next = append(next[:0], o.start...)
	for _, h := range sorted {
		at := &next[o.graph.Tail(h)]
		o.out[*at] = h.Edge()
		*at++
	}
}

// walk goes depth first through the edges in the order of out. It calls enter on
// each edge e from v, and leave once past it and its subtree. It stops, and returns
// false, as soon as either does.
func (o *orientation) walk(enter func(v, e int32, isTree bool) bool, leave func(v, e int32) bool) bool {
	next := slices.Clone(o.start)
	for v := range o.graph.Vertices() {
		for height := o.height[v]; height == 0 && (o.parent[v] != none || next[v] < o.start[v+1]); {
			e := o.parent[v]
			if next[v] == o.start[v+1] {
				v = o.graph.Tail(o.edges[e].half)
			} else {
				e = o.out[next[v]]
				next[v]++
				head := o.graph.Head(o.edges[e].half)
				isTree := o.parent[head] == e
				if !enter(v, e, isTree) {
					return false
				}
				if isTree {
					v = head
					continue
				}
			}
			if !leave(v, e) {
				return false
			}
		}
	}
	return true
}
