package dual

import (
	"math"
	"math/rand/v2"

	"github.com/taut-mrf/taut/internal/kernel"
	"github.com/taut-mrf/taut/internal/problem"
)

// unset marks a variable that rounding has yet to reach.
const unset = -1

// Round labels the variables marked active, or all if active is nil, in the order
// of a forward pass. Each takes its best label given those labelled before it and
// the inactive ones, whose labels it leaves. Ties fall at random. It gives a
// masked label only if the variable has no other. It is best called after a sweep.
func (s *State) Round(labels []int32, active []bool, random *rand.Rand) {
	for v := range labels {
		if active == nil || active[v] {
			labels[v] = unset
		}
	}
	w := s.scratch(0)
	for _, v := range s.plan.variables {
		if labels[v] != unset {
			continue
		}
		costs := s.variableBelief(w.marginal, v)[:s.problem.Labels[v]]
		for _, f := range s.problem.Incident(v) {
			if scope := s.problem.Scope(f); len(scope) == 2 {
				s.addPairGiven(w, costs, f, v, scope[0]+scope[1]-v, labels)
			} else {
				s.addTableGiven(w, costs, f, v, labels)
			}
		}
		best, ties := 0, 1
		for label := 1; label < len(costs); label++ {
			if costs[label] < costs[best] {
				best, ties = label, 1
			} else if costs[label] == costs[best] {
				if ties++; random.IntN(ties) == 0 {
					best = label
				}
			}
		}
		labels[v] = int32(best)
		s.work += 3 * int64(s.regions[v].work)
	}
}

// addPairGiven adds to the costs of v the belief of its pair f with u, and of
// the clusters that go on from v to u, given the labels so far. A region with no
// variable labelled adds nothing: the backward pass left it flat for its first.
func (s *State) addPairGiven(w *scratch, costs []float64, f, v, u int32, labels []int32) {
	r := &s.regions[f]
	if labels[u] != unset {
		start, stride, slot := int(labels[u]), int(r.width), int32(0)
		if u < v {
			start, stride, slot = start*stride, 1, 1
		}
		table, message := s.base(f)[start:], s.message(&s.links[s.down[r.down+slot]])
		for label := range costs {
			costs[label] += problem.Penalised(table[label*stride] + message[label])
		}
	}
	links := s.parentLinks(r)
	for i := range links {
		if l := &links[i]; l.route == cycleToPair && s.scope(l.parent)[l.slot] == v {
			s.addCycleGiven(w, costs, l.parent, int(l.slot), labels)
		}
	}
}

// addCycleGiven adds the cheapest ways round a cluster, in both directions from
// the variable at the given place to the nearest labelled one.
func (s *State) addCycleGiven(w *scratch, costs []float64, id int32, place int, labels []int32) {
	cycle, down := s.scope(id), s.childLinks(&s.regions[id])
	n := len(cycle)
	for _, step := range [2]int{1, n - 1} {
		hops := 1
		for hops < n && labels[cycle[(place+hops*step)%n]] == unset {
			hops++
		}
		if hops == n {
			return
		}
		reach, next := w.path, w.turned
		for hop := hops; hop > 0; hop-- {
			far, near := (place+hop*step)%n, (place+(hop-1)*step)%n
			from, to, slot := cycle[far], cycle[near], near
			if step != 1 {
				slot = far
			}
			table := s.message(&s.links[down[slot]])
			fromLabels, toLabels := int(s.problem.Labels[from]), int(s.problem.Labels[to])
			if hop == hops {
				kernel.Fill(reach[:s.problem.Width(from)], math.Inf(1))
				reach[labels[from]] = 0
			}
			if from < to {
				kernel.Product(next, reach, table, 1, fromLabels, s.problem.Width(to), 0, 1, kernel.Plus)
			} else {
				kernel.RowMinima(next, table, reach, toLabels, s.problem.Width(from), kernel.Plus)
			}
			reach, next = next, reach
			s.work += int64(len(table)) + callWork
		}
		for label := range costs {
			costs[label] += problem.Penalised(reach[label])
		}
	}
}

// addTableGiven is addPairGiven for a factor of more variables.
func (s *State) addTableGiven(w *scratch, costs []float64, f, v int32, labels []int32) {
	p := s.problem
	var space [8][2]int
	free, start := space[:0], 0 // labels and stride of the other unset variables
	for _, u := range p.Scope(f) {
		if labels[u] != unset {
			start += int(labels[u]) * p.Stride(f, u)
		} else if u != v {
			free = append(free, [2]int{int(p.Labels[u]), p.Stride(f, u)})
		}
	}
	if len(free) == len(p.Scope(f))-1 {
		return
	}
	belief, stride := s.addChildren(w.belief, s.base(f), &s.regions[f], -1), p.Stride(f, v)
	for label := range costs {
		costs[label] += problem.Penalised(leastOver(belief[start+label*stride:], free))
	}
}

func leastOver(table []float64, axes [][2]int) float64 {
	if len(axes) == 0 {
		return table[0]
	}
	best := math.Inf(1)
	for label := range axes[0][0] {
		best = min(best, leastOver(table[label*axes[0][1]:], axes[1:]))
	}
	return best
}
