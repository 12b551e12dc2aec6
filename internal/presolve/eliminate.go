package presolve

import (
	"slices"

	"github.com/taut-mrf/taut/internal/numeric"
	"github.com/taut-mrf/taut/internal/problem"
)

// A variable with few factors may go if the new table is small, or no larger than those, and
// filling it takes at most so many times their size.
const mostFactors, smallTable, mostWork = 16, 16, 8

// eliminator chooses variables to eliminate, no two of which are neighbours.
type eliminator struct {
	*problem.Problem
	room    float64
	pairs   bool // it has only those, which clusters and cuts need, and stays so
	list    []problem.Substitution
	blocked []bool
	work    int64

	labels  []int32 // all 0 between calls
	context []int32
	sums    []numeric.Sum
}

func newEliminator(p *problem.Problem, ceiling float64) *eliminator {
	return &eliminator{
		Problem: p, room: roomUnder(p, ceiling), pairs: p.Arity() <= 2,
		blocked: make([]bool, p.Variables()), labels: make([]int32, p.Variables()),
	}
}

// choose fills in the list, and returns its work.
func (e *eliminator) choose(rules Rules) int64 {
	for v := range e.Variables() {
		if e.blocked[v] {
			continue
		}
		var sub problem.Substitution
		if rules&Functional != 0 {
			sub = e.asFunction(v)
		}
		if sub.Choice == nil && rules&LowDegree != 0 {
			sub = e.atBest(v)
		}
		if sub.Choice != nil {
			e.list = append(e.list, sub)
			e.Neighbours(v, func(u int32) { e.blocked[u] = true })
		}
	}
	return 4 * e.work
}

// asFunction looks for a neighbour, with not many more labels, each of which allows v only one.
func (e *eliminator) asFunction(v int32) problem.Substitution {
pairs:
	for _, f := range e.Incident(v) {
		scope := e.Scope(f)
		u := scope[0] + scope[1] - v
		if e.work += 10; len(scope) > 2 || e.Labels[u] > 2*e.Labels[v] {
			continue
		}
		e.context = e.context[:0]
		stride, own := e.Stride(f, u), e.Stride(f, v)
		for given := range int(e.Labels[u]) {
			choice := int32(-1)
			for label := range e.Labels[v] {
				if e.Tables[f][given*stride+int(label)*own] > e.room {
					continue
				}
				if choice >= 0 {
					continue pairs
				}
				choice = label
			}
			e.context, e.work = append(e.context, max(0, choice)), e.work+int64(e.Labels[v])
		}
		return problem.Substitution{Variable: v, Context: []int32{u}, Choice: slices.Clone(e.context)}
	}
	return problem.Substitution{}
}

// atBest gives v its best label beside each labelling of its neighbours, if they have few.
func (e *eliminator) atBest(v int32) problem.Substitution {
	factors, count := e.Incident(v), int(e.Labels[v])
	if len(factors) > mostFactors || e.pairs && len(factors) > 2 {
		return problem.Substitution{}
	}
	e.context = e.context[:0]
	e.Neighbours(v, func(u int32) {
		if u != v {
			e.context = append(e.context, u)
		}
	})
	slices.Sort(e.context)
	e.context, e.work = slices.Compact(e.context), e.work+20*int64(len(factors))
	size, freed := 1.0, 0
	for _, u := range e.context {
		size *= float64(e.Labels[u])
	}
	for _, f := range factors {
		last := e.Scope(f)[len(e.Scope(f))-1]
		freed += len(e.Tables[f]) / e.Width(last) * int(e.Labels[last])
	}
	if size > float64(max(smallTable, freed)) || size*float64(count) > float64(mostWork*(smallTable+freed)) {
		return problem.Substitution{}
	}
	choice := make([]int32, 0, int(size))
	for more := true; more; more = e.Next(e.context, e.labels) {
		e.sums = append(e.sums[:0], make([]numeric.Sum, count)...)
		for _, f := range factors {
			costs, stride := e.Tables[f][e.Entry(f, e.labels):], e.Stride(f, v)
			for label := range e.sums {
				e.sums[label].Add(costs[label*stride])
			}
		}
		best := 0
		for label := range e.sums {
			if e.sums[label].Add(e.Tables[v][label]); e.sums[label].Less(&e.sums[best]) {
				best = label
			}
		}
		choice = append(choice, int32(best))
	}
	e.work += int64(len(choice) * (1 + len(factors)) * (20 + 2*count))
	return problem.Substitution{Variable: v, Context: slices.Clone(e.context), Choice: choice}
}
