package method

// review decides when a method that sweeps has stalled: once doubling its iterations has
// gained less than a part of the gap, or of the bound.
type review struct {
	patience int // iterations before which it never has
	ofGap    float64

	next              int
	highest, reviewed float64
}

const stallOfBound = 1e-7

// If nothing is allowed the bound may creep up for ever. After this many times its
// patience with no labelling, a method must be on its way to proving that.
const longSearch = 16

// hasStalled is called whenever the bound has been measured. It also forbids huge
// costs, which may be what stands in the way.
func (r *review) hasStalled(a *ascent) bool {
	iterations := a.record.Iterations()
	if r.highest = max(r.highest, a.bound); iterations < max(r.next, r.patience/2) {
		return false
	}
	gap := a.record.GapTo(r.highest)
	if a.measure(); a.record.Labels() == nil && iterations/longSearch > r.patience {
		gap = a.costliest
	}
	stalled := r.highest-r.reviewed <= max(r.ofGap*gap, stallOfBound*r.highest)
	r.next, r.reviewed = 2*iterations, r.highest
	return !a.forbidHugeCosts() && stalled && iterations >= r.patience
}
