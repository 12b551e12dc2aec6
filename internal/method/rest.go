package method

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// Rest is what a run of auto has left in question, in the model's variables and labels.
type Rest struct {
	// Labels has those that each variable may have, ascending; or nil for all.
	Labels [][]int
	order  []int // the variables with a choice, the best to branch on first
}

// rest ranks a variable high if it has many factors, and the state can hardly choose its label.
func (r *autoRun) rest() (rest Rest) {
	if r.state == nil || r.record.Proved() {
		return rest
	}
	state := r.bareState()
	if state == nil {
		return rest
	}
	p := state.Problem()
	reduced, scores := state.ReducedCosts(), map[int]float64{}
	rest.Labels = p.Undecided()
	for v, costs := range reduced {
		original := p.ModelVariable(int32(v))
		slices.Sort(costs)
		doubt := 1 / (1 + float64(len(reduced))*costs[1]/max(r.record.Gap(), math.SmallestNonzeroFloat64))
		rest.order, scores[original] = append(rest.order, original), float64(len(p.Incident(int32(v))))*doubt
	}
	slices.SortStableFunc(rest.order, func(u, v int) int { return cmp.Compare(scores[v], scores[u]) })
	return rest
}

// Divide halves the shallowest part until there are enough. A half has adjacent labels, which are
// often alike. A part lists only the variables that it narrows.
func (r Rest) Divide(count int) []map[int][]int {
	type node struct {
		part  map[int][]int
		depth int
	}
	open, parts := []node{{part: map[int][]int{}}}, []map[int][]int{}
	for ; len(open) > 0; open = open[1:] {
		at, halved := open[0], false
		for tried := 0; tried < len(r.order) && !halved && len(open)+len(parts) < count; tried++ {
			v := r.order[(at.depth+tried)%len(r.order)]
			labels, narrowed := at.part[v]
			if !narrowed {
				labels = r.Labels[v]
			}
			halved = len(labels) > 1
			for i := 0; i < 2 && halved; i++ {
				half := maps.Clone(at.part)
				half[v] = slices.Clip(labels[i*len(labels)/2 : (i+1)*len(labels)/2])
				open = append(open, node{half, at.depth + tried + 1})
			}
		}
		if !halved {
			parts = append(parts, at.part)
		}
	}
	return parts
}
