package planarity

import (
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
)

// Subgraph is a set of a graph's edges that grows while it stays planar.
//
// Each addition tests the component that it would make. To keep the time linear
// those tests have a budget, past which only small components may grow.
type Subgraph struct {
	graph  *graph.Graph
	planar bool // the whole graph is, so nothing needs a test
	budget int  // in edges tested
	has    []bool

	component []int32   // by vertex
	members   [][]int32 // by component: its edges
	local     []int32   // by vertex: its number in the graph being tested, plus 1
}

const (
	leastBudget, budgetPerEdge = 1 << 18, 32
	smallComponent             = 64
)

// NewSubgraph returns the empty subgraph of g. planar is what [IsPlanar] says of g.
func NewSubgraph(g *graph.Graph, planar bool) *Subgraph {
	s := &Subgraph{graph: g, planar: planar, budget: leastBudget + budgetPerEdge*len(g.Edges), has: make([]bool, len(g.Edges))}
	if !planar {
		s.component, s.members, s.local = make([]int32, g.Vertices()), make([][]int32, g.Vertices()), make([]int32, g.Vertices())
		for v := range s.component {
			s.component[v] = int32(v)
		}
	}
	return s
}

// Has reports whether the edge has been added.
func (s *Subgraph) Has(edge int32) bool { return s.has[edge] }

// Add adds all of the edges, which must be distinct, or none, and says which.
func (s *Subgraph) Add(edges []int32) bool {
	if !s.planar {
		edges = slices.DeleteFunc(slices.Clone(edges), s.Has)
		if len(edges) > 0 && !s.admits(edges) {
			return false
		}
		for _, e := range edges {
			s.unite(e)
		}
	}
	for _, e := range edges {
		s.has[e] = true
	}
	return true
}

// AddEach adds the edges in turn, but for those that do not fit. It tries many at
// once, so that few misfits take few tests.
func (s *Subgraph) AddEach(edges []int32) {
	if !s.Add(edges) && len(edges) > 1 {
		s.AddEach(edges[:len(edges)/2])
		s.AddEach(edges[len(edges)/2:])
	}
}

func (s *Subgraph) admits(fresh []int32) bool {
	if s.budget < 0 && len(fresh) > smallComponent {
		return false
	}
	var touched []int32
	for _, e := range fresh {
		touched = append(touched, s.component[s.graph.Edges[e][0]], s.component[s.graph.Edges[e][1]])
	}
	slices.Sort(touched)
	touched = slices.Compact(touched)
	size := len(fresh)
	for _, c := range touched {
		size += len(s.members[c])
	}
	switch {
	case s.budget < 0 && size > smallComponent:
		return false
	case len(fresh) == 1 && len(touched) == 2: // a bridge
		return true
	}
	s.budget -= size

	edges, vertices := make([]graph.Edge, 0, size), make([]int32, 0, size+1)
	add := func(list []int32) {
		for _, e := range list {
			ends := s.graph.Edges[e]
			for i, v := range ends {
				if s.local[v] == 0 {
					vertices = append(vertices, v)
					s.local[v] = int32(len(vertices))
				}
				ends[i] = s.local[v] - 1
			}
			edges = append(edges, ends)
		}
	}
	for _, c := range touched {
		add(s.members[c])
	}
	add(fresh)
	for _, v := range vertices {
		s.local[v] = 0
	}
	return IsPlanar(graph.New(int32(len(vertices)), edges))
}

// unite adds an edge, and merges the smaller of its ends' components into the larger.
func (s *Subgraph) unite(edge int32) {
	ends := s.graph.Edges[edge]
	large, small := s.component[ends[0]], s.component[ends[1]]
	if len(s.members[large]) < len(s.members[small]) {
		large, small = small, large
	}
	var moved []int32
	if small != large {
		moved, s.members[small] = s.members[small], nil
	}
	for _, e := range append(moved, edge) {
		s.component[s.graph.Edges[e][0]], s.component[s.graph.Edges[e][1]] = large, large
		s.members[large] = append(s.members[large], e)
	}
}
