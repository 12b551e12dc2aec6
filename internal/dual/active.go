package dual

import graphs "github.com/taut-mrf/taut/internal/graph"

// ignoredGap is the part of the gap that may lie in regions that count as settled.
const ignoredGap = 1e-3

// Unsettled marks the variables of the regions that hold the gap between labels
// and the bound, and all within radius factors of them. It returns how many.
func (s *State) Unsettled(active []bool, labels []int32, gap float64, radius int) int {
	clear(active)
	queue := graphs.Queue{Held: active, Came: s.queue[:0]}
	s.Slacks(labels, ignoredGap*gap/float64(1+len(s.regions)), func(scope []int32, _ float64) {
		for _, v := range scope {
			queue.Push(v)
		}
	})
	queue.Widen(radius, s.problem.Neighbours)
	s.queue = queue.Came
	return len(queue.Came)
}
