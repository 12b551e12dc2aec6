package primal

import (
	"math"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/problem"
)

// RoundMarginals labels the variable that is surest of its label, given its labelled
// neighbours, and then the next. So it follows the pairs even where all variables
// are undecided, as in a spin glass. The marginals are laid out like the problem's
// tables, and only those of variables and pairs are read.
func RoundMarginals(p *problem.Problem, marginals [][]float64, labels []int32) {
	// floor keeps a label that one neighbour rules out in the running.
	const unset, floor = -1, 1e-3
	odds, doubts := make([][]float64, len(labels)), make([]float64, len(labels))
	var (
		block []float64
		queue graph.Heap[float64]
	)
	reconsider := func(v int32) {
		total, highest := 0.0, 0.0
		for _, weight := range odds[v] {
			total, highest = total+weight, max(highest, weight)
		}
		for label := range odds[v] {
			odds[v][label] /= total
		}
		doubts[v] = 1 - highest/total
		queue.Push(doubts[v], v)
	}
	for v, count := range p.Labels {
		start := len(block)
		for _, mass := range marginals[v][:count] {
			block = append(block, mass+floor)
		}
		labels[v], odds[v] = unset, block[start:]
		reconsider(int32(v))
	}
	for queue.Len() > 0 {
		doubt, v := queue.Pop()
		if labels[v] != unset || doubt < doubts[v] {
			continue
		}
		labels[v] = 0
		for label, weight := range odds[v] {
			if weight > odds[v][labels[v]] {
				labels[v] = int32(label)
			}
		}
		for _, f := range p.Incident(v) {
			scope := p.Scope(f)
			u := scope[0] + scope[1] - v
			if len(scope) > 2 || labels[u] != unset {
				continue
			}
			start, stride := int(labels[v])*p.Stride(f, v), p.Stride(f, u)
			for label := range odds[u] {
				given := (marginals[f][start+label*stride] + floor*floor) / (marginals[u][label] + floor)
				if math.IsInf(p.Tables[f][start+label*stride], 1) {
					given = floor * floor * floor
				}
				odds[u][label] *= given
			}
			reconsider(u)
		}
	}
}
