// Package graph holds the undirected graph that the packages below it work on.
// They know nothing of models.
package graph

import "slices"

// Edge joins two different vertices.
type Edge = [2]int32

// Half is an edge in one direction: 2e leads from the first vertex of edge e to
// the second, and 2e+1 back.
type Half int32

// NoHalf stands for no edge.
const NoHalf Half = -1

// Edge returns the index of the edge.
func (h Half) Edge() int32 { return int32(h >> 1) }

// Twin returns the other direction.
func (h Half) Twin() Half { return h ^ 1 }

// Arc is a half-edge with the vertex that it leads to.
type Arc struct {
	Head int32
	Half Half
}

// Graph changes only by [Graph.Reset].
type Graph struct {
	Edges []Edge
	start []int32 // by vertex, into arcs
	arcs  []Arc
}

// New returns the graph with the given edges, and keeps the slice.
func New(vertices int32, edges []Edge) *Graph {
	g := &Graph{}
	g.Reset(vertices, edges)
	return g
}

// Reset is [New] in the memory of an old graph.
func (g *Graph) Reset(vertices int32, edges []Edge) {
	start := slices.Grow(g.start[:0], int(vertices)+2)[:vertices+2]
	clear(start)
	for _, e := range edges {
		start[e[0]+2]++
		start[e[1]+2]++
	}
	for v := range vertices {
		start[v+2] += start[v+1]
	}
	arcs := slices.Grow(g.arcs[:0], 2*len(edges))[:2*len(edges)]
	for i, e := range edges {
		for end, v := range e {
			arcs[start[v+1]] = Arc{e[1-end], Half(2*i + end)}
			start[v+1]++
		}
	}
	*g = Graph{edges, start[:vertices+1], arcs}
}

// Vertices returns the number of vertices.
func (g *Graph) Vertices() int32 { return int32(len(g.start) - 1) }

// Around returns the arcs that leave v, in the order of their edges.
func (g *Graph) Around(v int32) []Arc { return g.arcs[g.start[v]:g.start[v+1]] }

// Tail returns the vertex that h leaves.
func (g *Graph) Tail(h Half) int32 { return g.Edges[h>>1][h&1] }

// Head returns the vertex that h leads to.
func (g *Graph) Head(h Half) int32 { return g.Tail(h.Twin()) }

// BreadthFirst returns all vertices, one component after another, and by vertex
// the half-edge that it was reached through, or NoHalf if it came first.
func (g *Graph) BreadthFirst() (order []int32, through []Half) {
	n := g.Vertices()
	order, through = make([]int32, 0, n), make([]Half, n)
	seen := make([]bool, n)
	for root := range n {
		if seen[root] {
			continue
		}
		head := len(order)
		for order, seen[root], through[root] = append(order, root), true, NoHalf; head < len(order); head++ {
			for _, arc := range g.Around(order[head]) {
				if !seen[arc.Head] {
					order, seen[arc.Head], through[arc.Head] = append(order, arc.Head), true, arc.Half
				}
			}
		}
	}
	return order, through
}

// Rooted is [Graph.BreadthFirst] for a forest. It returns nil if there is a cycle.
func (g *Graph) Rooted() (order []int32, fromParent []Half) {
	order, fromParent = g.BreadthFirst()
	unused := len(g.Edges)
	for _, h := range fromParent {
		if h != NoHalf {
			unused--
		}
	}
	if unused > 0 {
		return nil, nil
	}
	return order, fromParent
}

// Components returns the connected parts of the marked vertices, each ascending, and by vertex
// the part that it is in, or −1.
func Components(marked []bool, neighbours func(v int32, visit func(u int32))) (component []int32, members [][]int32) {
	component = slices.Repeat([]int32{-1}, len(marked))
	queue := make([]int32, 0, len(marked))
	claim := func(v int32) {
		if marked[v] && component[v] < 0 {
			component[v], queue = int32(len(members)), append(queue, v)
		}
	}
	for seed := range marked {
		start := len(queue)
		claim(int32(seed))
		for head := start; head < len(queue); head++ {
			neighbours(queue[head], claim)
		}
		if start < len(queue) {
			slices.Sort(queue[start:])
			members = append(members, queue[start:])
		}
	}
	return component, members
}

// AreComponentsWithin reports whether none has more than that many vertices.
func AreComponentsWithin(vertices int32, most int, neighbours func(v int32, visit func(u int32))) bool {
	reached := NewQueue(vertices)
	push := reached.Push
	for root := range vertices {
		start := len(reached.Came)
		for push(root); reached.Waiting() > 0; neighbours(reached.Next(), push) {
			if len(reached.Came)-start > most {
				return false
			}
		}
	}
	return true
}
