package exact

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/taut-mrf/taut/internal/branch"
	"github.com/taut-mrf/taut/internal/cluster"
	"github.com/taut-mrf/taut/internal/cuts"
	"github.com/taut-mrf/taut/internal/dual"
	"github.com/taut-mrf/taut/internal/eliminate"
	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/problem"
	"github.com/taut-mrf/taut/internal/record"
	"github.com/taut-mrf/taut/internal/testgraph"
	"github.com/taut-mrf/taut/internal/testmodel"
)

// trial is a problem with its optimum, and a record that checks each bound against that.
type trial struct {
	problem   *problem.Problem
	record    *record.Record
	random    *rand.Rand
	best      []int32
	costliest float64 // no allowed labelling costs more
}

func newTrial(t *testing.T, seed uint64, sample testmodel.Sample) *trial {
	t.Helper()
	p := problem.New(problem.NewScale(sample.Model))
	solution, all := make([]int32, p.Variables()), make([]int32, p.Variables())
	for v := range all {
		all[v] = int32(v)
	}
	eliminate.New(p).Minimise(solution, nil, all, math.MaxInt32, rand.New(rand.NewPCG(seed, 0)))
	return newTrialWith(t, seed, sample, p.Lift(solution))
}

func newTrialWith(t *testing.T, seed uint64, sample testmodel.Sample, solution []int) *trial {
	t.Helper()
	scale := problem.NewScale(sample.Model)
	tr := &trial{problem: problem.New(scale), random: rand.New(rand.NewPCG(seed, 0))}
	_, tr.costliest = tr.problem.Largest()
	optimum := scale.Score(solution)
	tr.record = record.New(scale, 0, func(r *record.Record) {
		if r.Bound() > optimum.Energy+1e-12*(sample.Unit+math.Abs(optimum.Energy)) || r.Proved() && r.Ceiling() > optimum.Excess*(1+1e-12) && r.Labels() != nil {
			t.Fatalf("seed %d: bound %v and energy %v, but the optimum is %v", seed, r.Bound(), r.Energy(), optimum.Energy)
		}
	})
	tr.record.RoundBoundsTo(scale.Lattice(tr.problem))
	tr.best = make([]int32, tr.problem.Variables())
	tr.record.Offer(tr.problem.Lift(tr.best))
	return tr
}

// found does not improve labellings, so that bounds meet poor ones too.
func (tr *trial) found(labels []int32) []int32 {
	before := tr.record.Ceiling()
	if tr.record.Offer(tr.problem.Lift(labels)); tr.record.Ceiling() < before {
		tr.best = slices.Clone(labels)
	}
	return tr.best
}

// branchAndCut reports whether it had a proof within the rounds, and whether it branched.
func (tr *trial) branchAndCut(t *testing.T, onSpins bool, rounds int) (proved, branched bool) {
	t.Helper()
	var relaxation *cuts.Relaxation
	if onSpins {
		relaxation = cuts.OfSpins(tr.problem.Spins(2*tr.record.Ceiling()), tr.record.Ceiling(), 2, tr.random)
	} else {
		state := dual.New(tr.problem, nil, 1)
		if state.Climb(t.Context(), 3); tr.random.IntN(3) > 0 {
			near := slices.Repeat([]bool{true}, len(tr.best))
			cycles, _ := cluster.Choose(t.Context(), state, cluster.Request{Near: near, SearchWork: 1 << 20, ClusterWork: 1 << 30}, tr.random)
			state = state.WithCycles(nil, cycles[:min(len(cycles), 60)])
		}
		state.Climb(t.Context(), 5)
		relaxation = cuts.OfState(state, tr.best, tr.record.Ceiling(), 2, tr.random)
	}
	b := &BranchAndCut{Relaxation: relaxation, Record: tr.record, Random: tr.random, Threads: 2, Found: tr.found, Memory: 1 << 30}
	for ; rounds > 0 && !tr.record.Done() && !b.Ended(); rounds-- {
		b.Step(t.Context(), tr.best)
	}
	return tr.record.Proved(), len(b.nodes) > 0
}

func TestCutsAreValidOnAwkwardModels(t *testing.T) {
	t.Parallel()
	tried, proofs := 0, 0
	for seed := range uint64(2500) {
		for _, onSpins := range []bool{false, true} {
			tr := newTrial(t, seed, testmodel.Draw(seed))
			if tr.record.Labels() == nil || tr.record.Done() || onSpins && !tr.problem.HasSpins() {
				continue
			}
			tried++
			if proved, _ := tr.branchAndCut(t, onSpins, 60); proved {
				proofs++
			}
		}
	}
	if proofs < tried*95/100 {
		t.Errorf("only %d of %d are proved", proofs, tried)
	}
}

func complete(n int32) (edges []graph.Edge) {
	for v := range n {
		for u := range v {
			edges = append(edges, graph.Edge{u, v})
		}
	}
	return edges
}

func TestCutsProveGlasses(t *testing.T) {
	t.Parallel()
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 1))
		shape := []struct {
			variables, labels int
			edges             []graph.Edge
			onSpins           bool
		}{
			{240, 2, testgraph.Grid(24, 10), true}, {180, 2, testgraph.Torus(30, 6), true}, {20, 2, complete(20), true},
			{60, 2, testgraph.AddRandom(random, 60, nil, 130), true}, {90, 3, testgraph.Grid(18, 5), false}, {12, 3, complete(12), false},
		}[seed%6]
		sample := testmodel.Glass(random, shape.variables, shape.labels, shape.edges)
		tr := newTrial(t, seed, sample)
		if proved, _ := tr.branchAndCut(t, shape.onSpins, 20000); !proved {
			t.Errorf("seed %d: bound %v, energy %v", seed, tr.record.Bound(), tr.record.Energy())
		}
	}
}

// These are too wide to eliminate, so the other search is the oracle.
func TestBranchingOnCutsAgreesWithBranchAndBound(t *testing.T) {
	t.Parallel()
	branchings := 0
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 1))
		sample := testmodel.Glass(random, 31, 2, complete(31))
		other := newTrialWith(t, seed, sample, nil)
		other.branchAndBound(t, branch.New(Fix(t.Context(), dual.New(other.problem, nil, 1), other.record.Ceiling(), nil, 0), 1))
		tr := newTrialWith(t, seed, sample, other.record.Labels())
		proved, branched := tr.branchAndCut(t, true, 1500)
		if branched {
			branchings++
		}
		if !proved && sample.Unit == 1 { // exact ties between real costs may hold it up
			t.Errorf("seed %d: bound %v, energy %v", seed, tr.record.Bound(), tr.record.Energy())
		}
	}
	if branchings < 3 {
		t.Errorf("only %d searches branched", branchings)
	}
}

func TestMatchingBoundsATorus(t *testing.T) {
	t.Parallel()
	tried, proofs := 0, 0
	for seed := range uint64(200) {
		edges := testgraph.Torus(9, 5)
		for v := int32(0); seed%4 == 0 && v < 45; v++ { // a triangular lattice
			edges = append(edges, graph.Edge{v, (v/5*5 + (v+1)%5 + 5) % 45})
		}
		tr := newTrial(t, seed, testmodel.Glass(rand.New(rand.NewPCG(seed, 1)), 45, 2, edges))
		if Planar(t.Context(), tr.problem, tr.record) == nil {
			continue
		}
		if tried++; tr.record.Proved() {
			proofs++
		}
		if math.IsInf(tr.record.Bound(), 0) {
			t.Errorf("seed %d: no bound", seed)
		}
	}
	if tried < 80 || proofs < tried/5 || proofs == tried {
		t.Errorf("%d of %d are proved", proofs, tried)
	}
}
