package method

import (
	"cmp"
	"context"
	"slices"

	"github.com/taut-mrf/taut/internal/cluster"
	"github.com/taut-mrf/taut/internal/cycle"
	"github.com/taut-mrf/taut/internal/dual"
)

// The defaults of Sontag's solver. A model of more than a thousand variables gets
// more additions a round, or the rounds would grow with its size.
const (
	mplpFirstIterations  = 200
	mplpRoundIterations  = 20
	mplpPerRound         = 20
	variablesPerAddition = 50
)

// mplp08 is Sontag et al. (2008): each round adds the most frustrated triangles and
// 4-cycles.
func mplp08(ctx context.Context, job Job) error { return mplp(ctx, job, (*ascent).shortCycles) }

// mplp12 is Sontag, Choe and Li (2012): each round adds the most frustrated cycles of
// any length in the k-projection graph or, if there are none, short ones.
func mplp12(ctx context.Context, job Job) error {
	return mplp(ctx, job, func(a *ascent, ctx context.Context, most int, room int64) []dual.Cycle {
		if cycle.Bytes(a.problem)+8*int64(a.problem.Entries()) < a.spare() { // with the gauge's beliefs
			if clusters := cluster.Triangulate(ctx, a.state, most, room); len(clusters) > 0 {
				return clusters
			}
		}
		return a.shortCycles(ctx, most, room)
	})
}

func (a *ascent) shortCycles(ctx context.Context, most int, room int64) []dual.Cycle {
	factorWork, clusterWork := a.state.RegionWork()
	cycles, _ := cluster.Choose(ctx, a.state, cluster.Request{
		Near:       slices.Repeat([]bool{true}, int(a.problem.Variables())),
		SearchWork: leastSearchWork + mplpRoundIterations*(factorWork+clusterWork), ClusterWork: room, Most: most,
	}, a.random)
	return cycles
}

func mplp(ctx context.Context, job Job, choose func(a *ascent, ctx context.Context, most int, room int64) []dual.Cycle) error {
	a := newAscent(ctx, job)
	a.start(ctx)
	a.sweep = (*dual.State).MPLP
	most := cmp.Or(job.PerRound, max(mplpPerRound, int(a.problem.Variables())/variablesPerAddition))
	iterations := cmp.Or(job.FirstIterations, mplpFirstIterations)
	progress := review{patience: 4 * min(iterations, 1<<40), ofGap: 1e-3}
	for round := 1; ; round++ {
		for left := iterations; left > 0 && !a.over(ctx); left -= mplpRoundIterations {
			if a.climb(ctx, min(left, mplpRoundIterations)); !a.over(ctx) {
				a.round(nil)
			}
		}
		goesOn := !a.over(ctx) && job.beginsRound(round)
		if a.over(ctx) || progress.hasStalled(a) {
			return nil
		}
		if goesOn {
			if added := choose(a, ctx, min(most, 1<<24), a.clusterRoom()); len(added) > 0 && ctx.Err() == nil {
				a.adopt(a.state.WithCycles(func(int) bool { return true }, added))
			}
		}
		iterations = cmp.Or(job.RoundIterations, mplpRoundIterations)
	}
}
