package cluster

import (
	"context"
	"slices"

	"github.com/taut-mrf/taut/internal/cycle"
	"github.com/taut-mrf/taut/internal/dual"
)

// Triangulate returns the new clusters that enforce the state's most frustrated
// cycles, of any length. They may need pairs that the problem lacks. work is the
// most that one message from each may cost in all.
func Triangulate(ctx context.Context, s *dual.State, most int, work int64) (clusters []dual.Cycle) {
	known := knownClusters(s)
	add := func(variables ...int32) {
		c := canonical(variables...)
		sorted := slices.Sorted(slices.Values(variables))
		if needed := dual.CycleWork(s.Problem(), &c); !known[c] && needed <= work && len(slices.Compact(sorted)) == len(variables) {
			clusters, known[c], work = append(clusters, c), true, work-needed
		}
	}
	// Many of them are cycles of clusters that are there, but have yet to settle.
	const candidates = 8
	taken := 0
	for _, c := range cycle.Frustrated(ctx, s.Problem(), s.NewGauge().Belief, candidates*most) {
		before, ring := len(clusters), make([]int32, len(c.Steps))
		for i, step := range c.Steps {
			ring[i] = step.Variable
		}
		// A zigzag of chords leaves triangles, or the cycle whole if it is a square.
		for turn := 0; len(c.Steps) > 4 && len(ring) > 3; turn++ {
			last := len(ring) - 1
			if turn%2 == 0 {
				add(ring[last], ring[0], ring[1])
				ring = ring[1:]
			} else {
				add(ring[last-1], ring[last], ring[0])
				ring = ring[:last]
			}
		}
		if add(ring...); len(clusters) > before {
			if taken++; taken == most {
				break
			}
		}
	}
	return clusters
}
