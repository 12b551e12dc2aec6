package method

import (
	"context"

	"github.com/taut-mrf/taut/internal/cluster"
)

const (
	// Small problems may spend this much on one round's search for clusters, and
	// on one message from each that they add.
	leastSearchWork  = 1 << 22
	leastClusterWork = 1 << 18
	// Clusters may cost this much in all, or this many times the bare problem.
	clusterWorkCap   = 1 << 25
	clusterWorkRatio = 16
	// A cluster takes up to 12 bytes per unit of its work, and twice that while the
	// state is rebuilt.
	clusterBytesPerWork = 24
	// A cluster is idle if it holds less than this part of an even share of the gap.
	idleShare = 1e-3
)

// clusterRoom returns the work of one message from each of the clusters that may yet
// be added.
func (a *ascent) clusterRoom() int64 {
	factorWork, clusterWork := a.state.RegionWork()
	return min(max(clusterWorkCap, clusterWorkRatio*factorWork)-clusterWork, a.spare()/clusterBytesPerWork)
}

// tighten adds clusters around the unsettled variables.
func (r *autoRun) tighten(ctx context.Context) {
	near, _ := r.unsettled(1)
	factorWork, clusterWork := r.state.RegionWork()
	room := min(r.clusterRoom(), (r.spare()-r.reserved)/clusterBytesPerWork)
	if room < 0 {
		return
	}
	// Each round may about double the work of a sweep.
	cycles, all := cluster.Choose(ctx, r.state, cluster.Request{
		Near:        near,
		SearchWork:  leastSearchWork + 8*(factorWork+clusterWork),
		ClusterWork: min(room, leastClusterWork+factorWork+clusterWork/2),
	}, r.random)

	// When there are more candidates than room, idle clusters make way.
	dropped := make([]bool, len(r.state.Cycles()))
	changed := len(cycles) > 0
	if !all {
		for c := range dropped {
			dropped[c] = r.state.Held(c) <= idleShare*r.gap()/float64(len(dropped))
			changed = changed || dropped[c]
		}
	}
	if changed && ctx.Err() == nil {
		r.adopt(r.state.WithCycles(func(c int) bool { return !dropped[c] }, cycles))
	}
}
