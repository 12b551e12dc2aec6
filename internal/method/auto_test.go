package method

import (
	"bytes"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/taut-mrf/taut/format"
	"github.com/taut-mrf/taut/internal/presolve"
	"github.com/taut-mrf/taut/internal/problem"
	"github.com/taut-mrf/taut/internal/record"
	"github.com/taut-mrf/taut/internal/testmodel"
	"github.com/taut-mrf/taut/mrf"
)

// jobOf leaves out no rule, one, or all, and has 1, 2 or 8 threads, by the variant.
func jobOf(model *mrf.Model, variant uint64, notify func(*record.Record)) Job {
	scale := problem.NewScale(model)
	job := Job{
		Scale: scale, Record: record.New(scale, 0, notify), Seed: variant, SpareMemory: Unlimited,
		Threads: []int{1, 2, 8}[variant%3], Without: 1 << (variant % 10) & presolve.All,
	}
	if job.makeProblem(); variant%10 == 9 {
		job.Without = presolve.All
	}
	return job
}

// Small models are mostly proved before the rules are due, so this applies them at once.
func TestEachRuleKeepsTheOptimum(t *testing.T) {
	for seed := range uint64(4000) {
		sample := testmodel.Draw(seed)
		best, optimum := testmodel.Optimum(sample.Model), math.Inf(1)
		if best != nil {
			optimum = sample.Energy(best)
		}
		job := jobOf(sample.Model, seed/3, func(r *record.Record) {
			if r.Bound() > optimum {
				t.Fatalf("seed %d: the bound %v is above %v", seed, r.Bound(), optimum)
			}
		})
		r := beginAuto(t.Context(), job)
		if !r.over(t.Context()) {
			if r.round(nil); !r.over(t.Context()) && r.record.Resolves(r.ceiling()) {
				r.reduce(t.Context(), 1)
			}
		}
		for !r.over(t.Context()) {
			r.takeTurn(t.Context())
		}
		tolerance := 0.0
		if sample.Unit > 0 {
			tolerance = max(1e-12*sample.Unit, 1e-13*r.record.Ceiling()/r.record.Excess(1))
		}
		if labels := r.record.Labels(); (labels == nil) != (best == nil) || best != nil && testmodel.Difference(sample.Model, labels, best) > tolerance {
			t.Fatalf("seed %d: the energy is %v, want %v", seed, r.record.Energy(), optimum)
		}
	}
}

func toulbar2(t *testing.T, model *mrf.Model) float64 {
	var text bytes.Buffer
	path := filepath.Join(t.TempDir(), "model.wcsp")
	if _, err := format.Write(&text, &format.File{Model: model}, format.WCSP); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, text.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := exec.CommandContext(t.Context(), "toulbar2", path).Output()
	if bytes.Contains(out, []byte("No solution")) {
		return math.Inf(1)
	}
	found := regexp.MustCompile(`Optimum: (\d+)`).FindSubmatch(out)
	if found == nil {
		t.Fatalf("toulbar2: %v\n%s", err, out)
	}
	optimum, _ := strconv.ParseFloat(string(found[1]), 64)
	return optimum
}

// Without toulbar2 on PATH, the variants only have to agree with each other.
func TestMiddlingModelsAgreeWithToulbar2(t *testing.T) {
	const shards, samples = 4, 300
	_, missing := exec.LookPath("toulbar2")
	for shard := range uint64(shards) {
		t.Run(strconv.Itoa(int(shard)), func(t *testing.T) {
			t.Parallel()
			for seed := shard; seed < samples; seed += shards {
				model, highest := testmodel.Middling(seed), 0.0
				solve := func(variant uint64) float64 {
					job := jobOf(model, variant, func(r *record.Record) { highest = max(highest, r.Bound()) })
					if err := auto(t.Context(), job); err != nil || !job.Record.Proved() {
						t.Fatalf("seed %d, variant %d: no proof, %v", seed, variant, err)
					}
					return job.Record.Energy()
				}
				got, want := solve(seed), 0.0
				if missing == nil {
					want = toulbar2(t, model)
				} else {
					want = solve(seed + 1)
				}
				if got != want || highest > want {
					t.Fatalf("seed %d: the energy is %v and the bound %v, want %v", seed, got, highest, want)
				}
			}
		})
	}
}
