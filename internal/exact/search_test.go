package exact

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/taut-mrf/taut/internal/branch"
	"github.com/taut-mrf/taut/internal/buckets"
	"github.com/taut-mrf/taut/internal/dual"
	"github.com/taut-mrf/taut/internal/problem"
	"github.com/taut-mrf/taut/internal/testgraph"
	"github.com/taut-mrf/taut/internal/testmodel"
)

// forSamples yields small awkward models, and glasses that take some search.
func forSamples(t *testing.T, do func(seed uint64, tr *trial, fixed *problem.Fixed)) {
	t.Helper()
	for seed := range uint64(2000) {
		sample, random := testmodel.Draw(seed), rand.New(rand.NewPCG(seed, 2))
		if seed%50 == 0 {
			sample = testmodel.Glass(random, 40, 2+int(seed/50%2), testgraph.AddRandom(random, 40, nil, 85))
		}
		tr := newTrial(t, seed, sample)
		if tr.record.Done() {
			continue
		}
		var anchor []int32
		for _, labels := range tr.problem.Labels[:seed%2*uint64(len(tr.problem.Labels))] {
			anchor = append(anchor, random.Int32N(labels))
		}
		do(seed, tr, Fix(t.Context(), dual.New(tr.problem, nil, 1), min(tr.record.Ceiling(), tr.costliest), anchor, int64(seed%3)<<20))
	}
}

func (tr *trial) raise(bound float64) {
	if bound > tr.costliest {
		bound = math.Inf(1)
	}
	tr.record.Raise(bound)
}

func (tr *trial) branchAndBound(t *testing.T, search *branch.Search) {
	t.Helper()
	for !search.Ended() {
		search.Step(t.Context(), tr.record.Target(), tr.best, func(labels []int32) { tr.found(labels) })
		tr.raise(search.Bound())
	}
}

func TestBranchAndBoundAlwaysEndsWithAProof(t *testing.T) {
	t.Parallel()
	forSamples(t, func(seed uint64, tr *trial, fixed *problem.Fixed) {
		search := branch.New(fixed, []int{1, 2, 8}[seed%3])
		if seed%4 == 0 {
			search.Memory = 1000
		}
		tr.branchAndBound(t, search)
		if !tr.record.Proved() {
			t.Fatalf("seed %d: ended with the bound %v and the energy %v", seed, tr.record.Bound(), tr.record.Energy())
		}
	})
}

func TestBucketsFindTheOptimumHoweverTheyAreSplit(t *testing.T) {
	t.Parallel()
	splits := 0
	forSamples(t, func(seed uint64, tr *trial, fixed *problem.Fixed) {
		order, _ := buckets.FindOrder(t.Context(), tr.problem, math.Inf(1), 1<<20, 2, tr.random)
		tree := buckets.Plan(tr.problem, order, math.Pow(4, float64(1+seed%4)))
		if tree.Fill(t.Context(), fixed, 2); !tree.IsExact() {
			splits++
		}
		// A search that is cut short still gives a bound.
		tr.raise(tree.Search(t.Context(), tr.record.Target(), 2000, 4).Bound)
		out := tree.Search(t.Context(), tr.record.Target(), math.MaxInt64/2, 1<<(seed%14))
		tr.found(out.Labels)
		tr.raise(out.Bound)
		if lost := 1e-13 * tr.costliest; !out.Complete || !tr.record.Proved() && tr.record.Labels() != nil && tr.record.Gap() > lost {
			t.Fatalf("seed %d: ended with the bound %v and the energy %v", seed, tr.record.Bound(), tr.record.Energy())
		}
	})
	if splits < 200 {
		t.Errorf("only %d trees were split", splits)
	}
}

func TestIslandsOfAStateGiveValidBounds(t *testing.T) {
	t.Parallel()
	gains := 0
	forSamples(t, func(_ uint64, tr *trial, _ *problem.Fixed) {
		state, marked := dual.New(tr.problem, nil, 1), make([]bool, len(tr.best))
		before := state.Climb(t.Context(), 4)
		if state.Round(tr.best, nil, tr.random); math.IsInf(before, 1) || tr.found(tr.best) == nil {
			return
		}
		for v := range marked {
			marked[v] = tr.random.IntN(5) > 0
		}
		islands := Islands{Effort: Effort{Work: 1 << 24, Memory: 1 << 28, Threads: 1, Random: tr.random}}
		bound := state.Islands(tr.best, marked, islands.Solver(t.Context()))
		if tr.raise(bound); bound > before*(1+1e-9) {
			gains++
		}
	})
	if gains < 100 {
		t.Errorf("islands raised only %d bounds", gains)
	}
}
