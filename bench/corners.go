package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/format"
	"github.com/taut-mrf/taut/internal/study"
	"github.com/taut-mrf/taut/mrf"
)

// corner is an awkward kind of model. It has about size times as many entries as its smallest.
type corner struct {
	name string
	add  func(m *cornerModel, size int)
}

type cornerModel struct {
	*mrf.Builder
	random *rand.Rand
	labels int
	levels float64 // of the costs
}

func (m *cornerModel) variables(count, labels int) {
	m.labels = labels
	for range count {
		m.factor(m.AddVariable(labels))
	}
}

func (m *cornerModel) factor(scope ...int) {
	costs := make([]float64, int(math.Pow(float64(m.labels), float64(len(scope)))))
	for i := range costs {
		costs[i] = math.Floor(m.levels*m.random.Float64()) / 1000
	}
	m.Add(costs, scope...)
}

func (m *cornerModel) cliques(count, size, labels int) {
	m.variables(count*size, labels)
	for v := range count * size {
		for u := v / size * size; u < v; u++ {
			m.factor(u, v)
		}
	}
}

func (m *cornerModel) grid(side, labels int) {
	m.variables(side*side, labels)
	edges, _ := mrf.Grid([]int{side, side}, false)
	for _, ends := range edges {
		m.factor(int(ends[0]), int(ends[1]))
	}
}

func corners() []corner {
	root := func(x int) int { return int(math.Sqrt(float64(x))) }
	tree := func(parent func(v int) int) func(m *cornerModel, size int) {
		return func(m *cornerModel, size int) {
			m.variables(100_000*size, 3)
			for v := 1; v < 100_000*size; v++ {
				m.factor(parent(v), v)
			}
		}
	}
	return []corner{
		{"A chain of a million", tree(func(v int) int { return v - 1 })},
		{"A star of a million", tree(func(int) int { return 0 })},
		{"A complete graph of 1,000", func(m *cornerModel, size int) { m.cliques(1, root(100_000*size), 2) }},
		{"A 3×3 grid with 1,000 labels", func(m *cornerModel, size int) { m.grid(3, root(100_000*size)) }},
		{"20 factors of arity 18", func(m *cornerModel, size int) {
			m.variables(30*size, 2)
			for f := range 2 * size {
				scope := make([]int, 18)
				for i := range scope {
					scope[i] = (15*f + i) % (30 * size)
				}
				m.factor(scope...)
			}
		}},
		{"10,000 cliques of 8", func(m *cornerModel, size int) { m.cliques(1000*size, 8, 3) }},
		{"All ties on 500×500", func(m *cornerModel, size int) {
			m.levels = 1
			m.grid(root(25_000*size), 4)
		}},
	}
}

func (c corner) build(size int) (*mrf.Model, error) {
	m := &cornerModel{Builder: mrf.NewBuilder(), random: rand.New(rand.NewPCG(1000, 0)), levels: 1000}
	c.add(m, size)
	return m.Build()
}

const cornerMemory = 2 << 30

func (b *bench) library(model *mrf.Model, method string, limit time.Duration) (taut.Result, error) {
	debug.FreeOSMemory()
	return taut.Solve(context.Background(), model, taut.Options{Method: method, TimeLimit: limit, MemoryLimit: cornerMemory})
}

func timeOrGap(r taut.Result) string {
	return outcome{seconds: r.Elapsed.Seconds(), energy: r.Energy, bound: r.Bound, proved: r.StoppedBy == taut.Proof}.String()
}

// corners times auto on each, and finds the method that most overruns a second, or uses most memory.
func (b *bench) corners() error {
	study.Header("Corner", "Library", "A tenth of it", "Command", "MiB", "Library's worst overrun of 1 s", "Most MiB, of 2,048")
	for _, c := range corners() {
		small, err := c.build(1)
		model, otherErr := c.build(10)
		path := filepath.Join(b.dir, "corner.LG")
		file, createErr := os.Create(path)
		if err = errors.Join(err, otherErr, createErr); err != nil {
			return err
		}
		_, err = format.Write(file, &format.File{Model: model}, format.LG)
		if err = errors.Join(err, file.Close()); err != nil {
			return err
		}
		whole, err := b.library(model, "auto", b.limit)
		tenth, otherErr := b.library(small, "auto", b.limit)
		solve := []string{"solve", path, "--json", fmt.Sprint("--memory-limit=", cornerMemory)}
		command, runErr := b.timed(b.taut, append(solve, "--time-limit", b.limit.String())...)
		if err = errors.Join(err, otherErr, runErr); err != nil {
			return err
		}
		var overrun, peak float64
		var slowest, largest string
		for _, method := range taut.Methods() {
			r, err := b.library(model, method, time.Second)
			if errors.Is(err, taut.ErrUnsuited) {
				continue
			}
			run, runErr := b.timed(b.taut, append(solve, "--time-limit=3", "--method", method)...)
			if err = errors.Join(err, runErr); err != nil {
				return err
			}
			if r.Elapsed.Seconds()-1 > overrun {
				overrun, slowest = r.Elapsed.Seconds()-1, method
			}
			if run.megabytes > peak {
				peak, largest = run.megabytes, method
			}
		}
		study.Row(c.name, timeOrGap(whole), timeOrGap(tenth), seconds(command.seconds), fmt.Sprintf("%.0f", command.megabytes),
			fmt.Sprintf("%.2f %s", overrun, slowest), fmt.Sprintf("%.0f %s", peak, largest))
	}
	return b.tinySolves()
}

func (b *bench) tinySolves() error {
	const count = 10_000
	m, started := &cornerModel{random: rand.New(rand.NewPCG(1000, 0)), levels: 1000}, time.Now()
	for range count {
		m.Builder = mrf.NewBuilder()
		m.cliques(1, 5, 3)
		model, err := m.Build()
		if err == nil {
			_, err = taut.Solve(context.Background(), model, taut.Options{})
		}
		if err != nil {
			return err
		}
	}
	study.Row("10,000 solves of a clique of 5", seconds(time.Since(started).Seconds()), "", "", "", "", "")
	return nil
}
