package dual

// ignoredGap is the part of the gap that may lie in regions that count as settled.
const ignoredGap = 1e-3

// Unsettled marks the variables of the regions that hold the gap between labels
// and the bound, and all within radius factors of them. It returns how many.
func (s *State) Unsettled(active []bool, labels []int32, gap float64, radius int) int {
	clear(active)
	queue := s.queue[:0]
	add := func(scope []int32, _ float64) {
		for _, v := range scope {
			if !active[v] {
				active[v], queue = true, append(queue, v)
			}
		}
	}
	s.Slacks(labels, ignoredGap*gap/float64(1+len(s.regions)), add)
	for head := 0; radius > 0 && head < len(queue) && len(queue) < len(active); radius-- {
		for end := len(queue); head < end; head++ {
			for _, f := range s.problem.Incident(queue[head]) {
				add(s.problem.Scope(f), 0)
			}
		}
	}
	s.queue = queue
	return len(queue)
}
