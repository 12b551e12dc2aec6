// Package forest covers the edges of a graph with forests.
package forest

import (
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
)

// Node is a vertex in one tree of a cover.
type Node struct {
	Vertex int32
	Parent int32 // an earlier node of the same tree, or −1 for the root
	Edge   int32 // to the parent
	Forest int32
}

// Cover returns trees that hold each edge once, and each vertex at least once. They
// lie end to end, each starting with its root. On a grid that is numbered by rows
// they are the rows and columns. Elsewhere there are under twice as many forests as
// any cover needs.
func Cover(g *graph.Graph) []Node {
	if nodes := chains(g); nodes != nil {
		return nodes
	}
	// Each vertex gives its i-th edge to an earlier one to forest i, so none has a cycle.
	order := sparsestLast(g)
	seen := make([]bool, len(order))
	var forests [][]graph.Half
	for _, v := range order {
		i := 0
		for _, arc := range g.Around(v) {
			if !seen[arc.Head] {
				continue
			}
			if i == len(forests) {
				forests = append(forests, nil)
			}
			forests[i] = append(forests[i], arc.Half.Twin())
			i++
		}
		seen[v] = true
	}
	return lay(g, forests)
}

// sparsestLast orders the vertices so that the most edges from one to earlier ones
// are as few as can be.
func sparsestLast(g *graph.Graph) (order []int32) {
	var queue graph.Heap[int64]
	degree := make([]int64, g.Vertices()) // −1 once it is placed
	for v := range g.Vertices() {
		degree[v] = int64(len(g.Around(v)))
		queue.Push(degree[v], v)
	}
	for queue.Len() > 0 {
		if key, v := queue.Pop(); key == degree[v] {
			order, degree[v] = append(order, v), -1
			for _, arc := range g.Around(v) {
				if degree[arc.Head] > 0 {
					degree[arc.Head]--
					queue.Push(degree[arc.Head], arc.Head)
				}
			}
		}
	}
	slices.Reverse(order)
	return order
}

// Given is [Cover] for forests that are lists of edges, and may overlap. If one has a
// cycle, or an edge twice, it returns nil and that forest's index.
func Given(g *graph.Graph, forests [][]int32) (nodes []Node, cyclic int) {
	rooted := make([][]graph.Half, len(forests))
	for i, edges := range forests {
		// Only its own vertices are numbered, so that a small forest takes little time.
		ends, local := make([]graph.Edge, len(edges)), map[int32]int32{}
		for j, e := range edges {
			for end, v := range g.Edges[e] {
				if _, known := local[v]; !known {
					local[v] = int32(len(local))
				}
				ends[j][end] = local[v]
			}
		}
		order, through := graph.New(int32(len(local)), ends).BreadthFirst()
		for _, v := range order {
			if h := through[v]; h != graph.NoHalf {
				rooted[i] = append(rooted[i], graph.Half(2*edges[h.Edge()])+h&1)
			}
		}
		if len(rooted[i]) < len(edges) {
			return nil, i
		}
	}
	return lay(g, rooted), -1
}

// A grid of up to three dimensions, wrapped or not, has at most this many
// differences between the ends of its edges.
const gridStrides = 6

// chains covers a grid with one forest for each stride, or returns nil.
func chains(g *graph.Graph) []Node {
	var (
		strides []int32
		forests [][]graph.Half
	)
	for v := range g.Vertices() {
		for _, arc := range g.Around(v) {
			if arc.Head < v {
				continue
			}
			i := slices.Index(strides, arc.Head-v)
			if i < 0 {
				if i, strides, forests = len(strides), append(strides, arc.Head-v), append(forests, nil); i == gridStrides {
					return nil
				}
			}
			forests[i] = append(forests[i], arc.Half)
		}
	}
	// A small tree may have few strides too, and is better left whole.
	if len(g.Edges) < int(g.Vertices()) {
		return nil
	}
	return lay(g, forests)
}

// lay takes the half-edges from parent to child of each forest, parents first.
func lay(g *graph.Graph, forests [][]graph.Half) []Node {
	nodes := make([]Node, 0, len(g.Edges)+int(g.Vertices()))
	var roots []int32 // by node
	at := slices.Repeat([]int32{-1}, int(g.Vertices()))
	for i, forest := range forests {
		first := int32(len(nodes))
		for _, h := range forest {
			parent, child := g.Tail(h), g.Head(h)
			if at[parent] < first {
				at[parent], roots, nodes = int32(len(nodes)), append(roots, int32(len(nodes))), append(nodes, Node{parent, -1, -1, int32(i)})
			}
			at[child], roots, nodes = int32(len(nodes)), append(roots, roots[at[parent]]), append(nodes, Node{child, at[parent], h.Edge(), int32(i)})
		}
	}
	for v, node := range at {
		if node < 0 {
			roots, nodes = append(roots, int32(len(nodes))), append(nodes, Node{int32(v), -1, -1, 0})
		}
	}

	// A counting sort by root brings each tree together.
	next := make([]int32, len(nodes)+1)
	for _, root := range roots {
		next[root+1]++
	}
	for i := range nodes {
		next[i+1] += next[i]
	}
	sorted, place := make([]Node, len(nodes)), make([]int32, len(nodes))
	for i, node := range nodes {
		if node.Parent >= 0 {
			node.Parent = place[node.Parent]
		}
		place[i] = next[roots[i]]
		next[roots[i]]++
		sorted[place[i]] = node
	}
	return sorted
}
