package dual

import (
	"context"
	"slices"

	"github.com/taut-mrf/taut/internal/kernel"
	"github.com/taut-mrf/taut/internal/parallel"
)

const (
	forward  = 0
	backward = 1
)

// focus is the part of the plan that sweeps visit.
type focus struct {
	regions []int32
	stages  [][]run
	memory  []span // the regions' blocks, joined where they touch
	work    int64  // of one sweep
}

type span struct{ from, to int }

// Focus limits sweeps to the variables marked active, and the factors that they
// come first in. nil means all of them.
func (s *State) Focus(active []bool) {
	f, pl := &s.focus, &s.plan
	if f.stages == nil {
		f.regions = make([]int32, 0, len(pl.regions))
		for _, stage := range pl.stages {
			f.stages = append(f.stages, slices.Clone(stage))
		}
	}
	f.regions, f.memory, f.work = f.regions[:0], f.memory[:0], 16*callWork
	for i, stage := range pl.stages {
		for b, block := range stage {
			kept := run{from: len(f.regions), firstSpan: len(f.memory)}
			for place := block.from; place < block.to; place++ {
				if r := pl.regions[place]; (active == nil || active[pl.leader[place]]) && s.regions[r].parents > 0 {
					f.regions = append(f.regions, r)
					kept.work += int64(s.regions[r].work)
					f.addSpan(kept.firstSpan, &s.regions[r])
				}
			}
			kept.to, kept.endSpan = len(f.regions), len(f.memory)
			f.stages[i][b] = kept
			f.work += 2 * kept.work
		}
	}
	s.work += 4 * int64(len(pl.regions))
}

// addSpan adds the region's block to the spans from the given one on. Variables
// and factors come by turns, so it tries to extend each of the last two.
func (f *focus) addSpan(first int, r *region) {
	end := r.memory + int(r.parents+1)*int(r.size)
	for i := max(first, len(f.memory)-2); i < len(f.memory); i++ {
		if f.memory[i].to == r.memory {
			f.memory[i].to = end
			return
		}
	}
	f.memory = append(f.memory, span{r.memory, end})
}

// SweepWork returns the work of one sweep over the focus.
func (s *State) SweepWork() int64 { return s.focus.work }

// Climb runs sweeps, each a forward and a backward pass over the focus, and
// returns [State.Bound]. Momentum may make that lower than before. If ctx ends it
// returns early, with a bound that is still valid.
func (s *State) Climb(ctx context.Context, sweeps int) float64 {
	f := &s.focus
	for _, r := range f.regions {
		s.touch(r)
	}
	// The first stage goes back and then forth again in one visit to the threads.
	for sweep := 0; sweep < sweeps && ctx.Err() == nil; sweep++ {
		factor := s.momentum.step(s.memory)
		s.runStage(ctx, 0, passes{backward: sweep > 0, forward: true, factor: factor})
		for i := 1; i < len(f.stages); i++ {
			s.runStage(ctx, i, passes{forward: true, factor: factor})
		}
		for i := len(f.stages) - 1; i > 0; i-- {
			s.runStage(ctx, i, passes{backward: true})
		}
		s.work += f.work
	}
	s.runStage(ctx, 0, passes{backward: true})

	s.audit()
	bound := s.Bound()
	if bound < s.momentum.bound {
		s.restart()
	}
	s.momentum.bound = bound
	return bound
}

// passes says what to do with a block: a backward pass, then a push by the given
// factor and a forward pass.
type passes struct {
	backward, forward bool
	factor            float64
}

func (s *State) runStage(ctx context.Context, index int, do passes) {
	stage := s.focus.stages[index]
	var work int64
	for _, block := range stage {
		work += block.work
	}
	if do.backward && do.forward {
		work *= 2
	}
	threads := min(len(stage), parallel.Threads(len(s.workers), work))
	if threads == 1 {
		for _, block := range stage {
			s.runBlock(ctx, s.scratch(0), block, do)
		}
		return
	}
	parallel.For(threads, len(stage), func(worker, b int) { s.runBlock(ctx, s.scratch(worker), stage[b], do) })
}

func (s *State) runBlock(ctx context.Context, w *scratch, block run, do passes) {
	regions := s.focus.regions[block.from:block.to]
	if do.backward {
		s.pass(ctx, w, regions, backward)
	}
	if !do.forward || ctx.Err() != nil {
		return
	}
	s.push(block, do.factor)
	for _, r := range regions[s.pass(ctx, w, regions, forward):] {
		s.settle(r)
	}
}

// pollWork is the work between two looks at the context: about a millisecond.
const pollWork = 1 << 22

// pass updates the regions, and returns how many it reached before ctx ended.
func (s *State) pass(ctx context.Context, w *scratch, regions []int32, direction int) int {
	untilPoll := int32(0)
	for i, r := range regions {
		if untilPoll <= 0 {
			if ctx.Err() != nil {
				return i
			}
			untilPoll = pollWork
		}
		if direction == backward {
			r = regions[len(regions)-1-i]
		}
		s.update(w, r, direction)
		untilPoll -= s.regions[r].work
	}
	return len(regions)
}

// update pulls the min-marginals of the parents that the pass has already
// touched, and shares the region's belief among those that it will touch.
func (s *State) update(w *scratch, id int32, direction int) {
	r := &s.regions[id]
	first, last, from, to := r.up, r.up+r.earlierEnd, int(r.laterStart), int(r.parents)
	if direction == backward {
		first, last, from, to = r.up+r.laterStart, r.up+r.parents, 0, int(r.earlierEnd)
	}
	size, parents, weight := int(r.size), int(r.parents), float64(r.weight[direction])
	block := s.memory[r.memory:]
	switch pulled := block[int(first-r.up)*size:]; {
	case !r.few:
		for i := first; i < last; i++ {
			s.marginal(w, pulled[int(i-first)*size:], i, kernel.Minus)
		}
	case r.children == 0:
		kernel.PullPairs(pulled, s.memory, s.ways[first:last], kernel.Minus)
	default:
		kernel.PullCycles(pulled, s.memory, s.ways[first:last], kernel.Minus)
	}

	held := block[parents*size:]
	if r.children == 0 {
		if from < to {
			kernel.Share(w.belief, held, block, size, parents, from, to, weight)
		}
		return
	}
	own := s.problem.Tables[id]
	if r.fewPair {
		fromFirst, fromLast := s.links[s.down[r.down]].memory, s.links[s.down[r.down+1]].memory
		kernel.BalancePair(block, own, s.memory[fromFirst:], s.memory[fromLast:], parents, from, to, weight, s.margin)
		return
	}
	if from < to {
		total := s.addChildren(w.belief, own, r, -1)
		kernel.Share(total, total, block, size, parents, from, to, weight)
	}
	kernel.Settle(held, own, block, size, parents, s.margin)
}
