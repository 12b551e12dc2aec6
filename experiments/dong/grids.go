package main

import (
	"fmt"
	"math"
	"sort"

	"gonum.org/v1/plot/plotter"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/internal/chart"
	"github.com/taut-mrf/taut/internal/generate"
	"github.com/taut-mrf/taut/internal/study"
)

// The paper's schedule. Its other settings follow from giving a step.
const iterations, rounds = 1100, 7

func asInPaper(method string, step float64) taut.Options {
	schedule := taut.Schedule{Iterations: iterations}
	if paper := (taut.Schedule{Step: step}); paper.For(method) == paper {
		schedule.Step, schedule.Rounds = step, rounds
	}
	return taut.Options{Method: method, Schedule: schedule}
}

// batch holds one method's runs on several models.
type batch = []study.Run

func solveGrids(s study.Setting, size int, firstSeed uint64, count int, options ...taut.Options) ([]batch, error) {
	grid := generate.Grid{Size: size, Labels: s.Labels, Coupling: s.Coupling, Field: 1, Seed: firstSeed}
	return study.SolveGrids(generate.Dong, grid, count, options...)
}

// meanBound returns the mean of the best bounds so far, or −Inf if some run has none yet.
func meanBound(b batch, axis study.Axis, x float64) (mean float64) {
	for _, run := range b {
		next := sort.Search(len(run.Course), func(i int) bool { return axis.Of(run.Course[i]) > x })
		if next == 0 {
			return math.Inf(-1)
		}
		mean += run.Course[next-1].Bound / float64(len(b))
	}
	return mean
}

func final(b batch) float64 { return meanBound(b, study.Iterations, math.Inf(1)) }

// meanPanel plots each batch's mean bound between from and to.
func meanPanel(title string, axis study.Axis, from, to float64, names []string, batches []batch) chart.Panel {
	const points = 300
	panel := chart.Panel{Title: title, X: axis.Label(), Y: "bound", From: from}
	for i, b := range batches {
		series := chart.Series{Name: names[i], Colour: i}
		for step := range points + 1 {
			x := from + (to-from)*float64(step)/points
			if y := meanBound(b, axis, x); !math.IsInf(y, 0) {
				series.Points = append(series.Points, plotter.XY{X: x, Y: y})
			}
		}
		panel.Series = append(panel.Series, series)
	}
	return panel
}

// table1 also draws Figure 4, from the same runs.
func (e experiment) table1() error {
	methods := []string{"bpsp-sep", "bpsp-map", "mplp08", "mplp12", "trws"}
	rows, optima := make([][]string, len(methods)), []string{"Optimum"}
	var panels []chart.Panel
	columns := []string{"Score, and mean bound"}
	for _, s := range study.DongSettings() {
		var options []taut.Options
		for _, method := range methods {
			options = append(options, asInPaper(method, s.Step))
		}
		batches, err := solveGrids(s, 30, 1, e.instances, append(options, taut.Options{})...)
		if err != nil {
			return err
		}
		batches, optima = batches[:len(methods)], append(optima, fmt.Sprintf("%.1f", final(batches[len(methods)])))
		var bounds []float64
		for _, b := range batches {
			bounds = append(bounds, final(b))
		}
		for i, score := range study.Scores(bounds) {
			rows[i] = append(rows[i], fmt.Sprintf("%.4f, %.1f", score, bounds[i]))
		}
		columns = append(columns, s.String())
		panels = append(panels, meanPanel("30×30, "+s.String(), study.Iterations, 150, iterations, methods, batches))
	}
	study.Header(columns...)
	for i, cells := range rows {
		study.Row(append(methods[i:i+1:i+1], cells...)...)
	}
	study.Row(optima...)
	return e.save("figure4.png", 1, panels...)
}

func (e experiment) figure5() error {
	methods := []string{"bpsp-sep", "bpsp-map"}
	var panels []chart.Panel
	for _, s := range study.DongSettings() {
		batches, err := solveGrids(s, 10, 1, e.instances, asInPaper(methods[0], s.Step), asInPaper(methods[1], s.Step))
		if err != nil {
			return err
		}
		// The axis ends with the slower method, and leaves out the first steep climb.
		var from, to float64
		for _, b := range batches {
			mean := 0.0
			for _, run := range b {
				mean += run.Result.Elapsed.Seconds() / float64(len(b))
			}
			to = max(to, mean)
		}
		from = to / 30
		panels = append(panels, meanPanel("10×10, "+s.String(), study.Time, from, to, methods, batches))
	}
	return e.save("figure5.png", 1, panels...)
}

// figure6 takes the last subproblem from the full projection, or all of them.
func (e experiment) figure6() error {
	const lastRound = 200 + 100*(rounds-1) // the iterations before it
	var panels []chart.Panel
	study.Header("Mean gap to the optimum", "Before the 7th", "After it: k", "Full in the 7th", "Full throughout")
	for _, s := range study.DongSettings()[1:] {
		k := asInPaper("bpsp-sep", s.Step)
		last, all := k, k
		last.Schedule.Projection, last.Schedule.FullFrom, all.Schedule.Projection = "full", rounds, "full"
		batches, err := solveGrids(s, 10, 1, e.instances, k, last, all, taut.Options{})
		if err != nil {
			return err
		}
		gap := func(bound float64) string { return fmt.Sprintf("%.4f", final(batches[3])-bound) }
		study.Row(s.String(), gap(meanBound(batches[0], study.Iterations, lastRound)), gap(final(batches[0])), gap(final(batches[1])), gap(final(batches[2])))
		panels = append(panels, meanPanel("10×10, "+s.String(), study.Iterations, lastRound, iterations, []string{"k", "full in the 7th"}, batches[:2]))
	}
	return e.save("figure6.png", 1, panels...)
}

// searchSteps tries α on grids that no other part uses. The paper gives both of its
// methods the same, so the best is that with the highest mean of their bounds.
func searchSteps() error {
	const firstSeed, count = 1 << 20, 4
	study.Header("Setting", "α", "bpsp-sep", "bpsp-map", "Mean")
	for _, s := range study.DongSettings() {
		for _, part := range []float64{0.025, 0.035, 0.05, 0.07, 0.1} {
			batches, err := solveGrids(s, 30, firstSeed, count, asInPaper("bpsp-sep", part*s.Coupling), asInPaper("bpsp-map", part*s.Coupling))
			if err != nil {
				return err
			}
			sep, around := final(batches[0]), final(batches[1])
			study.Row(s.String(), fmt.Sprintf("%.3g", part*s.Coupling), fmt.Sprintf("%.2f", sep), fmt.Sprintf("%.2f", around), fmt.Sprintf("%.2f", (sep+around)/2))
		}
	}
	return nil
}
