package main

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/taut-mrf/taut/format"
	"github.com/taut-mrf/taut/internal/corpus"
	"github.com/taut-mrf/taut/internal/study"
)

// contender is a solver under the name that faults are reported by.
type contender struct {
	name string
	run  solver // nil if it is not installed
}

func (b *bench) tauts() []contender {
	return []contender{{"taut", b.tautWith()}, {"taut, one thread", b.tautWith("--threads", "1")}}
}

func (b *bench) withPeers(contenders []contender, settings ...string) []contender {
	for _, setting := range settings {
		contenders = append(contenders, contender{setting, b.peer(setting)})
	}
	return contenders
}

// race returns each contender's runs on one model; none for those not installed.
func (b *bench) race(entry corpus.Entry, contenders []contender) ([][]outcome, error) {
	return b.raceRepeating(time.Second, entry, contenders)
}

// raceRepeating is race with a say in which runs are quick enough to repeat.
func (b *bench) raceRepeating(quick time.Duration, entry corpus.Entry, contenders []contender) ([][]outcome, error) {
	model, err := entry.Load()
	runs := make([][]outcome, len(contenders))
	for i, c := range contenders {
		if c.run != nil && err == nil {
			runs[i], err = b.measure(c.name, c.run, entry, model, quick)
		}
	}
	return runs, err
}

// proofTimes returns each contender's median time to a proof, and that run.
func proofTimes(runs [][]outcome) (times []float64, typical []outcome) {
	for _, own := range runs {
		var o outcome
		if own != nil {
			o = median(own, outcome.proofTime)
		}
		times, typical = append(times, o.proofTime()), append(typical, o)
	}
	return times, typical
}

func shortName(entry corpus.Entry) string {
	return strings.TrimSuffix(entry.Name, filepath.Ext(entry.Name))
}

// proofs compares the time to a proof with the best peer setting known for each model, and
// with toulbar2's defaults. Where no peer has a proof, it shows the corpus's gap for them all.
func (b *bench) proofs() error {
	// Start-up blurs shorter times than this.
	const blur = 0.02
	study.Header("Model", "taut", "One thread", "Best peer", "Its time", "Speed-up", "toulbar2 defaults")
	var (
		faster, alone, overDefaults ratios
		proved                      [3]int
	)
	families := map[string]ratios{}
	for _, entry := range b.entries {
		contenders := b.withPeers(b.tauts(), entry.Prover, "toulbar2")
		if entry.Prover == "" {
			contenders[3].run = nil
		}
		runs, err := b.race(entry, contenders)
		if err != nil {
			return err
		}
		times, typical := proofTimes(runs)
		best, theirs := min(times[2], times[3]), typical[2].String()
		if entry.Prover == "" {
			theirs = fmt.Sprintf("gap %.4g", entry.PeerEnergy-entry.PeerBound)
		}
		family := families[filepath.Dir(entry.Name)]
		if family.add(best+blur, times[0]+blur) != "" {
			families[filepath.Dir(entry.Name)] = family
		}
		alone.add(best+blur, times[1]+blur)
		overDefaults.add(times[3]+blur, times[0]+blur)
		study.Row(shortName(entry), typical[0].String(), typical[1].String(), entry.Prover, theirs, faster.add(best+blur, times[0]+blur), typical[3].String())
		for i, time := range []float64{times[0], best, times[3]} {
			if !math.IsInf(time, 1) {
				proved[i]++
			}
		}
	}
	fmt.Printf("\nOf %d models taut proves %d, the peers together %d, and toulbar2's defaults %d.\n", len(b.entries), proved[0], proved[1], proved[2])
	fmt.Printf("Where both prove, taut is faster than the best peer by %v; on one thread, %v.\n", faster, alone)
	fmt.Printf("It is faster than toulbar2's defaults by %v.\n\n", overDefaults)
	for _, family := range slices.Sorted(maps.Keys(families)) {
		fmt.Printf("- %s: %v\n", family, families[family])
	}
	return nil
}

// ascent compares how soon trws and plain SRMP reach 99.9% of what SRMP gains after
// its first iteration, and checks that auto ends at least as high.
func (b *bench) ascent() error {
	if b.peer("srmp") == nil {
		return errors.New("the ascent table needs srmp-uai on PATH")
	}
	study.Header("Model", "Level", "SRMP", "trws", "Speed-up", "auto above the level by")
	families, order := map[string]*ratios{}, []string{}
	for _, entry := range b.entries {
		if kind, _ := format.Of(entry.Path); kind != format.UAI && kind != format.LG {
			continue
		}
		runs, err := b.race(entry, b.withPeers([]contender{
			{"taut", b.tautWith()},
			{"taut trws", b.tautWith("--method", "trws", "--threads", "1", "--trace", "trace.csv")},
		}, "srmp"))
		if err != nil {
			return err
		}
		peer := runs[2][0]
		if len(peer.trace) == 0 {
			return fmt.Errorf("srmp-uai printed no bound for %s", entry.Name)
		}
		level := peer.bound - 1e-3*(peer.bound-peer.trace[0].bound) - 1e-6 // it prints 7 decimals
		reached := reaches(level)
		family := filepath.Dir(entry.Name)
		if families[family] == nil {
			families[family], order = &ratios{}, append(order, family)
		}
		ours, theirs := reached(median(runs[1], reached)), reached(median(runs[2], reached))
		study.Row(shortName(entry), fmt.Sprintf("%.3f", level), seconds(theirs), seconds(ours),
			families[family].add(theirs, ours), fmt.Sprintf("%.3g", runs[0][0].bound-level))
	}
	fmt.Println()
	for _, family := range order {
		fmt.Printf("- %s: %v\n", family, *families[family])
	}
	return nil
}

// reaches returns the time at which a run first had a bound of at least level.
func reaches(level float64) func(outcome) float64 {
	return func(o outcome) float64 {
		if i := slices.IndexFunc(o.trace, func(p point) bool { return p.bound >= level }); i >= 0 {
			return o.trace[i].seconds
		}
		return math.Inf(1)
	}
}

// dong compares proofs with SRMP's on grids of all three settings, freshly drawn.
func (b *bench) dong() error {
	study.Header("Labels, coupling", "Proved by SRMP", "by taut", "by SRMP alone", "SRMP", "taut", "Its slowest", "Speed-up", "One thread")
	const firstSeed = 1000
	for _, setting := range study.DongSettings() {
		var faster, alone ratios
		var ours, theirs []float64
		missed := 0
		for seed := firstSeed; seed < firstSeed+b.seeds; seed++ {
			entry, err := b.generated(fmt.Sprintf("dong --size 30 --labels %d --coupling %g", setting.Labels, setting.Coupling))(seed)
			if err != nil {
				return err
			}
			runs, err := b.race(entry, b.withPeers(b.tauts(), "srmp+squares"))
			if err != nil {
				return err
			}
			times, typical := proofTimes(runs)
			faster.add(times[2], times[0])
			alone.add(times[2], times[1])
			if typical[0].proved {
				ours = append(ours, times[0])
			} else if typical[2].proved {
				missed++
			}
			if typical[2].proved {
				theirs = append(theirs, times[2])
			}
			if runs[2] != nil && typical[0].bound > typical[2].energy+corpus.Tolerance {
				return fmt.Errorf("%s: taut's bound is above SRMP's energy", entry.Name)
			}
		}
		study.Row(fmt.Sprintf("%d, %g", setting.Labels, setting.Coupling), fmt.Sprint(len(theirs)), fmt.Sprint(len(ours)), fmt.Sprint(missed),
			seconds(geometricMean(theirs)), seconds(geometricMean(ours)), seconds(slices.Max(append(ours, 0))), faster.String(), alone.String())
	}
	return nil
}
