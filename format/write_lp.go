package format

import (
	"fmt"
	"math"
	"strconv"

	"github.com/taut-mrf/taut/mrf"
)

// prepareLP writes the local polytope with binary labels, in CPLEX's LP format.
// x3_1 is 1 if variable 3 has label 1, and y7_5 if factor 7 takes its entry 5.
// A forbidden entry has no y. Constants multiply "one", which is fixed to 1.
func prepareLP(w *writer) (func(), error) {
	model := w.model
	decimals, exact := model.Exact()
	limited := limitBinds(model)
	if limited && !exact {
		return nil, errInexactLimit
	}
	if limited && max(model.ExactLimit(), -max(model.ExactLimit(), -mrf.MaxExact)) > 1e9 {
		w.notef("the limit on the total has more digits than MILP solvers resolve: check their answer with taut verify")
	}
	return func() {
		w.printf("%s\n objective:\n", map[bool]string{false: "Minimize", true: "Maximize"}[w.maximise])
		w.printCosts(w.sign(), decimals)
		w.printf("Subject To\n constant: one = 1\n")
		for v := range model.Variables() {
			w.printf(" choose%d:\n", v)
			for label := range model.Labels(v) {
				w.printf("  + x%d_%d\n", v, label)
			}
			w.printf("  = 1\n")
		}
		for f := range model.Factors() {
			w.printMarginals(f)
		}
		if limited { // in whole units, which no tolerance blurs
			w.printf(" limit:\n")
			w.printCosts(1, 0)
			w.printf("  <= %d\n", max(model.ExactLimit(), -mrf.MaxExact-1)-1)
		}
		w.printf("Binary\n")
		for v := range model.Variables() {
			for label := range model.Labels(v) {
				w.printf(" x%d_%d\n", v, label)
			}
		}
		w.printf("End\n")
	}, nil
}

func (w *writer) printCosts(sign int64, decimals int) {
	_, exact := w.model.Exact()
	w.printf("  0 one\n")
	for f := range w.model.Factors() {
		table := w.model.TableOf(f)
		for i := range table.Size() {
			cost := float64(sign) * table.Cost(i)
			if cost == 0 || math.IsInf(cost, 0) {
				continue
			}
			size := strconv.FormatFloat(math.Abs(cost), 'g', -1, 64)
			if exact {
				size = Decimal(max(table.ExactCosts()[i], -table.ExactCosts()[i]), decimals)
			}
			w.printf("  %s %s y%d_%d\n", map[bool]string{false: "+", true: "-"}[cost < 0], size, f, i)
		}
	}
}

// printMarginals ties a factor's entries to the labels of each of its variables.
func (w *writer) printMarginals(f int) {
	table := w.model.TableOf(f)
	row := func(name, total string, first, run, step int) {
		w.printf(" %s:\n  - %s\n", name, total)
		for start := first; start < table.Size(); start += step {
			for i := start; i < start+run; i++ {
				if !math.IsInf(table.Cost(i), 1) {
					w.printf("  + y%d_%d\n", f, i)
				}
			}
		}
		w.printf("  = 0\n")
	}
	if len(w.model.Scope(f)) == 0 {
		row(fmt.Sprintf("agree%d", f), "one", 0, 1, 1)
	}
	step := table.Size()
	for _, v := range w.model.Scope(f) {
		run := step / w.model.Labels(int(v))
		for label := range w.model.Labels(int(v)) {
			row(fmt.Sprintf("agree%d_%d_%d", f, v, label), fmt.Sprintf("x%d_%d", v, label), label*run, run, step)
		}
		step = run
	}
}
