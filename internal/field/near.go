package field

import (
	"context"
	"slices"

	"github.com/taut-mrf/taut/internal/kernel"
	"github.com/taut-mrf/taut/mrf"
)

// A label is near if its belief is within this part of a typical step between two labels. A variable
// has at most so many.
const nearPart, mostNear = 0.25, 8

// candidate is a label that a variable does not have, with what its belief is above the least.
type candidate struct{ variable, label, above int32 }

// near is a sweep that lists the near labels.
func (s *solver[T]) near(ctx context.Context, labels []int32) []candidate {
	steps := 0.0
	for i := range s.Arcs {
		steps += float64(max(s.Field.Cost(&s.Arcs[i], 0, min(1, int32(s.Labels-1))), s.Field.Cost(&s.Arcs[i], 0, 0)))
	}
	nearness, lists := int32(nearPart*steps/float64(max(1, len(s.Arcs)))), make([][]candidate, len(s.blocks))
	s.sweep(ctx, func(worker int, v int32, belief []T) {
		least, tried := int32(slices.Min(belief)), 0
		for label, cost := range belief {
			if above := int32(cost) - least; above <= nearness && int32(label) != labels[v] && tried < mostNear {
				lists[worker], tried = append(lists[worker], candidate{v, int32(label), above}), tried+1
			}
		}
	})
	return slices.Concat(lists...)
}

func (s *solver[T]) Polish(ctx context.Context, labels []int32) {
	byLabel := make([][]int32, s.Labels)
	for _, c := range s.near(ctx, labels) {
		byLabel[c.label] = append(byLabel[c.label], c.variable)
	}
	for label, variables := range byLabel {
		s.mover(0).move(ctx, labels, variables, false, func(int32) int32 { return int32(label) })
	}
}

func (s *solver[T]) Nearest(ctx context.Context, labels []int32, most int) (*mrf.Model, func(chosen []int)) {
	candidates := s.near(ctx, labels)
	slices.SortStableFunc(candidates, func(a, b candidate) int { return int(a.above - b.above) })
	var (
		variables []int32
		options   [][]int32
		costs     []int64
	)
	place, b := s.mover(0).place, mrf.NewExactBuilder(0)
	for _, c := range candidates[:min(most, len(candidates))] {
		if place[c.variable] == 0 {
			variables, options, place[c.variable] = append(variables, c.variable), append(options, nil), 1
		}
	}
	slices.Sort(variables)
	for i, v := range variables {
		place[v], options[i] = int32(i+1), []int32{labels[v]}
	}
	for _, c := range candidates[:min(most, len(candidates))] {
		options[place[c.variable]-1] = append(options[place[c.variable]-1], c.label)
	}
	for _, own := range options {
		b.AddVariable(len(own))
	}
	for i, v := range variables {
		unary, arcs := make([]int64, len(options[i])), s.arcs(v)
		for k, label := range options[i] {
			unary[k] = int64(s.Row(v)[label])
		}
		for _, arc := range arcs {
			switch j := int(place[v+arc.Head]) - 1; {
			case j < 0:
				costs = s.appendCosts(costs[:0], &arc, options[i], labels[v+arc.Head:][:1])
				for k, cost := range costs {
					unary[k] += cost
				}
			case j > i:
				costs = s.appendCosts(costs[:0], &arc, options[i], options[j])
				b.AddExact(costs, i, j)
			}
		}
		b.AddExact(unary, i)
	}
	clear(place)
	model, err := b.Build()
	if err != nil {
		panic(err)
	}
	return model, func(chosen []int) {
		for i, v := range variables {
			labels[v] = options[i][chosen[i]]
		}
	}
}

func (s *solver[T]) appendCosts(costs []int64, arc *kernel.Arc, own, theirs []int32) []int64 {
	for _, a := range own {
		for _, b := range theirs {
			costs = append(costs, int64(s.Field.Cost(arc, a, b)))
		}
	}
	return costs
}
