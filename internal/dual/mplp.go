package dual

import (
	"context"
	"math"

	"github.com/taut-mrf/taut/internal/kernel"
)

// MPLP is [State.Climb] with the updates of Globerson and Jaakkola (2008), on one
// thread and over all regions. Each factor and cluster in turn takes all the
// belief of its children, and gives each an equal share of its min-marginal.
func (s *State) MPLP(ctx context.Context, sweeps int) float64 {
	w, variables := s.scratch(0), s.problem.Variables()
	// A child's belief lies where its block of memory does. Keeping it up to date
	// makes an update independent of how many parents the child has.
	beliefs := make([]float64, len(s.memory))
	keep := func(id int32) {
		if r := &s.regions[id]; r.children == 0 {
			copy(beliefs[r.memory:], s.variableBelief(w.belief, id))
		} else if r.parents > 0 {
			copy(beliefs[r.memory:], s.addChildren(w.belief, s.held(r), r, -1))
		}
	}
	for id := range int32(len(s.regions)) {
		s.touch(id)
		keep(id)
	}
	untilPoll := int64(0)
sweeping:
	for range sweeps {
		for id := variables; id < int32(len(s.regions)); id++ {
			if untilPoll <= 0 {
				if untilPoll = pollWork; ctx.Err() != nil {
					break sweeping
				}
			}
			s.settle(id)
			s.shareOut(w, &s.regions[id], beliefs)
			keep(id)
			work := s.marginalWork(id) * int64(s.regions[id].children)
			untilPoll, s.work = untilPoll-work, s.work+work
		}
	}
	for f := variables; f < s.problem.Factors(); f++ {
		s.settle(f)
	}
	s.restart()
	s.audit()
	return s.Bound()
}

func (s *State) shareOut(w *scratch, r *region, beliefs []float64) {
	links := s.childLinks(r)
	tables := func(i int32) (message, belief []float64) {
		l := &s.links[i]
		return s.message(l), beliefs[s.regions[l.child].memory:][:l.size]
	}
	for _, i := range links {
		message, belief := tables(i)
		kernel.Spread(message, message, belief, firstRow, len(message), true)
	}
	for _, i := range links {
		message, belief := tables(i)
		s.marginal(w, w.marginal, i, kernel.Plus)
		kernel.Spread(belief, message, w.marginal, firstRow, len(message), true)
	}
	share := 1 / float64(len(links))
	for _, i := range links {
		message, belief := tables(i)
		low := least(belief)
		for j, marginal := range belief {
			if marginal > math.MaxFloat64 {
				message[j] = marginal
			} else {
				belief[j] = (marginal - low) * share
				message[j] -= belief[j]
			}
		}
	}
}
