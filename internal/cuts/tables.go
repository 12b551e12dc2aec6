package cuts

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/taut-mrf/taut/internal/cycle"
	"github.com/taut-mrf/taut/internal/dual"
	"github.com/taut-mrf/taut/internal/numeric"
	"github.com/taut-mrf/taut/internal/primal"
	"github.com/taut-mrf/taut/internal/problem"
	"github.com/taut-mrf/taut/internal/proximal"
)

// The typical cost is the median excess of a column's belief. The temperature is in those.
const tableTemperature = 0.2

// tables is the form of any problem: the relaxation of a dual state, whose messages are
// the multipliers of its equations. A column says whether an entry is selected.
type tables struct {
	*Relaxation
	problem *problem.Problem // with a factor for each cluster's triplets
	// Only entries that a labelling as good as the best may select have columns.
	columns  [][]int32 // by factor and entry, or absent
	factorOf []int32   // by column
	entryOf  []int32

	marginals [][]float64 // of variables and pairs
	ranDry    bool        // the last search found next to nothing
	labels    []int32     // scratch
}

const absent = -1

// TableBytes estimates the memory that [OfState] needs for a start.
func TableBytes(s *dual.State) int64 {
	return 200 * (int64(s.Problem().Entries()) + s.TripletEntries())
}

// OfState returns the relaxation of a state whose bound is finite, for the labellings
// whose excess is at most the ceiling. The best of those so far is given.
func OfState(s *dual.State, best []int32, ceiling float64, threads int, random *rand.Rand) *Relaxation {
	s = s.WithTriplets()
	p := s.Problem()
	t := &tables{
		Relaxation: &Relaxation{constant: p.Floor, threads: threads, random: random},
		problem:    p, labels: make([]int32, p.Variables()), marginals: make([][]float64, p.Factors()),
	}
	t.chooseColumns(s, -numeric.AddDown(s.Bound(), -ceiling)+0x1p-30*ceiling)
	costs := make([]float64, 2*len(t.factorOf))
	for column, f := range t.factorOf {
		costs[2*column] = p.Tables[f][t.entryOf[column]]
	}
	t.begin(t, costs, tableTemperature)
	for f := range p.Factors() {
		if column := t.columns[f][p.Entry(f, best)]; column != absent {
			t.program.Centre(proximal.Literal(2 * column))
		}
		if len(p.Scope(f)) <= 2 {
			t.marginals[f] = make([]float64, len(p.Tables[f]))
		}
	}
	t.equate(s)
	t.work += 100*int64(p.Entries()) + 2000*int64(len(t.factorOf))
	return t.Relaxation
}

// chooseColumns keeps the entries that, with those within them, have at most that much
// more than the least belief. It numbers them by their first variable.
func (t *tables) chooseColumns(s *dual.State, room float64) {
	p := t.problem
	excesses := problem.LaidOut[float64](p)
	t.columns = problem.LaidOut[int32](p)
	for f := range excesses {
		s.Excesses(excesses[f], int32(f))
	}
	var (
		within []int32
		sample []float64
	)
	choose := func(f int32) {
		within = p.AppendWithin(within[:0], p.Scope(f))
		for entry, sum := range excesses[f] {
			if sum <= room {
				p.Select(f, entry, t.labels)
				sum = 0
				for _, inner := range within {
					sum += excesses[inner][p.Entry(inner, t.labels)]
				}
			}
			if t.columns[f][entry] = absent; sum <= room && !math.IsInf(p.Tables[f][entry], 1) {
				t.columns[f][entry] = int32(len(t.factorOf))
				t.factorOf, t.entryOf = append(t.factorOf, f), append(t.entryOf, int32(entry))
				if sum > room*1e-6 && (len(sample) < 1024 || len(t.factorOf)%61 == 0) {
					sample = append(sample, sum)
				}
			}
		}
	}
	for v := range p.Variables() {
		choose(v)
		for _, f := range p.Incident(v) {
			if p.Scope(f)[0] == v {
				choose(f)
			}
		}
	}
	if slices.Sort(sample); len(sample) > 0 {
		t.typical = sample[len(sample)/2]
	}
	t.typical = max(t.typical, min(room/8, t.medianCost()/8), 1e-300)
}

// medianCost returns that of the positive entries that have columns, in a sample.
func (t *tables) medianCost() float64 {
	sample := []float64{0}
	for column := 0; column < len(t.factorOf); column += 1 + len(t.factorOf)/4096 {
		if cost := t.problem.Tables[t.factorOf[column]][t.entryOf[column]]; cost > 0 {
			sample = append(sample, cost)
		}
	}
	slices.Sort(sample)
	return sample[len(sample)/2]
}

// equate adds the rows: a variable has one label, and a child's entry is selected if one
// of those over it in its parent is.
func (t *tables) equate(s *dual.State) {
	p := t.problem
	var rows [][]proximal.Literal
	// A multiplier comes off the price of each literal in its row. Shifting all those of a
	// link alike moves a constant from parent to child, so that each has the least price 0.
	prices := make([]float64, len(t.factorOf))
	for column, f := range t.factorOf {
		prices[column] = p.Tables[f][t.entryOf[column]]
	}
	order := make([]int32, p.Factors())
	for f := range order {
		order[f] = int32(f)
	}
	slices.SortStableFunc(order, func(f, g int32) int { return len(p.Scope(g)) - len(p.Scope(f)) })
	equations := 1 + s.MostLinks()
	type link struct {
		child   int32
		message []float64
	}
	var links []link
	t.program.Reserve(len(t.factorOf), 4*len(t.factorOf))
	for _, f := range order {
		links = links[:0]
		s.Children(f, func(child int32, message []float64) { links = append(links, link{child, message}) })
		own, least := []proximal.Literal(nil), math.Inf(1)
		for entry, column := range t.columns[f] {
			if column != absent {
				p.Select(f, entry, t.labels)
				for _, l := range links {
					prices[column] += l.message[p.Entry(l.child, t.labels)]
				}
				own, least = append(own, proximal.Literal(2*column)), min(least, prices[column])
			}
		}
		if len(own) == 0 { // then nothing is as good as the best
			t.constant = math.Inf(1)
			continue
		}
		if len(links) == 0 {
			t.program.Equate(own, least, equations)
		}
		for _, l := range links {
			rows = slices.Grow(rows[:0], len(l.message))[:len(l.message)]
			for entry, column := range t.columns[l.child] {
				rows[entry] = append(rows[entry][:0], proximal.Literal(2*column+1))
			}
			for _, literal := range own {
				p.Select(f, int(t.entryOf[literal>>1]), t.labels)
				rows[p.Entry(l.child, t.labels)] = append(rows[p.Entry(l.child, t.labels)], literal)
			}
			for entry, column := range t.columns[l.child] {
				if multiplier := least/float64(len(links)) - l.message[entry]; column != absent {
					t.program.Equate(rows[entry], multiplier, equations)
					prices[column] += multiplier
				}
			}
		}
	}
}

func (t *tables) firstPace() int             { return 2 }
func (t *tables) vertices() int32            { return t.problem.Variables() }
func (t *tables) scope(column int32) []int32 { return t.problem.Scope(t.factorOf[column]) }

func (t *tables) neighbours(v int32, visit func(int32)) { t.problem.Neighbours(v, visit) }

func (t *tables) chosen(labels []int32) []proximal.Literal {
	chosen := make([]proximal.Literal, len(t.factorOf))
	for column := range chosen {
		chosen[column] = proximal.Literal(2*column + 1)
	}
	for f, columns := range t.columns {
		column := columns[t.problem.Entry(int32(f), labels)]
		if column == absent {
			return nil
		}
		chosen[column]--
	}
	return chosen
}

// measure brings the marginals up to date.
func (t *tables) measure() {
	for f, mass := range t.marginals {
		total := 0.0
		for entry := range mass {
			if column := t.columns[f][entry]; column != absent {
				mass[entry] = float64(t.mass(column)) + 1e-9
				total += mass[entry]
			}
		}
		for entry := 0; entry < len(mass) && total > 0; entry++ {
			mass[entry] /= total
		}
		t.work += 8 * int64(len(mass)+4)
	}
}

// separate sets one label against the rest, and any set against the rest when that runs dry.
func (t *tables) separate(ctx context.Context) float64 {
	p := t.problem
	t.measure()
	request := cycle.Request{Full: t.ranDry, Least: t.least, Threads: t.threads}
	cycles, nodes, work := cycle.SeparateNearby(ctx, p, t.marginals, request, 2*t.effort, t.random.Uint64())
	var row []proximal.Literal
	added := 0
	for _, c := range cycles {
		row = row[:0]
		for i, step := range c.Steps {
			next := &c.Steps[(i+1)%len(c.Steps)]
			for entry, column := range t.columns[step.Factor] {
				if column == absent {
					continue
				}
				if p.Select(step.Factor, entry, t.labels); step.Has(t.labels[step.Variable]) != next.Has(t.labels[next.Variable]) != step.InF {
					row = append(row, proximal.Literal(2*column))
				}
			}
		}
		slices.Sort(row)
		if row = slices.Compact(row); len(row) > 0 && t.program.Add(row) {
			added++
		}
		work += 100 * int64(len(row))
	}
	t.work += work
	// A variable's nodes lie on much the same cycles.
	const nodesPerPlace = 5
	found := nodesPerPlace * float64(added) / float64(nodes+10)
	t.ranDry = t.least <= lastLeast && found < 2*few
	return found
}

func (t *tables) Round(labels []int32) {
	t.measure()
	primal.RoundMarginals(t.problem, t.marginals, labels)
	t.work += 500 * int64(t.problem.Factors())
}

// Branch takes a doubtful label of a variable whose neighbours are in doubt too.
func (t *tables) Branch() (best Decision, found bool) {
	p, decided := t.problem, map[int32]bool{}
	for _, c := range t.charges {
		decided[int32(c.literal>>1)] = true
	}
	doubts, columns := make([]float64, p.Variables()), slices.Repeat([]int32{absent}, int(p.Variables()))
	for v := range doubts {
		for _, column := range t.columns[v] {
			if column != absent && !decided[column] && t.doubt(column) > doubts[v] {
				doubts[v], columns[v] = t.doubt(column), column
			}
		}
	}
	most := 0.0
	for v, doubt := range doubts {
		around := doubt
		t.neighbours(int32(v), func(u int32) { around += doubts[u] })
		if doubt*around > most {
			best, most = t.leaning(columns[v]), doubt*around
		}
	}
	t.work += 100 * int64(p.Factors())
	return best, most > 0
}
