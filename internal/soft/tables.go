package soft

import (
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/kernel"
	"github.com/taut-mrf/taut/internal/pages"
	"github.com/taut-mrf/taut/internal/problem"
)

// Tables holds a pairwise problem's costs in the form that messages need: each pair
// table both ways round, with its row and column minima moved to the variables.
type Tables struct {
	Problem *problem.Problem
	Unary   [][]float64 // by variable, unpadded; the least is 0, unless all are +Inf
	Floor   float64     // what that leaves over

	pairs    []*pair // by edge; shared where the problem's tables are
	distinct []*pair
	costs    []float64 // divided by the edge's weight; −Inf in the padding
	weights  []float64 // exp(−cost/temperature); 1 in the padding
	// Temperature is set by [Tables.Heat].
	Temperature float64
}

type pair struct {
	factor int32 // the first that has it
	weight float64
	at     [2]int       // by end: the table whose columns are that end's labels
	moved  [2][]float64 // by end and label
}

// Steepest caps cost/temperature. So a forbidden entry is only very unlikely, and no
// logarithm is so large that it loses the small ones added to it.
const Steepest = 1 << 24

// NewTables takes the weight of each edge's entropy, which must be positive.
func NewTables(p *problem.Problem, weight func(edge int32) float64) *Tables {
	var rows pages.Arena[float64]
	t := &Tables{Problem: p, Floor: p.Floor, Unary: make([][]float64, p.Variables()), pairs: make([]*pair, p.Factors()-p.Variables())}
	for v, labels := range p.Labels {
		t.Unary[v] = rows.Clone(p.Tables[v][:labels])
	}
	type identity struct {
		table  *float64
		weight float64
	}
	known, size := make(map[identity]*pair, len(t.pairs)), 0
	for e := range t.pairs {
		f := p.Variables() + int32(e)
		key := identity{&p.Tables[f][0], weight(int32(e))}
		if t.pairs[e] = known[key]; t.pairs[e] == nil {
			u, v := p.Scope(f)[0], p.Scope(f)[1]
			turned := int(p.Labels[v]) * p.Width(u)
			t.pairs[e] = &pair{f, key.weight, [2]int{size, size + turned}, [2][]float64{rows.Take(int(p.Labels[u])), rows.Take(int(p.Labels[v]))}}
			known[key], t.distinct, size = t.pairs[e], append(t.distinct, t.pairs[e]), size+turned+len(p.Tables[f])
		}
	}
	t.costs = slices.Repeat([]float64{math.Inf(-1)}, size)
	for _, pair := range t.distinct {
		t.fill(pair)
	}
	for e, pair := range t.pairs {
		for end, v := range p.Scope(p.Variables() + int32(e)) {
			for label, moved := range pair.moved[end] {
				t.Unary[v][label] += moved
			}
		}
	}
	for _, costs := range t.Unary {
		if least := slices.Min(costs); !math.IsInf(least, 1) {
			for label := range costs {
				costs[label] -= least
			}
			t.Floor += least
		}
	}
	t.weights = make([]float64, len(t.costs))
	return t
}

func (t *Tables) fill(added *pair) {
	p, f, scope := t.Problem, added.factor, t.Problem.Scope(added.factor)
	rows, columns, height, width := int(p.Labels[scope[0]]), int(p.Labels[scope[1]]), p.Width(scope[0]), p.Width(scope[1])
	kernel.Fill(added.moved[1], math.Inf(1))
	for i := range rows {
		row := p.Tables[f][i*width:][:columns]
		added.moved[0][i] = slices.Min(row)
		for j, cost := range row {
			if rest := cost - added.moved[0][i]; rest < added.moved[1][j] {
				added.moved[1][j] = rest
			}
		}
	}
	for i := range rows {
		for j, cost := range p.Tables[f][i*width:][:columns] {
			rest := (cost - added.moved[0][i] - added.moved[1][j]) / added.weight
			if math.IsNaN(rest) { // the label is forbidden, and its variable now says so
				rest = 0
			}
			t.costs[added.at[0]+j*height+i], t.costs[added.at[1]+i*width+j] = rest, rest
		}
	}
}

// Heat sets the temperature.
func (t *Tables) Heat(temperature float64) {
	t.Temperature = temperature
	for i, cost := range t.costs {
		t.weights[i] = t.exponent(cost)
	}
	kernel.Exp(t.weights, t.weights)
}

func (t *Tables) exponent(cost float64) float64 {
	if cost < 0 {
		return 0
	}
	if cost < Steepest*t.Temperature {
		return -cost / t.Temperature
	}
	return -Steepest
}

// Typical returns the size of the costs that couple variables: over the tables, the
// median of the lower quartile of their positive entries. If pairs only forbid, it takes
// the variables' tables. It is 0 if those have no such entry either.
func (t *Tables) Typical() float64 {
	var quartiles, entries []float64
	const sample = 4096
	add := func(table []float64, negligible float64) {
		entries = entries[:0]
		for i := 0; i < len(table); i += 1 + len(table)/sample {
			if table[i] > negligible && !math.IsInf(table[i], 1) {
				entries = append(entries, table[i])
			}
		}
		if slices.Sort(entries); len(entries) > 0 {
			quartiles = append(quartiles, entries[len(entries)/4])
		}
	}
	for i := 0; i < len(t.distinct); i += 1 + len(t.distinct)/sample {
		// What the minima leave of equal costs is not quite 0.
		pair := t.distinct[i]
		add(t.costs[pair.at[0]:pair.at[1]], 0x1p-40*slices.Max(pair.moved[0]))
	}
	for v, onlyForbid := 0, len(quartiles) == 0; v < len(t.Unary) && onlyForbid; v += 1 + len(t.Unary)/sample {
		add(t.Unary[v], 0)
	}
	if len(quartiles) == 0 {
		return 0
	}
	slices.Sort(quartiles)
	return quartiles[len(quartiles)/2]
}

// Moved returns, by label, what an edge has passed to the variable at one of its ends.
func (t *Tables) Moved(edge int32, end int) []float64 { return t.pairs[edge].moved[end] }
