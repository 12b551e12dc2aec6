package field

import (
	"context"
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/kernel"
	"github.com/taut-mrf/taut/internal/numeric"
	"github.com/taut-mrf/taut/internal/parallel"
	"github.com/taut-mrf/taut/mrf"
)

// Solver works on a model's whole costs. Its results depend on the number of threads, but not on
// their timing. Once ctx has ended, its messages are of no more use.
type Solver interface {
	// Sweep passes messages forward and back (TRW-S), and returns a bound on the excess.
	Sweep(ctx context.Context) float64
	// IsForest reports whether there is no cycle. Then one sweep is exact, but for rounding.
	IsForest() bool
	// Round labels each variable given those before it.
	Round(ctx context.Context, labels []int32)
	// Keep is a sweep that also lists the labels that a labelling within the ceiling may have.
	// It returns nil if there are more than most, beyond one for each variable.
	Keep(ctx context.Context, ceiling float64, most int) (kept [][]int32)
	// Polish is a sweep, and then expands each label over the variables that nearly prefer it.
	Polish(ctx context.Context, labels []int32)
	// Nearest is a sweep that returns the model in which variables keep their labels, or take one
	// of that many that are most nearly preferred. Its label 0 keeps. apply writes to labels.
	Nearest(ctx context.Context, labels []int32, most int) (model *mrf.Model, apply func(chosen []int))
	// Cut solves a submodular model of two labels by one minimum cut. It returns the bound, and what
	// does the work of Keep. On any other model that is nil.
	Cut(ctx context.Context, labels []int32) (bound float64, keep func(ceiling float64) [][]int32)

	// Cost returns about the excess of a labelling.
	Cost(labels []int32) float64
	// Cheapest gives each variable its cheapest label.
	Cheapest(labels []int32)
	// Expand expands each label in turn. Swap exchanges each pair of labels that meet. Fuse lets
	// each variable take its label in another labelling. None makes the labelling worse.
	Expand(ctx context.Context, labels []int32)
	Swap(ctx context.Context, labels []int32)
	Fuse(ctx context.Context, labels, other []int32)
	// IsMetric reports whether the best expansion is a minimum cut.
	IsMetric() bool
}

type solver[T kernel.Whole] struct {
	kernel.Field[T]
	plan    *Plan
	threads int
	// A pass takes the blocks side by side, and then the borders between them.
	blocks   [][]int32
	borders  []int32
	isForest bool
	visitors []*kernel.Visitor[T]
	sum      int64 // the last bound

	movers []*mover[T]
	place  []int32 // by variable: its vertex in a move's network, plus 1
	moves  int
}

// Solver returns nil if some variable has no allowed label.
func (p *Plan) Solver(threads int) Solver {
	if p.narrow {
		return newSolver[int16](p, threads)
	}
	return newSolver[int32](p, threads)
}

func newSolver[T kernel.Whole](p *Plan, threads int) Solver {
	s := &solver[T]{plan: p, Field: kernel.Field[T]{Labels: p.Labels, Rows: p.Rows}}
	s.threads = parallel.Threads(threads, int64(len(p.Edges))*int64(50+p.Labels))
	if !fillRows(&s.Field, p, threads) {
		return nil
	}
	if p.HasForm() {
		s.link(formCosts(&s.Field, p))
	} else {
		s.link(tableCosts(&s.Field, p))
	}
	return s
}

// pass calls visit with each run of variables, and the thread that has it.
func (s *solver[T]) pass(ctx context.Context, backward bool, visit func(worker int, run []int32)) {
	length := max(1, 1<<22/(s.Labels*s.Labels+100))
	if s.Tables == nil {
		length = max(1, 1<<20/(s.Labels+30))
	}
	through := func(worker int, order []int32) {
		for done := 0; done < len(order) && ctx.Err() == nil; done += length {
			if backward {
				visit(worker, order[max(0, len(order)-done-length):len(order)-done])
			} else {
				visit(worker, order[done:min(len(order), done+length)])
			}
		}
	}
	if backward {
		through(0, s.borders)
	}
	parallel.For(len(s.blocks), len(s.blocks), func(_, i int) { through(i, s.blocks[i]) })
	if !backward {
		through(0, s.borders)
	}
}

// total is a pass that adds up what its visits return.
func (s *solver[T]) total(ctx context.Context, backward bool, visit func(worker int, run []int32) int64) (total int64) {
	sums := make([]int64, len(s.blocks))
	s.pass(ctx, backward, func(worker int, run []int32) { sums[worker] += visit(worker, run) })
	for _, sum := range sums {
		total += sum
	}
	return total
}

func (s *solver[T]) IsForest() bool { return s.isForest }

func (s *solver[T]) Sweep(ctx context.Context) float64 { return s.sweep(ctx, nil) }

// sweep shows each variable's belief to look, if that is not nil, on the way forward. For any
// labelling, the last bound plus what its label's belief is above the least is a bound too.
func (s *solver[T]) sweep(ctx context.Context, look func(worker int, v int32, belief []T)) float64 {
	if s.visitors == nil {
		// A page that is read before it is written faults twice.
		s.Messages = makeRows[T](len(s.plan.Edges), s.Labels)
		parallel.Ranges(s.threads, len(s.Messages), func(_, from, to int) {
			for i := from; i < to; i += 1024 {
				s.Messages[i] = 0
			}
		})
		for range s.blocks {
			s.visitors = append(s.visitors, kernel.NewVisitor(&s.Field))
		}
	}
	s.pass(ctx, false, func(worker int, run []int32) {
		visitor := s.visitors[worker]
		if look == nil {
			visitor.Visit(run, false)
			return
		}
		for i, v := range run {
			visitor.Visit(run[i:i+1], false)
			look(worker, v, visitor.Belief[:s.Labels])
		}
	})
	s.sum = s.total(ctx, true, func(worker int, run []int32) int64 { return s.visitors[worker].Visit(run, true) })
	if ctx.Err() != nil {
		return 0
	}
	return s.bound()
}

func (s *solver[T]) Keep(ctx context.Context, ceiling float64, most int) [][]int32 {
	room := s.room(ceiling)
	kept, all, counts := make([][]int32, s.plan.Variables), make([][]int32, len(s.blocks)), make([]int, len(s.blocks))
	s.sweep(ctx, func(worker int, v int32, belief []T) {
		if counts[worker] > most {
			return
		}
		labels, least := all[worker], int32(slices.Min(belief))
		if cap(labels) < len(belief) {
			labels = make([]int32, 0, 1<<16)
		}
		for label, cost := range belief {
			if int32(cost)-least <= room {
				labels = append(labels, int32(label))
			}
		}
		kept[v], all[worker], counts[worker] = slices.Clip(labels), labels[len(labels):], counts[worker]+len(labels)-1
	})
	spare := 0
	for _, count := range counts {
		spare += count
	}
	if ctx.Err() != nil || spare > most {
		return nil
	}
	return kept
}

// bound converts the last sum.
func (s *solver[T]) bound() float64 {
	return numeric.Shave(numeric.AddDown(numeric.Down(s.sum)/s.plan.scale, s.plan.floor), 4*numeric.Unit)
}

// room returns how far a labelling within the ceiling may be above the last sum.
func (s *solver[T]) room(ceiling float64) int32 {
	return int32(max(0, min(math.MaxInt32, math.Ceil((ceiling*(1+0x1p-48)-s.plan.floor)*s.plan.scale)-numeric.Down(s.sum))))
}
