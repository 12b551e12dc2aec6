package field

import (
	"context"
	"math"
	"slices"
)

func (s *solver[T]) Round(ctx context.Context, labels []int32) {
	s.pass(ctx, false, func(_ int, run []int32) {
		costs := make([]int32, s.Labels)
		for _, v := range run {
			labels[v] = s.bestGiven(v, labels, costs)
		}
	})
}

// bestGiven weighs the labels of the earlier variables, and the messages of the later.
func (s *solver[T]) bestGiven(v int32, labels, costs []int32) (best int32) {
	earlier, later := s.Around(v)
	row := s.Row(v)
	costs = costs[:len(row)]
	if len(later) > 1 {
		first, second := s.Message(v, &later[0])[:len(row)], s.Message(v, &later[1])[:len(row)]
		for label, cost := range row {
			costs[label] = int32(cost) + int32(first[label]) + int32(second[label])
		}
		later = later[2:]
	} else {
		for label, cost := range row {
			costs[label] = int32(cost)
		}
	}
	for i := range later {
		for label, cost := range s.Message(v, &later[i])[:len(costs)] {
			costs[label] += int32(cost)
		}
	}
	total := func(label int32) int32 {
		cost := costs[label]
		for i := range earlier {
			cost += s.Field.Cost(&earlier[i], label, labels[v+earlier[i].Head])
		}
		return cost
	}
	// A neighbour's label is likely to be good, and then few others need their edges added.
	least := int32(math.MaxInt32)
	if len(earlier) > 0 {
		best = labels[v+earlier[0].Head]
		least = total(best)
	}
	for label, cost := range costs {
		if cost < least && (int32(label) != best || len(earlier) == 0) {
			if cost = total(int32(label)); cost < least {
				best, least = int32(label), cost
			}
		}
	}
	return best
}

func (s *solver[T]) Cheapest(labels []int32) {
	for v := range labels {
		row := s.Row(int32(v))
		labels[v] = int32(slices.Index(row, slices.Min(row)))
	}
}

func (s *solver[T]) Cost(labels []int32) float64 { return float64(s.wholeCost(labels)) / s.plan.scale }

func (s *solver[T]) wholeCost(labels []int32) int64 {
	return s.total(context.Background(), false, func(_ int, run []int32) (sum int64) {
		for _, v := range run {
			earlier, _ := s.Around(v)
			for i := range earlier {
				sum += int64(s.Field.Cost(&earlier[i], labels[v], labels[v+earlier[i].Head]))
			}
			sum += int64(s.Row(v)[labels[v]])
		}
		return sum
	})
}
