package buckets

import (
	"context"
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
)

// sidetrack is the best labelling that follows another down to some place in the order, and
// there takes a different label.
type sidetrack struct {
	from         []int32
	place, label int32
}

// Listing is how [Tree.List] ended.
type Listing int

// The ways to end.
const (
	Finished Listing = iota // there are no more, or visit wanted none
	OutOfWork
	OutOfMemory
)

// List calls visit with each labelling whose excess is at most the ceiling, the cheapest first,
// and with a lower bound on it and all later ones. visit may keep the labels, and returns whether
// to go on. A labelling a little above the ceiling may come too. It may end soon after the most.
func (t *Tree) List(ctx context.Context, ceiling float64, most int, budget, memory int64, cacheEntries int, visit func(labels []int32, bound float64) bool) Listing {
	const bytesPerSidetrack, spareTracks = 64, 64
	t.begin(ctx, budget, cacheEntries)
	limit := min(top, t.fixed.Enough(ceiling)+1) - t.bound
	cutoff := limit // for sidetracks
	var queue graph.Heap[int64]
	tracks := []sidetrack{{place: int32(len(t.order))}}
	if least := t.below(t.roots, limit); least < limit {
		queue.Push(least, 0)
	}
	for t.work <= t.budget && queue.Len() > 0 {
		cost, next := queue.Pop()
		track := tracks[next]
		labels := make([]int32, len(t.order))
		if copy(t.labels, track.from); track.from != nil {
			t.labels[t.order[track.place]] = track.label
		}
		for place := track.place - 1; place >= 0 && t.work <= t.budget; place-- {
			v := t.order[place]
			costs := t.costsBelow(v, limit, limit-cost)
			least := slices.Min(costs)
			t.labels[v] = int32(slices.Index(costs, least))
			for label, other := range costs {
				if int32(label) != t.labels[v] && other < limit && cost+other-least < cutoff {
					queue.Push(cost+other-least, int32(len(tracks)))
					tracks, memory = append(tracks, sidetrack{labels, place, int32(label)}), memory-bytesPerSidetrack
				}
			}
		}
		if copy(labels, t.labels); t.work > t.budget {
			break
		}
		if !visit(labels, t.fixed.Bound(t.bound+cost)) {
			return Finished
		}
		// Sidetracks past the end of the list would never be taken.
		if most = max(0, most-1); queue.Len()/2 > most+spareTracks {
			var best graph.Heap[int64]
			var kept []sidetrack
			for len(kept) < most+spareTracks {
				cutoff, next = queue.Pop()
				best.Push(cutoff, int32(len(kept)))
				kept = append(kept, tracks[next])
			}
			memory += bytesPerSidetrack * int64(len(tracks)-len(kept))
			queue, tracks, limit = best, kept, cutoff+1
		}
		if memory -= 4 * int64(len(labels)); memory < 0 || len(tracks) > math.MaxInt32/2 {
			return OutOfMemory
		}
		if t.IsExact() { // then no work is wasted
			t.work, t.nextPoll = 0, 0
		}
		if ctx.Err() != nil {
			return OutOfWork
		}
	}
	if t.work > t.budget {
		return OutOfWork
	}
	return Finished
}
