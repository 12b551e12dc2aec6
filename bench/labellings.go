package main

import (
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/taut-mrf/taut/internal/corpus"
	"github.com/taut-mrf/taut/internal/study"
	"github.com/taut-mrf/taut/mrf"
)

// labellings compares auto's energy at the time limit with the best that any peer had
// after 10 s. It lists the models that it does not prove.
func (b *bench) labellings() error {
	study.Header("Model", "taut", "One thread", "Best peer, 10 s", "Best known")
	var asLow [2]int
	for _, entry := range b.entries {
		runs, err := b.race(entry, b.tauts())
		if err != nil {
			return err
		}
		energy := func(x float64) string { return fmt.Sprintf("%.8g", x) }
		for i := range asLow {
			if runs[i][0].energy <= entry.PeerEnergy+corpus.Tolerance {
				asLow[i]++
			}
		}
		if !runs[0][0].proved {
			study.Row(shortName(entry), energy(runs[0][0].energy), energy(runs[1][0].energy), energy(entry.PeerEnergy), energy(entry.Best))
		}
	}
	fmt.Printf("\nAfter %v, taut is as low as the peers on %d of %d models; on one thread, %d.\n", b.limit, asLow[0], len(b.entries), asLow[1])
	return nil
}

// lpqp compares both variants with the authors' program, on the corpus's Potts grids
// and on fresh ones.
func (b *bench) lpqp() error {
	study.Header("Model", "Method", "Authors' energy", "Time", "taut's energy", "Time", "Speed-up", "One thread")
	entries := slices.DeleteFunc(slices.Clone(b.entries), func(e corpus.Entry) bool { return !strings.HasPrefix(e.Name, "potts/") })
	for i, setting := range [][2]string{{"2", "0.05"}, {"2", "0.5"}, {"5", "0.05"}, {"5", "0.5"}} {
		name := fmt.Sprintf("fresh-k%s-sigma%s.LG", setting[0], setting[1])
		entries = append(entries, corpus.Entry{Name: name, Path: filepath.Join(b.dir, name), Best: math.Inf(1)})
		if err := exec.Command(b.taut, "generate", "potts", "--size", "60", "--labels", setting[0], "--field", setting[1],
			"--seed", fmt.Sprint(1000+i), "-o", filepath.Join(b.dir, name)).Run(); err != nil {
			return err
		}
	}
	for _, variant := range [][2]string{{"lpqp", "uniform"}, {"lpqp-tree", "tree"}} {
		for _, entry := range entries {
			runs, err := b.race(entry, []contender{
				{"taut", b.tautWith("--method", variant[0])}, {"taut, one thread", b.tautWith("--method", variant[0], "--threads", "1")},
				{"lpqp-uai", b.authorsLPQP(variant[1])},
			})
			if err != nil {
				return err
			}
			ours, alone, theirs := median(runs[0], outcome.took), median(runs[1], outcome.took), runs[2][0]
			energy, atLeast := fmt.Sprintf("%.2f", theirs.energy), ""
			if theirs.labels == nil {
				energy, atLeast = "unfinished", "over "
			}
			study.Row(shortName(entry), variant[0], energy, fmt.Sprintf("%s%.1f", atLeast, theirs.seconds), fmt.Sprintf("%.2f", ours.energy),
				seconds(ours.seconds), atLeast+ratio(theirs.seconds/ours.seconds), atLeast+ratio(theirs.seconds/alone.seconds))
		}
	}
	return nil
}

// authorsLPQP runs a driver for their library; docs/benchmarks.md gives its protocol.
func (b *bench) authorsLPQP(variant string) solver {
	const patience = 40 * time.Second
	return func(path string, model *mrf.Model) (outcome, error) {
		lines, o, err := b.execute(patience, nil, "lpqp-uai", path, variant)
		for _, line := range lines {
			if rest, found := strings.CutPrefix(line, "labels"); found {
				o.labels = labelsIn(model, rest)
			}
		}
		return o, err
	}
}
