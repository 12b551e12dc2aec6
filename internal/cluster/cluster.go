// Package cluster chooses the triangles and 4-cycles that tighten a relaxation.
//
// It takes all the cycles near where the relaxation is loose, since one that shows
// no gain alone often does with its neighbours. If they cost too much, it ranks
// them by frustration, as in Sontag et al. (2008).
package cluster

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/taut-mrf/taut/internal/dual"
)

// Request says where to look for clusters, and how hard.
type Request struct {
	Near        []bool // by variable: a candidate must hold one of these
	SearchWork  int64  // the most to spend on finding and ranking
	ClusterWork int64  // the most that one message from each new cluster may cost in all
	Most        int    // the most clusters to return; 0 means no limit
}

type candidate struct {
	cycle dual.Cycle
	worth float64 // frustration per unit of work
	work  int64
}

func knownClusters(s *dual.State) map[dual.Cycle]bool {
	known := make(map[dual.Cycle]bool, len(s.Cycles()))
	for _, c := range s.Cycles() {
		known[c] = true
	}
	return known
}

// Choose returns new clusters for the state. It also reports whether the budgets
// left room for all that qualify.
func Choose(ctx context.Context, s *dual.State, req Request, random *rand.Rand) (cycles []dual.Cycle, all bool) {
	p, known := s.Problem(), knownClusters(s)
	var roots []int32
	for v, near := range req.Near {
		if near {
			roots = append(roots, int32(v))
		}
	}

	var found []candidate
	walk := newWalker(p, random)
	all = true
	var spent, total int64
	for i, root := range roots {
		if ctx.Err() != nil {
			return nil, false
		}
		// Each root may use an equal part of what is left, and a little more,
		// since the first ones have the most cycles to themselves.
		allowance := 2 * (req.SearchWork - spent) / int64(len(roots)-i+1)
		used, whole := walk.cyclesThrough(root, allowance, func(c dual.Cycle) int64 {
			if known[c] {
				return 0
			}
			work := dual.CycleWork(p, &c)
			if work > req.ClusterWork {
				return 0
			}
			found = append(found, candidate{cycle: c, work: work})
			total += work
			return work
		})
		spent, all = spent+used, all && whole
	}
	s.AddWork(spent - total)

	if total > req.ClusterWork || req.Most > 0 {
		gauge := s.NewGauge()
		for i := 0; i < len(found) && ctx.Err() == nil; i++ {
			found[i].worth = gauge.Frustration(&found[i].cycle) / float64(found[i].work)
		}
		slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Compare(b.worth, a.worth) })
	}
	room := req.ClusterWork
	for _, c := range found {
		if c.work > room || req.Most > 0 && len(cycles) == req.Most {
			all = false
			continue
		}
		cycles, room = append(cycles, c.cycle), room-c.work
	}
	// Clusters that lie together in the model lie together in memory.
	slices.SortFunc(cycles, func(a, b dual.Cycle) int { return slices.Compare(a[:], b[:]) })
	return cycles, all
}
