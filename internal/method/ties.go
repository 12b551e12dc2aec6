package method

import (
	"context"
	"slices"

	"github.com/taut-mrf/taut/internal/numeric"
)

// tie is a labelling that differs from an earlier one in one variable.
type tie struct {
	from, variable, label int32
	key                   uint64 // the same for equal labellings
}

// Rounding may hide a difference in cost. The walk ends once it has met this many more of those than ties.
const mostFalseTies = 16

// listTies walks from the optimum by changes of one label that cost nothing. Where many labellings
// are optimal, that fills the list whatever the width of the model. It reports false if they are
// too large for the memory.
func (l *lister) listTies(ctx context.Context, memory int64) (fit bool) {
	const bytesPerTie = 200
	p, first := l.problem, l.problem.Lower(l.list[0].Labels)
	key := func(v, label int32) uint64 { return numeric.Scramble(uint64(v)<<32 | uint64(label)) }
	ties, seen, falseTies := []tie{{}}, map[uint64]bool{0: true}, 0
	goesOn := func() bool {
		return len(ties) < l.most && falseTies < mostFalseTies+len(ties) && memory > 0 && ctx.Err() == nil
	}
	for head := 0; head < len(ties) && goesOn(); head++ {
		labels := replay(first, ties, int32(head))
		for v := range p.Variables() {
			own, costs := labels[v], l.improver.CostsOf(v, labels)
			for label := range p.Labels[v] {
				next := tie{int32(head), v, label, ties[head].key ^ key(v, own) ^ key(v, label)}
				if costs[label] != costs[own] || seen[next.key] || !goesOn() {
					continue
				}
				labels[v], seen[next.key] = label, true
				lifted := p.Lift(labels)
				if labels[v] = own; l.scale.Score(lifted) != l.optimum {
					falseTies++
					continue
				}
				ties, l.list = append(ties, next), append(l.list, Listed{l.optimum, lifted})
				memory -= bytesPerTie + 8*int64(len(lifted))
			}
		}
	}
	return memory > 0 || len(ties) == l.most
}

// replay returns the labelling of a tie.
func replay(first []int32, ties []tie, index int32) []int32 {
	if index == 0 {
		return slices.Clone(first)
	}
	labels := replay(first, ties, ties[index].from)
	labels[ties[index].variable] = ties[index].label
	return labels
}
