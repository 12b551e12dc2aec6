package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/graph/matching"
	"github.com/taut-mrf/taut/internal/ising"
	"github.com/taut-mrf/taut/internal/study"
	"github.com/taut-mrf/taut/internal/testgraph"
)

// planar times auto on spin glasses without fields, of growing size.
func (b *bench) planar() error {
	study.Header("Spins", "Proved in", "One thread")
	for _, side := range []int{100, 316, 1000} {
		entry, err := b.generated(fmt.Sprint("ising --size ", side))(1000)
		if err != nil {
			return err
		}
		runs, err := b.raceRepeating(b.limit, entry, b.tauts())
		if err != nil {
			return err
		}
		times, _ := proofTimes(runs)
		study.Row(fmt.Sprintf("%d×%d", side, side), seconds(times[0]), seconds(times[1]))
	}
	return nil
}

// matching compares the matcher with LEMON's on the graphs of 300×300 spin glasses,
// and with itself after some couplings are drawn anew. Times are means.
func (b *bench) matching() error {
	const side, glasses, trials = 300, 5, 8
	changes := []int{1, 10, 100, 1000}
	study.Header("Couplings", "LEMON", "taut", "Speed-up", "Warm start's, after 1 change", "10", "100", "1000")
	solver := ising.New(graph.New(side*side, testgraph.Grid(side, side)))
	random := rand.New(rand.NewPCG(1000, 0))
	for _, kind := range []struct {
		name string
		draw func() int64
	}{{"Gaussian", func() int64 { return int64(1e6 * random.NormFloat64()) }}, {"±1", func() int64 { return 2*random.Int64N(2) - 1 }}} {
		var lemon, cold float64
		warm := make([]float64, len(changes))
		for range glasses {
			couplings := make([]int64, 2*side*(side-1))
			for e := range couplings {
				couplings[e] = kind.draw()
			}
			g, weights := solver.Matching(couplings)
			theirs, peerTime, err := b.lemon(g, weights)
			if err != nil {
				return err
			}
			started := time.Now()
			m := matching.New(g, weights)
			ours, ownTime, err := timeMatching(m, g, weights, started)
			if err != nil || ours != theirs {
				return fmt.Errorf("the matching weighs %d, and LEMON's %d: %w", ours, theirs, err)
			}
			lemon, cold = lemon+peerTime/glasses, cold+ownTime/glasses
			for trial := range trials * len(changes) {
				for range changes[trial/trials] {
					e := random.IntN(len(couplings))
					for was := couplings[e]; couplings[e] == was; {
						couplings[e] = kind.draw()
					}
				}
				_, changed := solver.Matching(couplings)
				started = time.Now()
				for e, weight := range changed {
					m.SetWeight(int32(e), weight)
				}
				if _, ownTime, err = timeMatching(m, g, weights, started); err != nil {
					return err
				}
				warm[trial/trials] += ownTime / (glasses * trials)
			}
		}
		cells := []string{kind.name, seconds(lemon), seconds(cold), ratio(lemon / cold)}
		for _, time := range warm {
			cells = append(cells, ratio(cold/time))
		}
		study.Row(cells...)
	}
	return nil
}

// timeMatching solves, and then verifies, which is not timed.
func timeMatching(m *matching.Matcher, g *graph.Graph, weights []int64, started time.Time) (total int64, seconds float64, err error) {
	matched, err := m.Solve(context.Background())
	if seconds = time.Since(started).Seconds(); err != nil {
		return 0, 0, err
	}
	for _, h := range matched {
		total += weights[h.Edge()] * int64(h&1)
	}
	return total, seconds, matching.Verify(g, weights, matched, m.Duals())
}

// lemon runs a driver for LEMON; docs/benchmarks.md gives its protocol.
func (b *bench) lemon(g *graph.Graph, weights []int64) (total int64, seconds float64, err error) {
	text := fmt.Appendln(nil, g.Vertices(), len(weights))
	for e, ends := range g.Edges {
		text = fmt.Appendln(text, ends[0], ends[1], weights[e])
	}
	path := filepath.Join(b.dir, "graph.txt")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		return 0, 0, err
	}
	printed, err := exec.Command("lemon-matching", path).Output()
	if err == nil {
		_, err = fmt.Sscan(string(printed), &total, &seconds)
	}
	return total, seconds, err
}
