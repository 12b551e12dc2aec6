package soft

import (
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/kernel"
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
	at    [2]int       // by end: the table whose columns are that end's labels
	moved [2][]float64 // by end and label
}

// Steepest caps cost/temperature. So a forbidden entry is only very unlikely, and no
// logarithm is so large that it loses the small ones added to it.
const Steepest = 1 << 24

// NewTables takes the weight of each edge's entropy, which must be positive.
func NewTables(p *problem.Problem, weight func(edge int32) float64) *Tables {
	t := &Tables{Problem: p, Floor: p.Floor}
	for v, labels := range p.Labels {
		t.Unary = append(t.Unary, slices.Clone(p.Tables[v][:labels]))
	}
	type identity struct {
		table  *float64
		weight float64
	}
	known := map[identity]*pair{}
	for e := range p.Factors() - p.Variables() {
		f := p.Variables() + e
		key := identity{&p.Tables[f][0], weight(e)}
		if known[key] == nil {
			known[key] = t.addPair(f, key.weight)
			t.distinct = append(t.distinct, known[key])
		}
		t.pairs = append(t.pairs, known[key])
		for end, v := range p.Scope(f) {
			for label, moved := range known[key].moved[end] {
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

func (t *Tables) addPair(f int32, weight float64) *pair {
	p, scope := t.Problem, t.Problem.Scope(f)
	rows, columns, height, width := int(p.Labels[scope[0]]), int(p.Labels[scope[1]]), p.Width(scope[0]), p.Width(scope[1])
	moved := slices.Repeat([]float64{math.Inf(1)}, rows+columns)
	added := &pair{[2]int{len(t.costs), len(t.costs) + columns*height}, [2][]float64{moved[:rows], moved[rows:]}}
	for i := range rows {
		row := p.Tables[f][i*width:][:columns]
		added.moved[0][i] = slices.Min(row)
		for j, cost := range row {
			if rest := cost - added.moved[0][i]; rest < added.moved[1][j] {
				added.moved[1][j] = rest
			}
		}
	}
	t.costs = slices.Grow(t.costs, columns*height+rows*width)[:added.at[1]+rows*width]
	kernel.Fill(t.costs[added.at[0]:], math.Inf(-1))
	for i := range rows {
		for j, cost := range p.Tables[f][i*width:][:columns] {
			rest := (cost - added.moved[0][i] - added.moved[1][j]) / weight
			if math.IsNaN(rest) { // the label is forbidden, and its variable now says so
				rest = 0
			}
			t.costs[added.at[0]+j*height+i], t.costs[added.at[1]+i*width+j] = rest, rest
		}
	}
	return added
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
	add := func(table []float64, negligible float64) {
		entries = slices.DeleteFunc(append(entries[:0], table...), func(cost float64) bool { return cost <= negligible || math.IsInf(cost, 1) })
		if slices.Sort(entries); len(entries) > 0 {
			quartiles = append(quartiles, entries[len(entries)/4])
		}
	}
	const sample = 4096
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
