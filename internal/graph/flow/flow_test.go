package flow_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/graph/flow"
)

// A flow that fills a cut proves both optimal.
func TestTheFlowFillsTheCut(t *testing.T) {
	var n flow.Network[int64]
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		vertices, most := 2+random.Int32N(200), 2+random.Int64N(30)
		n.Reset(int(vertices))
		for range random.Int32N(4 * vertices) {
			u := random.Int32N(vertices)
			n.Join(u, (u+1+random.Int32N(min(vertices-1, 9)))%vertices, random.Int64N(most), random.Int64N(most))
		}
		for hub := range min(vertices, int32(seed%4)) {
			for v := hub + 1; v < vertices; v++ {
				n.Join(hub, v, random.Int64N(most), random.Int64N(most))
			}
		}
		for v := range n.Supply {
			n.Supply[v] = (random.Int64N(41) - 20) * random.Int64N(2)
		}
		capacity, supply := slices.Clone(n.Capacity), slices.Clone(n.Supply)
		if !n.Maximise(t.Context()) {
			t.Fatal("interrupted")
		}
		g := graph.New(vertices, n.Edges)
		for v := range vertices {
			left := supply[v]
			for _, arc := range g.Around(v) {
				h := arc.Half
				if left -= capacity[h] - n.Capacity[h]; n.Capacity[h] < 0 || n.Capacity[h]+n.Capacity[h^1] != capacity[h]+capacity[h^1] {
					t.Fatalf("seed %d: half-edge %d is overfull", seed, h)
				}
				if n.FromSource(v) && !n.FromSource(arc.Head) && n.Capacity[h] > 0 {
					t.Fatalf("seed %d: half-edge %d of the cut has room", seed, h)
				}
			}
			if left != n.Supply[v] || left*supply[v] < 0 || left != 0 && n.FromSource(v) != (left > 0) {
				t.Fatalf("seed %d: vertex %d has %d of %d left, and reports %d", seed, v, left, supply[v], n.Supply[v])
			}
		}
	}
}
