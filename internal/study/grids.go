package study

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/internal/generate"
	"github.com/taut-mrf/taut/internal/parallel"
	"github.com/taut-mrf/taut/mrf"
)

// SolveAll runs each of the options on each model, one run to a core. The runs are by
// options, and then by model.
func SolveAll(models []*mrf.Model, options ...taut.Options) ([][]Run, error) {
	runs, errs := make([][]Run, len(options)), make([]error, len(options)*len(models))
	for i := range runs {
		runs[i] = make([]Run, len(models))
	}
	parallel.For(runtime.GOMAXPROCS(0), len(errs), func(_, task int) {
		i, j := task%len(options), task/len(options)
		alone := options[i]
		alone.Threads = 1
		runs[i][j], errs[task] = Solve(context.Background(), models[j], alone)
	})
	return runs, errors.Join(errs...)
}

// SolveGrids is [SolveAll] on grids with that many successive seeds.
func SolveGrids(draw func(generate.Grid) (*mrf.Model, error), grid generate.Grid, count int, options ...taut.Options) ([][]Run, error) {
	if count < 1 {
		return nil, fmt.Errorf("%d grids: there must be at least one", count)
	}
	models := make([]*mrf.Model, count)
	for i := range models {
		var err error
		if models[i], err = draw(grid); err != nil {
			return nil, err
		}
		grid.Seed++
	}
	return SolveAll(models, options...)
}

// Setting is a kind of grid in Dong et al. (2013), with the α that suits it.
type Setting struct {
	Labels         int
	Coupling, Step float64
}

// DongSettings returns those of Table 1. The paper gives no α; the search in
// experiments/dong chose these.
func DongSettings() []Setting { return []Setting{{3, 2, 0.07}, {4, 2, 0.1}, {4, 8, 0.4}} }

func (s Setting) String() string { return fmt.Sprintf("K=%d, a=%g", s.Labels, s.Coupling) }
