package main

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/taut-mrf/taut/internal/study"
)

// bpsp compares bpsp-sep's defaults with the paper's settings, on the corpus's 30×30
// grids. Distances are from the bound of trws to the optimum.
func (b *bench) bpsp() error {
	study.Header("Model", "Paper's settings close", "In", "Defaults get there in", "Speed-up", "One thread", "Close 95% in", "Prove in")
	var faster, alone ratios
	for _, setting := range study.DongSettings() {
		for _, entry := range b.entries {
			if matches, _ := filepath.Match(fmt.Sprintf("dong/n30-k%d-a%g-*", setting.Labels, setting.Coupling), entry.Name); !matches {
				continue
			}
			sep := func(args ...string) contender {
				return contender{"taut bpsp-sep", b.tautWith(slices.Concat([]string{"--method", "bpsp-sep", "--trace", "trace.csv"}, args)...)}
			}
			step := fmt.Sprint(setting.Step)
			runs, err := b.race(entry, []contender{
				{"taut trws", b.tautWith("--method", "trws")},
				sep("--step", step), sep(), sep("--step", step, "--threads", "1"), sep("--threads", "1"),
			})
			if err != nil {
				return err
			}
			base, level := runs[0][0].bound, runs[1][0].bound
			when := func(i int, level float64) float64 { return reaches(level)(median(runs[i], reaches(level))) }
			paper, ours := when(1, level), when(2, level)
			study.Row(shortName(entry), fmt.Sprintf("%.0f%%", 100*(level-base)/(entry.Best-base)), seconds(paper), seconds(ours),
				faster.add(paper, ours), alone.add(when(3, level), when(4, level)),
				seconds(when(2, base+0.95*(entry.Best-base))), seconds(median(runs[2], outcome.proofTime).proofTime()))
		}
	}
	fmt.Printf("\nThe defaults are sooner by %v; on one thread, %v.\n", faster, alone)
	return nil
}
