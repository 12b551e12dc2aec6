package field

import (
	"context"
	"slices"

	"github.com/taut-mrf/taut/internal/kernel"
)

func (s *solver[T]) Cut(ctx context.Context, labels []int32) (bound float64, keep func(ceiling float64) [][]int32) {
	both := [2]int32{0, 1}
	if s.Labels != 2 || slices.ContainsFunc(s.Arcs, func(arc kernel.Arc) bool {
		low, forward, back, high := s.Corners(&arc, both, both)
		return low+high > forward+back
	}) {
		return 0, nil
	}
	s.Cheapest(labels)
	all, m := make([]int32, len(labels)), s.mover(0)
	for v := range all {
		all[v] = int32(v)
	}
	if m.move(ctx, labels, all, true, func(v int32) int32 { return 1 - labels[v] }); ctx.Err() != nil {
		return 0, nil
	}
	s.movers, s.sum = nil, s.wholeCost(labels)
	return s.bound(), func(ceiling float64) [][]int32 {
		kept, room := make([][]int32, len(labels)), s.room(ceiling)
		for v, label := range labels {
			kept[v] = both[label:][:1]
		}
		// A label that was not offered costs at least this much more.
		if unary, caps := kernel.Limits[T](); room >= unary-caps {
			return slices.Repeat([][]int32{both[:]}, len(labels))
		}
		for i, isFirm := range m.network.Firm(room) {
			if !isFirm {
				kept[m.choices[i].variable] = both[:]
			}
		}
		return kept
	}
}
