package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/taut-mrf/taut/internal/corpus"
	"github.com/taut-mrf/taut/internal/study"
	"github.com/taut-mrf/taut/internal/testgraph"
)

// maker writes a fresh model.
type maker func(seed int) (corpus.Entry, error)

// generated makes models by taut generate.
func (b *bench) generated(args string) maker {
	return func(seed int) (corpus.Entry, error) {
		entry := corpus.Entry{Name: fmt.Sprint(args, ", seed ", seed), Path: filepath.Join(b.dir, "fresh.LG"), Best: math.Inf(1)}
		return entry, exec.Command(b.taut, slices.Concat([]string{"generate", "--seed", fmt.Sprint(seed), "-o", entry.Path}, strings.Fields(args))...).Run()
	}
}

// torus makes max-cut models with weights of ±1, or Gaussian ones.
func (b *bench) torus(rows, columns int32, gaussian bool) maker {
	return func(seed int) (corpus.Entry, error) {
		random, edges := rand.New(rand.NewPCG(uint64(seed), 0)), testgraph.Torus(rows, columns)
		text := fmt.Appendln(nil, rows*columns, len(edges))
		for _, e := range edges {
			weight := 2*random.IntN(2) - 1
			if gaussian {
				weight = int(1e5 * random.NormFloat64())
			}
			text = fmt.Appendln(text, e[0]+1, e[1]+1, weight)
		}
		entry := corpus.Entry{Name: fmt.Sprint("torus, seed ", seed), Path: filepath.Join(b.dir, "fresh.mc"), Best: math.Inf(1)}
		return entry, os.WriteFile(entry.Path, text, 0o600)
	}
}

// frustrated times auto on fresh models of the corpus's frustrated kinds.
func (b *bench) frustrated() error {
	study.Header("Kind", "Models", "Proved", "Median", "Slowest", "Largest gap", "One thread: proved", "Median")
	for _, kind := range []struct {
		name  string
		count int
		make  maker
	}{
		{"Grid 40×40, couplings ±10, fields", 10, b.generated("ising --size 40 --coupling 20 --field 1.4")},
		{"Grid 80×80, couplings ±10, fields", 10, b.generated("ising --size 80 --coupling 20 --field 1.4")},
		{"Potts 60×60, K=2, σ=0.05", 10, b.generated("potts --size 60 --labels 2 --field 0.05")},
		{"Potts 60×60, K=5, σ=0.05", 3, b.generated("potts --size 60 --labels 5 --field 0.05")},
		{"Dong 100×100, K=4, a=8", 10, b.generated("dong --size 100 --labels 4 --coupling 8")},
		{"Torus 20×20, Gaussian", 10, b.torus(20, 20, true)},
		{"Torus 100×8, ±1", 10, b.torus(100, 8, false)},
		{"Torus 100×20, ±1", 10, b.torus(100, 20, false)},
		{"Torus 100×50, ±1", 10, b.torus(100, 50, false)},
		{"Torus 100×200, ±1", 5, b.torus(100, 200, false)},
	} {
		var times [2][]float64
		gap := 0.0
		for seed := range kind.count {
			entry, err := kind.make(1000 + seed)
			if err != nil {
				return err
			}
			runs, err := b.race(entry, b.tauts())
			if err != nil {
				return err
			}
			took, typical := proofTimes(runs)
			if times[0], times[1] = append(times[0], took[0]), append(times[1], took[1]); !typical[0].proved {
				gap = max(gap, (typical[0].energy-typical[0].bound)/math.Abs(typical[0].energy))
			}
		}
		proved := func(times []float64) string {
			slices.Sort(times)
			count, _ := slices.BinarySearch(times, math.Inf(1))
			return fmt.Sprint(count)
		}
		study.Row(kind.name, fmt.Sprint(kind.count), proved(times[0]), seconds(times[0][kind.count/2]), seconds(times[0][kind.count-1]),
			fmt.Sprintf("%.2g%%", 100*gap), proved(times[1]), seconds(times[1][kind.count/2]))
	}
	return nil
}

// subproblems compares auto with planar subproblems, and matching with cuts on a planar grid,
// where faint fields rule the matching out.
func (b *bench) subproblems() error {
	study.Header("Model", "auto", "bpsp-sep")
	for _, args := range []string{
		"ising --size 100", "ising --size 100 --field 0.001", "ising --size 40 --coupling 20 --field 1.4", "potts --size 60 --labels 2 --field 0.05",
	} {
		entry, err := b.generated(args)(1000)
		if err != nil {
			return err
		}
		runs, err := b.race(entry, []contender{{"taut", b.tautWith()}, {"taut bpsp-sep", b.tautWith("--method", "bpsp-sep")}})
		if err != nil {
			return err
		}
		_, typical := proofTimes(runs)
		study.Row("`"+args+"`", typical[0].String(), typical[1].String())
	}
	return nil
}
