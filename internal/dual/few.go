package dual

import (
	"math"

	"github.com/taut-mrf/taut/internal/kernel"
)

func (g *graph) hasFewLabels(scope []int32) bool {
	for _, v := range scope {
		if g.problem.Labels[v] > kernel.Few {
			return false
		}
	}
	return true
}

// findWays prepares the links that the kernels for few labels can serve.
func (g *graph) findWays() {
	if g.memorySize > math.MaxInt32 {
		return
	}
	for id := g.problem.Variables(); id < int32(len(g.regions)); id++ {
		r, scope := &g.regions[id], g.scope(id)
		if !r.fewPair && (!g.isCycle(id) || !g.hasFewLabels(scope)) {
			continue
		}
		if g.ways == nil {
			g.ways = make([]kernel.Way, len(g.links))
		}
		down := g.childLinks(r)
		for slot, i := range down {
			way := &g.ways[i]
			g.links[i].few = true
			if !g.isCycle(id) {
				way.Tables[0] = int32(r.memory) + r.parents*r.size
				way.Tables[1], way.Turned = int32(g.links[down[1-slot]].memory), uint8(slot)
				way.SetLabels(0, int(g.problem.Labels[scope[1-slot]]))
				way.SetLabels(1, int(g.problem.Labels[scope[slot]]))
				continue
			}
			var path kernel.Path
			slots := around(&path, g.problem.Labels, scope, slot)
			way.Hops = uint8(path.Hops)
			way.SetLabels(0, path.Labels[0])
			for hop := range path.Hops {
				way.Tables[hop] = int32(g.links[down[slots[hop]]].memory)
				way.SetLabels(hop+1, path.Labels[hop+1])
				if path.Turned[hop] {
					way.Turned |= 1 << hop
				}
			}
		}
	}
	for f := range g.problem.Factors() {
		r := &g.regions[f]
		r.few = r.parents > 0
		for _, l := range g.parentLinks(r) {
			r.few = r.few && l.few
		}
	}
}
