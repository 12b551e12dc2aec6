// Command lpqp redoes the grid experiment of Pletscher and Wulff (2012), and draws the
// marginals of one run as ρ grows. It prints the table of docs/lpqp.md.
//
//	go run ./experiments/lpqp [-seeds 5] [-limit 5s] [-out FOLDER]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"path/filepath"
	"time"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/internal/chart"
	"github.com/taut-mrf/taut/internal/generate"
	"github.com/taut-mrf/taut/internal/study"
)

func main() {
	log.SetFlags(0)
	seeds := flag.Int("seeds", 5, "random grids for each setting")
	limit := flag.Duration("limit", 5*time.Second, "time limit of mplp08")
	folder := flag.String("out", "figures", "write the picture to this `folder`")
	flag.Parse()
	if err := errors.Join(drawMarginals(filepath.Join(*folder, "marginals.png")), compare(*seeds, *limit)); err != nil {
		log.Fatal("lpqp: ", err)
	}
}

// compare scores energies as equation 10 of Dong et al. does bounds; they took it from here.
func compare(seeds int, limit time.Duration) error {
	options := []taut.Options{
		{Method: "lpqp"}, {Method: "lpqp-tree"},
		{Method: "trws", Schedule: taut.Schedule{Iterations: 500}}, {Method: "mplp08", TimeLimit: limit},
	}
	study.Header("Size, labels, σ", "`lpqp`", "`lpqp-tree`", "`trws`", "`mplp08`")
	for _, size := range []int{60, 90, 120} {
		for _, grid := range []generate.Grid{{Labels: 2, Field: 0.05}, {Labels: 2, Field: 0.5}, {Labels: 5, Field: 0.05}, {Labels: 5, Field: 0.5}} {
			grid.Size, grid.Coupling, grid.Seed = size, 1, 1
			runs, err := study.SolveGrids(generate.Potts, grid, seeds, options...)
			if err != nil {
				return err
			}
			scores, seconds := make([]float64, len(runs)), make([]float64, len(runs))
			for seed := range seeds {
				var gains []float64
				for i := range runs {
					gains = append(gains, -runs[i][seed].Result.Energy)
					seconds[i] += runs[i][seed].Result.Elapsed.Seconds() / float64(seeds)
				}
				for i, score := range study.Scores(gains) {
					scores[i] += score / float64(seeds)
				}
			}
			cells := []string{fmt.Sprintf("%d, %d, %g", size, grid.Labels, grid.Field)}
			for i := range runs {
				cells = append(cells, fmt.Sprintf("%.2f, %.1f s", scores[i], seconds[i]))
			}
			study.Row(cells...)
		}
	}
	return nil
}

// drawMarginals shows the probability of label 1 at the end of each of the first rounds.
func drawMarginals(path string) error {
	const size, rounds = 60, 6
	model, err := generate.Potts(generate.Grid{Size: size, Labels: 2, Field: 0.5, Coupling: 1, Seed: 1})
	if err != nil {
		return err
	}
	var last []taut.Step // of each round
	observe := func(step taut.Step) {
		if len(last) == 0 || last[len(last)-1].Rho != step.Rho {
			last = append(last, step)
		}
		last[len(last)-1] = step
	}
	if _, err = taut.Solve(context.Background(), model, taut.Options{
		Method: "lpqp", Schedule: taut.Schedule{Rho: 0.02, RhoGrowth: 1.6, Rounds: rounds}, LPQP: taut.LPQP{Marginals: true, Observe: observe},
	}); err != nil {
		return err
	}
	var panels []chart.Panel
	for _, step := range last {
		title := fmt.Sprintf("ρ = %.3f, objective %.1f", step.Rho, step.Objective)
		panels = append(panels, chart.Picture(title, size, size, func(i int) float64 { return step.Marginals[i][1] }))
	}
	return chart.Save(path, panels, 2)
}
