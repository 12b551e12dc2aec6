package dual

import (
	"fmt"
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/kernel"
)

// audit panics on a broken invariant, in builds with the debug tag.
func (s *State) audit() {
	if !debug {
		return
	}
	if err := s.check(); err != nil {
		panic(err)
	}
}

// check verifies the invariants of State that need no enumeration.
func (s *State) check() error {
	if i := slices.IndexFunc(s.memory, func(x float64) bool { return !(x > math.Inf(-1)) }); i >= 0 {
		return fmt.Errorf("memory[%d] is %v", i, s.memory[i])
	}
	w := s.scratch(0)
	for id := range int32(len(s.regions)) {
		r := &s.regions[id]
		if r.holds && r.children > 0 {
			kernel.Settle(w.belief, s.problem.Tables[id], s.messages(r), int(r.size), int(r.parents), s.margin)
			if !slices.Equal(w.belief[:r.size], s.held(r)) {
				return fmt.Errorf("the held table of factor %d does not match its messages", id)
			}
		}
		if least := s.leastBelief(w, id); !s.isStale[id] && s.low[id] > least {
			return fmt.Errorf("region %d counts %v towards the bound, but its least belief is %v", id, s.low[id], least)
		}
	}
	return nil
}
