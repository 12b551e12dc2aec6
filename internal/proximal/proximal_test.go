package proximal

import (
	"math"
	"slices"
	"testing"
)

func bound(p *Program) float64 {
	prices := make([]float64, len(p.costs))
	sum := p.Price(prices, nil)
	for pair := range slices.Chunk(prices, 2) {
		sum.Add(min(pair[0], pair[1]))
	}
	return sum.Lower()
}

// The cheapest fractional cover of an odd ring's edges has ½ on each vertex.
func TestReachesTheOptimumOfRingCovers(t *testing.T) {
	const rings, size = 3000, 7
	for _, threads := range []int{1, 2, 5} {
		for _, equations := range []bool{false, true} {
			p := New(slices.Repeat([]float64{3, 0}, rings*size), 0.3, threads)
			for v := range Literal(rings * size) {
				if row := []Literal{2 * v, 2 * (v/size*size + (v+1)%size)}; equations {
					p.Equate(row, -1, 2)
				} else if !p.Add(row) || p.Add([]Literal{row[1], row[0]}) {
					t.Fatalf("row %v is not added exactly once", row)
				}
			}
			const want = 1.5 * rings * size
			for range 6 {
				if p.Sweep(t.Context(), 20, 2); p.Check() != nil || bound(p) > want {
					t.Fatalf("%d threads: bound %v, want %v: %v", threads, bound(p), want, p.Check())
				}
			}
			if bound(p) < want*(1-1e-5) || math.Abs(float64(p.Value(0))-0.5) > 1e-3 {
				t.Errorf("%d threads: bound %v and value %v, want %v and ½", threads, bound(p), p.Value(0), want)
			}
		}
	}
}

func TestSettledRowsSleepAndIdleOnesGo(t *testing.T) {
	p := New([]float64{1, 0, 5, 0, 0, 5}, 0.1, 1)
	p.Add([]Literal{0, 2})
	p.Add([]Literal{2, 4})
	for range 4 {
		p.Sweep(t.Context(), 50, 1)
	}
	if awake := len(p.blocks[0].rows); len(p.rows) != 1 || awake != 0 || bound(p) != 1 {
		t.Errorf("%d rows, %d awake, bound %v; want 1, 0, 1", len(p.rows), awake, bound(p))
	}
	p.SetCost(0, 9)
	for range 4 {
		p.Sweep(t.Context(), 50, 1)
	}
	if err := p.Check(); err != nil || bound(p) != 5 {
		t.Errorf("after a change of cost: bound %v, want 5: %v", bound(p), err)
	}
}
