package forest

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/testgraph"
)

// trees checks the cover, and returns the vertices of each tree.
func trees(t *testing.T, g *graph.Graph) (all [][]int32) {
	t.Helper()
	nodes, root := Cover(g), 0
	edges, vertices := map[int32]bool{}, map[int32]bool{}
	for i, n := range nodes {
		if vertices[n.Vertex] = true; n.Parent < 0 {
			root, all = i, append(all, []int32{n.Vertex})
			continue
		}
		tree, above := &all[len(all)-1], nodes[n.Parent].Vertex
		ends := g.Edges[n.Edge]
		if int(n.Parent) < root || int(n.Parent) >= i || slices.Contains(*tree, n.Vertex) || edges[n.Edge] ||
			ends != (graph.Edge{above, n.Vertex}) && ends != (graph.Edge{n.Vertex, above}) {
			t.Fatalf("node %d does not fit: %v", i, nodes)
		}
		*tree, edges[n.Edge] = append(*tree, n.Vertex), true
	}
	if len(edges) != len(g.Edges) || len(vertices) != int(g.Vertices()) {
		t.Fatalf("%d edges and %d vertices are covered in %v", len(edges), len(vertices), g.Edges)
	}
	return all
}

func TestCoversAnyGraph(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		n := 1 + random.Int32N(30)
		trees(t, graph.New(n, testgraph.AddRandom(random, n, nil, random.IntN(4*int(n)))))
		var tree []graph.Edge
		for v := int32(1); v < n; v++ {
			tree = append(tree, graph.Edge{n - 1 - v, n - 1 - random.Int32N(v)})
		}
		if got := trees(t, graph.New(n, tree)); len(got) != 1 {
			t.Fatalf("seed %d: a tree was cut into %v", seed, got)
		}
	}
}

func TestAGridGivesRowsAndColumns(t *testing.T) {
	got := trees(t, graph.New(6, testgraph.Grid(2, 3)))
	if want := [][]int32{{0, 1, 2}, {3, 4, 5}, {0, 3}, {1, 4}, {2, 5}}; !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v", got)
	}
}
