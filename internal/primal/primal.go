// Package primal improves labellings of a problem by local moves.
//
// A forbidden entry counts as a cost above all others, so the moves also repair
// a labelling that is not yet allowed.
package primal

import (
	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/problem"
)

// A move must gain this part of the costs it compares, which is more than their
// rounding errors. So no sequence of moves goes round in a circle.
const leastGain = 0x1p-46

// A descent looks at each variable about this often at most. On a dense graph it would go on for long.
const mostVisits, fewVisits = 3, 1 << 10

// Improver holds the working memory for one problem.
type Improver struct {
	problem *problem.Problem
	costs   []float64
	// Of variables, and of the factors that have been counted. Both are clear between calls.
	queue, counted graph.Queue
}

// NewImprover returns an improver for labellings of p.
func NewImprover(p *problem.Problem) *Improver {
	return &Improver{problem: p, queue: graph.NewQueue(p.Variables()), counted: graph.NewQueue(p.Factors())}
}

// Descend changes one label at a time while that lowers the cost (iterated
// conditional modes). It starts from the variables in which labels differs from
// settled, a labelling that it could not improve; nil means from all.
func (im *Improver) Descend(labels, settled []int32) {
	p := im.problem
	wake := func(v int32) {
		im.queue.Push(v)
		p.Neighbours(v, im.queue.Push)
	}
	for v := range p.Variables() {
		if settled == nil {
			im.queue.Push(v)
		} else if labels[v] != settled[v] {
			wake(v)
		}
	}
	for im.queue.Waiting() > 0 {
		v := im.queue.Next()
		if best := im.bestLabel(v, labels); best != labels[v] {
			if labels[v] = best; len(im.queue.Came) < mostVisits*len(labels)+fewVisits {
				wake(v)
			}
		}
		im.queue.Held[v] = false
	}
	im.queue.Clear()
}

// CostsOf returns the cost of the factors of v for each of its labels, given those of the
// others. The slice lasts until the next call.
func (im *Improver) CostsOf(v int32, labels []int32) []float64 {
	p := im.problem
	costs := im.costs[:0]
	for _, cost := range p.Tables[v][:p.Labels[v]] {
		costs = append(costs, problem.Penalised(cost))
	}
	im.costs = costs
	for _, f := range p.Incident(v) {
		stride := p.Stride(f, v)
		line := p.Tables[f][p.Entry(f, labels)-int(labels[v])*stride:]
		for label := range costs {
			costs[label] += problem.Penalised(line[label*stride])
		}
	}
	return costs
}

func (im *Improver) bestLabel(v int32, labels []int32) int32 {
	costs := im.CostsOf(v, labels)
	best, least := labels[v], costs[labels[v]]*(1-leastGain*float64(1+len(im.problem.Incident(v))/32))
	for label, cost := range costs {
		if cost < least {
			best, least = int32(label), cost
		}
	}
	return best
}

// Fuse takes each connected patch in which candidate differs from best, and
// copies it to best if it is cheaper. So best ends at least as good as both.
// It reports whether best changed.
func (im *Improver) Fuse(best, candidate []int32) (improved bool) {
	p := im.problem
	for seed := range p.Variables() {
		if best[seed] == candidate[seed] || im.queue.Held[seed] {
			continue
		}
		start := len(im.queue.Came)
		im.queue.Push(seed)
		var kept, taken float64
		for im.queue.Waiting() > 0 {
			v := im.queue.Next()
			kept += problem.Penalised(p.Tables[v][best[v]])
			taken += problem.Penalised(p.Tables[v][candidate[v]])
			for _, f := range p.Incident(v) {
				if im.counted.Held[f] {
					continue
				}
				im.counted.Push(f)
				kept += problem.Penalised(p.Tables[f][p.Entry(f, best)])
				taken += problem.Penalised(p.Tables[f][p.Entry(f, candidate)])
				for _, u := range p.Scope(f) {
					if best[u] != candidate[u] {
						im.queue.Push(u)
					}
				}
			}
		}
		if taken < kept*(1-leastGain) {
			improved = true
			for _, v := range im.queue.Came[start:] {
				best[v] = candidate[v]
			}
		}
	}
	im.queue.Clear()
	im.counted.Clear()
	return improved
}
