package method

import (
	"math"

	"github.com/taut-mrf/taut/internal/numeric"
	"github.com/taut-mrf/taut/internal/problem"
)

// prune drops the labels that no labelling as good as the best can have: those
// whose reduced cost, added to the same state's bound, is above the ceiling. It
// looks each time the gap has halved, and acts if that halves the problem.
func (r *autoRun) prune() {
	if r.gap() >= r.prunedAt/2 {
		return
	}
	r.prunedAt = r.gap()
	if kept := r.keptLabels(r.record.Ceiling()); kept != nil {
		if before, after := sizes(r.problem, kept); 2*after <= before && before > 0 && r.canRestrict(kept) {
			r.adopt(r.state.Restrict(kept))
		}
	}
}

// keptLabels lists those that a labelling within the ceiling may have. If a variable has none, that is a proof, and
// it returns nil.
func (r *autoRun) keptLabels(ceiling float64) [][]int32 {
	p := r.problem
	room := -numeric.AddDown(r.state.Bound(), -ceiling)
	var all []int32
	ends := make([]int, 0, p.Variables())
	for _, costs := range r.state.ReducedCosts() {
		start := len(all)
		for label, cost := range costs {
			if cost <= room && !math.IsInf(cost, 1) {
				all = append(all, int32(label))
			}
		}
		if len(all) == start {
			// Nothing is as good as the best labelling, or allowed if there is none.
			r.record.Raise(math.Inf(1))
			return nil
		}
		ends = append(ends, len(all))
	}
	kept, start := make([][]int32, len(ends)), 0
	for v, end := range ends {
		kept[v], start = all[start:end], end
	}
	return kept
}

// canRestrict reports whether there is room for a state over the kept labels, and for the tables that change.
func (r *autoRun) canRestrict(kept [][]int32) bool {
	const bytesPerEntry = 10 // with the padding
	p, tables, links, linksLeft := r.problem, int64(0), int64(1), int64(0)
	for f := range p.Factors() {
		entries, changes := int64(1), false
		for _, v := range p.Scope(f) {
			entries, changes = entries*int64(len(kept[v])), changes || len(kept[v]) < int(p.Labels[v])
			links, linksLeft = links+1, linksLeft+int64(min(1, len(kept[v])-1))
		}
		if changes {
			tables += bytesPerEntry * entries
		}
	}
	return r.canHold(tables + r.state.Bytes()/links*linksLeft)
}

// sizes estimates the work of sweeping p, as it is and with only the kept labels.
func sizes(p *problem.Problem, kept [][]int32) (before, after int) {
	const perFactor = 40
	for f := p.Variables(); f < p.Factors(); f++ {
		size, free := 1, 0
		for _, v := range p.Scope(f) {
			size *= len(kept[v])
			free += min(1, len(kept[v])-1)
		}
		if before += len(p.Tables[f]) + perFactor; free > 1 {
			after += size + perFactor
		}
	}
	return before, after
}
