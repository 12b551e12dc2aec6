package planarity

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/testgraph"
)

// hananiTutte decides planarity by linear algebra. With the vertices on a circle,
// the graph is planar if pulling edges over vertices can make every two disjoint
// edges cross an even number of times.
func hananiTutte(g *graph.Graph) bool {
	n, pivots := int(g.Vertices()), map[int]*big.Int{}
	for i, e := range g.Edges {
		for j, f := range g.Edges[:i] {
			if slices.Contains(e[:], f[0]) || slices.Contains(e[:], f[1]) {
				continue
			}
			row := new(big.Int) // bit 0 is the right-hand side
			if between := func(v int32) bool { return (e[0] < v) != (e[1] < v) }; between(f[0]) != between(f[1]) {
				row.SetBit(row, 0, 1)
			}
			for end := range 2 {
				row.SetBit(row, 1+i*n+int(f[end]), 1).SetBit(row, 1+j*n+int(e[end]), 1)
			}
			for pivots[row.BitLen()] != nil {
				row.Xor(row, pivots[row.BitLen()])
			}
			if row.BitLen() == 1 {
				return false
			}
			if row.BitLen() > 1 {
				pivots[row.BitLen()] = row
			}
		}
	}
	return true
}

// checkEuler returns an error unless the embedding is a rotation system in which
// each component with an edge has V − E + F = 2.
func checkEuler(g *graph.Graph, embedding Embedding) error {
	_, through := g.BreadthFirst()
	excess, walked := -len(g.Edges), make([]bool, len(embedding))
	for first := range embedding {
		if !walked[first] {
			excess++
		}
		for h := graph.Half(first); !walked[h]; h = embedding[h.Twin()] {
			walked[h] = true
		}
	}
	for v := range g.Vertices() {
		around := g.Around(v)
		if len(around) == 0 {
			continue
		}
		h := around[0].Half
		for i := range around {
			if h = embedding[h]; g.Tail(h) != v || (h == around[0].Half) != (i == len(around)-1) {
				return fmt.Errorf("the edges round vertex %d form no single ring", v)
			}
		}
		if excess++; through[v] == graph.NoHalf {
			excess -= 2
		}
	}
	if excess != 0 {
		return fmt.Errorf("V − E + F is off by %d", excess)
	}
	return checkFaces(g, embedding)
}

// checkFaces returns an error unless each face enters and leaves each of its vertices once.
func checkFaces(g *graph.Graph, embedding Embedding) error {
	face, _ := embedding.Faces(g)
	enters, leaves := map[[2]int32]int{}, map[[2]int32]int{}
	for h, f := range face {
		enters[[2]int32{f, g.Head(graph.Half(h))}]++
		leaves[[2]int32{f, g.Tail(graph.Half(h))}]++
	}
	for at, count := range enters {
		if count != 1 || leaves[at] != 1 {
			return fmt.Errorf("face %d is no simple cycle at vertex %d", at[0], at[1])
		}
	}
	return nil
}

func TestAgreesWithHananiTutteNearTheThreshold(t *testing.T) {
	const samples = 3000
	planar := 0
	for seed := range uint64(samples) {
		random := rand.New(rand.NewPCG(seed, 0))
		n := 1 + random.Int32N(24)
		edges := testgraph.AddRandom(random, n, nil, int(n)*3/2+4)
		if seed%2 == 0 {
			edges = testgraph.AddRandom(random, n, testgraph.Planar(random, n, 0.5+random.Float64()/2), 1+random.IntN(3))
		}
		g := graph.New(n, edges)
		embedding, got := Embed(g)
		if want := hananiTutte(g); got != want || IsPlanar(g) != want {
			t.Fatalf("seed %d: planar is %t, but the oracle says %t", seed, got, want)
		}
		if !got {
			continue
		}
		if planar++; checkEuler(g, embedding) != nil {
			t.Fatalf("seed %d: %v", seed, checkEuler(g, embedding))
		}
	}
	if planar < samples/3 || planar > 2*samples/3 {
		t.Errorf("%d of %d graphs are planar, which is not near the threshold", planar, samples)
	}
}

func TestLargePlanarGraphsSatisfyEuler(t *testing.T) {
	graphs := []*graph.Graph{graph.New(0, nil), graph.New(250_000, testgraph.Grid(500, 500))}
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		n := 1 + random.Int32N(500)
		graphs = append(graphs, graph.New(n, testgraph.Planar(random, n, 0.2+random.Float64())))
	}
	for i, g := range graphs {
		embedding, planar := Embed(g)
		if !planar {
			t.Fatalf("graph %d is planar", i)
		}
		if err := checkEuler(g, embedding); err != nil {
			t.Fatalf("graph %d: %v", i, err)
		}
	}
}

func TestOneEdgeAcrossAGridIsNotPlanar(t *testing.T) {
	if IsPlanar(graph.New(10_000, append(testgraph.Grid(100, 100), graph.Edge{5050, 5252}))) {
		t.Error("it passed")
	}
}

func BenchmarkEmbedGrid(b *testing.B) {
	for _, side := range []int32{100, 316, 1000, 3162} {
		b.Run(fmt.Sprint(side), func(b *testing.B) {
			g := graph.New(side*side, testgraph.Grid(side, side))
			for b.Loop() {
				Embed(g)
			}
		})
	}
}

func TestSubgraphIsPlanarAndMaximal(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 2))
		n, small := int32(1500), seed > 1 // a large one runs out of budget
		if small {
			n = 5 + random.Int32N(25)
		}
		g := graph.New(n, testgraph.AddRandom(random, n, nil, 4*int(n)))
		s, all := NewSubgraph(g, IsPlanar(g)), make([]int32, len(g.Edges))
		for e := range all {
			all[e] = int32(e)
		}
		s.AddEach(all)
		var kept []graph.Edge
		for e, ends := range g.Edges {
			if s.Has(int32(e)) {
				kept = append(kept, ends)
			}
		}
		if !IsPlanar(graph.New(n, kept)) || len(kept) < int(n)/2 {
			t.Fatalf("seed %d: the subgraph of %d edges is not planar, or too small", seed, len(kept))
		}
		for e, ends := range g.Edges {
			if small && !s.Has(int32(e)) && IsPlanar(graph.New(n, append(kept, ends))) {
				t.Fatalf("seed %d: edge %d would have fitted", seed, e)
			}
		}
	}
}
