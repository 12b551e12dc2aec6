// Package cuts bounds a problem by a linear program with cycle inequalities.
//
// A round adds violated ones and sweeps the rows. What the program leaves open lies in
// islands, which are solved exactly. An Ising model has a program of its own, which is
// far smaller than the general one.
package cuts

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/taut-mrf/taut/internal/problem"
	"github.com/taut-mrf/taut/internal/proximal"
)

const (
	// The centre moves this often in a round, but less at a very slow pace.
	roundMoves, mostRoundSweeps = 10, 40
	// The pace halves after this many rounds in a row that end below the highest bound by
	// more than wobble typical costs.
	swingRounds, wobble, slowestPace = 3, 0.01, 64

	// Cycles must be violated by this much for each edge. It falls while a round finds
	// few for each place that may have one, and rises while it finds many.
	firstLeast, nodeLeast, lastLeast = 0.06, 0.003, 1e-4
	few, many                        = 0.25, 0.7
	mostEffort                       = 1 << 12
)

// Relaxation holds the program. Its variables are called columns here.
type Relaxation struct {
	form
	program  *proximal.Program
	constant float64
	typical  float64
	threads  int
	random   *rand.Rand
	work     int64

	least       float64
	effort      float32
	separatedAt int64 // in work

	pace, swings int
	highest      float64
	charges      []charge

	prices []float64 // by literal, as of the last round
}

// form is what depends on the meaning of the columns.
type form interface {
	// separate adds violated rows, and returns how many for each place that may have one.
	separate(ctx context.Context) float64
	// firstPace is the pace at which its sweeps usually converge.
	firstPace() int
	// chosen returns, by column, the literal that the labelling makes true; or nil if
	// the program has ruled the labelling out.
	chosen(labels []int32) []proximal.Literal

	// Islands are made of vertices. scope returns those that a column depends on, and
	// neighbours calls visit with those that share a column with one.
	vertices() int32
	scope(column int32) []int32
	neighbours(v int32, visit func(u int32))
	// reduce returns the problem of changing the true literals of an island, ascending,
	// at the given costs. It leaves out changes that take a dearer literal than slack.
	reduce(chosen []proximal.Literal, costs []float64, slack float64) problem.Part

	// Round changes the labels to those that the columns lean to.
	Round(labels []int32)
	// Nearby returns the problem of changing the labelling in the ways that have more
	// than the given mass.
	Nearby(labels []int32, mass float32) problem.Part
	// Branch returns a decision that matters and is open, the way that the columns
	// lean. It reports false if there is none left.
	Branch() (Decision, bool)
}

func (r *Relaxation) begin(f form, costs []float64, temperature float64) {
	r.form, r.program = f, proximal.New(costs, temperature*r.typical, r.threads)
	r.least, r.effort, r.pace, r.prices = firstLeast, 1, f.firstPace(), make([]float64, len(costs))
}

// Typical returns the size of a cost that matters.
func (r *Relaxation) Typical() float64 { return r.typical }

// Bytes estimates the memory of the relaxation.
func (r *Relaxation) Bytes() int64 { return r.program.Bytes() + 40*int64(len(r.prices)) }

// Work returns the work done so far, in the units of a dual state's.
func (r *Relaxation) Work() int64 { return r.work + r.program.Work() }

// Tighten plays a round, and returns a lower bound on the excess. It adds rows only if
// told to grow.
func (r *Relaxation) Tighten(ctx context.Context, grow bool) float64 {
	if grow {
		r.addRows(ctx)
	}
	r.program.Sweep(ctx, max(r.pace, min(roundMoves*r.pace, mostRoundSweeps)), r.pace)
	sum := r.program.Price(r.prices, nil)
	sum.Add(r.constant)
	for pair := range slices.Chunk(r.prices, 2) {
		sum.Add(min(pair[0], pair[1]))
	}
	bound := problem.Certain(&sum)
	if r.swings++; bound > r.highest-wobble*r.typical {
		r.highest, r.swings = max(r.highest, bound), 0
	} else if r.swings == swingRounds {
		r.pace, r.swings = min(2*r.pace, slowestPace), 0
	}
	return bound
}

func (r *Relaxation) addRows(ctx context.Context) {
	before := r.Work()
	found := r.separate(ctx)
	switch {
	case found < few:
		r.least = max(lastLeast, 0.6*r.least)
	case found > many:
		r.least = min(firstLeast, 1.3*r.least)
	}
	// Searches that find few reach further, until they take as long as the rest of a round.
	if found < few && r.Work()-before < before-r.separatedAt {
		r.effort = min(mostEffort, 2*r.effort)
	} else {
		r.effort = max(1, r.effort/1.5)
	}
	r.separatedAt = r.Work()
}

// mass returns the value of a column, between 0 and 1.
func (r *Relaxation) mass(column int32) float32 {
	return max(0, min(1, r.program.Value(proximal.Literal(2*column))))
}

// doubt is highest for a column that is half true, and never 0.
func (r *Relaxation) doubt(column int32) float64 {
	return 0.501 - math.Abs(float64(r.mass(column))-0.5)
}

// Decision forbids a literal.
type Decision proximal.Literal

// Opposite returns the decision that forbids what this one allows.
func (d Decision) Opposite() Decision { return d ^ 1 }

// leaning returns the decision that rounds a column.
func (r *Relaxation) leaning(column int32) Decision {
	return Decision(2*column + int32(r.mass(column)+0.5))
}

type charge struct {
	literal proximal.Literal
	was     float64
}

// Decide replaces the decisions. A labelling that goes against one pays the penalty, so
// the bounds hold for the others. The rows and multipliers stay, as a warm start.
func (r *Relaxation) Decide(decisions []Decision, penalty float64) {
	for _, c := range r.charges {
		r.program.SetCost(c.literal, c.was)
	}
	r.charges = r.charges[:0]
	for _, d := range decisions {
		l := proximal.Literal(d)
		r.charges = append(r.charges, charge{l, r.program.Cost(l)})
		r.program.SetCost(l, r.program.Cost(l)+penalty)
	}
	r.least, r.pace, r.highest = max(r.least, nodeLeast), r.firstPace(), 0
}
