package dual

import (
	"math"

	"github.com/taut-mrf/taut/internal/kernel"
	"github.com/taut-mrf/taut/internal/numeric"
	"github.com/taut-mrf/taut/internal/parallel"
	"github.com/taut-mrf/taut/internal/problem"
)

// Bound returns a lower bound on the excess of every labelling that the masks
// allow. It comes from the problem's tables and the messages as they stand, less
// every rounding error, so it holds whatever the messages are.
func (s *State) Bound() float64 {
	s.refresh()
	var sum numeric.Sum
	sum.Add(s.problem.Floor)
	for _, low := range s.low {
		sum.Add(low)
	}
	s.work += 4 * int64(len(s.low))
	return problem.Certain(&sum)
}

// refresh brings low up to date.
func (s *State) refresh() {
	var work int64
	for _, r := range s.stale {
		work += s.marginalWork(r)
		s.isStale[r] = false
	}
	parallel.Ranges(parallel.Threads(len(s.workers), work), len(s.stale), func(worker, from, to int) {
		w := s.scratch(worker)
		for _, r := range s.stale[from:to] {
			s.low[r] = numeric.Shave(s.leastBelief(w, r), s.margin)
		}
	})
	s.stale = s.stale[:0]
	s.work += work
}

func (s *State) leastBelief(w *scratch, id int32) float64 {
	r := &s.regions[id]
	if r.children == 0 {
		return least(s.variableBelief(w.belief, id))
	}
	last := s.down[r.down+r.children-1]
	s.marginal(w, w.marginal, last, kernel.Plus)
	return leastSum(s.message(&s.links[last]), w.marginal)
}

// variableBelief writes the belief of v to dst and returns it.
func (s *State) variableBelief(dst []float64, v int32) []float64 {
	r := &s.regions[v]
	kernel.Settle(dst, s.held(r), s.messages(r), int(r.size), int(r.parents), s.margin)
	return dst[:r.size]
}

// ReducedCosts returns, by variable and label, how much at least a labelling
// with that label exceeds [State.Bound], which must be finite.
func (s *State) ReducedCosts() [][]float64 {
	s.refresh()
	p := s.problem
	size, work := 0, int64(0)
	for v := range p.Variables() {
		size += p.Width(v)
		work += 2 * int64(s.regions[v].work)
	}
	block, reduced := make([]float64, size), make([][]float64, p.Variables())
	for v := range p.Variables() {
		reduced[v], block = block[:p.Labels[v]], block[p.Width(v):]
	}
	parallel.Ranges(parallel.Threads(len(s.workers), work), len(reduced), func(worker, from, to int) {
		w := s.scratch(worker)
		for v := int32(from); v < int32(to); v++ {
			costs, links := reduced[v], s.parentLinks(&s.regions[v])
			for label, belief := range s.variableBelief(w.belief, v)[:len(costs)] {
				costs[label] = numeric.Shave(belief, s.margin) - s.low[v]
			}
			for i := range links {
				s.marginal(w, w.marginal, s.regions[v].up+int32(i), kernel.Plus)
				message, low := s.message(&links[i]), s.low[links[i].parent]
				for label, marginal := range w.marginal[:len(costs)] {
					costs[label] += max(0, numeric.Shave(marginal+message[label], s.margin)-low)
				}
			}
			for label := range costs {
				costs[label] *= 1 - float64(2*len(links)+8)*numeric.Unit
			}
		}
	})
	s.work += work
	return reduced
}

// Slacks calls visit with the variables of each region in which the belief of
// labels lies more than threshold above the least. All slacks add up to the gap
// between the labelling and the bound.
func (s *State) Slacks(labels []int32, threshold float64, visit func(scope []int32, slack float64)) {
	s.refresh()
	p := s.problem
	s.entries = append(s.entries[:0], labels...)
	for f := p.Variables(); f < p.Factors(); f++ {
		s.entries = append(s.entries, int32(p.Entry(f, labels)))
	}
	for id := range int32(len(s.regions)) {
		r, belief := &s.regions[id], 0.0
		switch {
		case r.children == 0:
			block := s.memory[r.memory+int(labels[id]):]
			belief = block[int(r.parents)*int(r.size)]
			for i := range int(r.parents) {
				belief -= block[i*int(r.size)]
			}
		case !s.isCycle(id):
			belief = s.base(id)[s.entries[id]]
		}
		for _, i := range s.childLinks(r) {
			belief += s.memory[s.links[i].memory+int(s.entries[s.links[i].child])]
		}
		if !(belief > math.Inf(-1)) {
			belief = math.Inf(1)
		}
		if slack := belief - s.low[id]; slack > threshold {
			visit(s.scope(id), slack)
		}
	}
	s.work += callWork * int64(len(s.regions))
}
