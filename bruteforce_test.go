package taut_test

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/internal/testmodel"
	"github.com/taut-mrf/taut/mrf"
)

// checkAgainstOptimum is the suite that every method must pass.
func checkAgainstOptimum(sample testmodel.Sample, best []int, result taut.Result) error {
	if best == nil {
		if result.Labels != nil || result.Status != taut.Infeasible && result.Status != taut.Unknown {
			return fmt.Errorf("%s with labels %v, but all are forbidden", result.Status, result.Labels)
		}
		return nil
	}
	optimum := sample.Energy(best)
	switch {
	case result.Status == taut.Infeasible:
		return fmt.Errorf("infeasible, but %v is allowed", best)
	case !(result.Bound <= optimum):
		return fmt.Errorf("bound %v is above the optimum %v", result.Bound, optimum)
	case (result.Labels == nil) != (result.Status == taut.Unknown):
		return fmt.Errorf("%s with labels %v", result.Status, result.Labels)
	case result.Labels == nil:
		return nil
	case sample.Check(result.Labels) != nil || math.IsInf(result.Energy, 0) || sample.Energy(result.Labels) != result.Energy:
		return fmt.Errorf("labels %v do not have the energy %v", result.Labels, result.Energy)
	}
	// Where the optimum itself pays a huge cost, float64 cannot tell small ones apart.
	tolerance := 1e-12 * sample.Unit
	if sample.Unit > 0 {
		tolerance = max(tolerance, 1e-13*excess(sample, best))
	}
	if above := testmodel.Difference(sample.Model, result.Labels, best); result.Status == taut.Optimal && above > tolerance {
		return fmt.Errorf("optimal, but %v above the optimum %v", above, optimum)
	}
	return nil
}

func excess(sample testmodel.Sample, labels []int) (sum float64) {
	for f := range sample.Factors() {
		table := sample.TableOf(f)
		sum += table.Cost(sample.Entry(f, labels)) - table.Cost(table.Lowest())
	}
	return sum
}

func TestEveryMethodAgreesWithBruteForce(t *testing.T) {
	const shards, samples = 4, 6000
	for shard := range uint64(shards) {
		t.Run(fmt.Sprint(shard), func(t *testing.T) {
			t.Parallel()
			for seed := shard; seed < samples; seed += shards {
				sample := testmodel.Draw(seed)
				best := testmodel.Optimum(sample.Model)
				for _, method := range taut.Methods() {
					solveAndCheck(t, sample, best, taut.Options{Method: method, Seed: seed, Schedule: schedule(seed, sample, method).For(method)})
				}
			}
		})
	}
}

// schedule tightens early for half the seeds, before the local relaxation can solve
// the model, and takes the paper's steps for some. The named methods converge slowly
// on ties, so only the first seeds let them run to their end.
func schedule(seed uint64, sample testmodel.Sample, method string) (s taut.Schedule) {
	if seed%4 < 2 {
		s = taut.Schedule{FirstIterations: 3, RoundIterations: 8, Rounds: 6, Projection: []string{"k", "full"}[seed/4%2]}
	} else if seed > 200 && method != "auto" && method != "trws" {
		s.Iterations = 150
	}
	if seed%4 == 0 {
		s.Rho = cmp.Or(sample.Unit, 1) * []float64{1e-310, 1e-4, 1, 100, 1e150}[seed/8%5]
		s.Step = cmp.Or(sample.Unit, 1)
	}
	return s
}

func solveAndCheck(t *testing.T, sample testmodel.Sample, best []int, options taut.Options) {
	t.Helper()
	seed, method := options.Seed, options.Method
	options.Progress = func(s taut.Snapshot) {
		if err := checkAgainstOptimum(sample, best, s.Result(taut.Interrupted)); err != nil {
			t.Errorf("seed %d, %s, in progress: %v", seed, method, err)
		}
	}
	if seed%5 == 0 {
		options.Start = make([]int, sample.Variables())
	}
	result, err := taut.Solve(t.Context(), sample.Model, options)
	if errors.Is(err, taut.ErrUnsuited) && needsPairs(method) && arity(sample.Model) > 2 {
		return
	}
	if err == nil {
		err = checkAgainstOptimum(sample, best, result)
	}
	if err != nil {
		t.Fatalf("seed %d, %s: %v", seed, method, err)
	}
	if method == "auto" && result.StoppedBy != taut.Proof {
		t.Errorf("seed %d: auto ended %s on a tiny model, with gap %v", seed, result.Status, result.Gap())
	}
}

func needsPairs(method string) bool {
	return method == "subgradient" || method == "expansion" || strings.HasPrefix(method, "bpsp") || strings.HasPrefix(method, "lpqp")
}

func arity(model *mrf.Model) (arity int) {
	for f := range model.Factors() {
		arity = max(arity, len(model.Scope(f)))
	}
	return arity
}

// No relaxation sees that eight pigeons need more than seven holes.
func TestAutoProvesInfeasibilityBySearch(t *testing.T) {
	const holes = 7
	b, apart := mrf.NewBuilder(), make([]float64, holes*holes)
	for hole := range holes {
		apart[hole*holes+hole] = math.Inf(1)
	}
	apart[1] = 0.3
	for pigeon := range holes + 1 {
		b.AddVariable(holes)
		for other := range pigeon {
			b.Add(apart, other, pigeon)
		}
	}
	model, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	if r := solve(t.Context(), t, model, taut.Options{}); r.Status != taut.Infeasible {
		t.Errorf("%s with the bound %v", r.Status, r.Bound)
	}
}
