package problem

import (
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/numeric"
	"github.com/taut-mrf/taut/mrf"
)

// The tolerance of a proof with real costs is
//
//	min(relativeTolerance·X, max(stepTolerance·step, resolution·X))
//
// where X is the labelling's excess and step a small one among the tables'
// least positive excesses. Both scale with the costs and ignore constants. A huge
// entry leaves X alone unless the labelling pays it, and then step takes over.
const (
	relativeTolerance = 1e-9
	stepTolerance     = 1e-7
	resolution        = 0x1p-43 // what float64 messages can certify
	sampledTables     = 256
)

// Scale converts between a model's energies and the solver's excesses,
//
//	energy = Σ table minima + unit·excess,
//
// and decides what counts as a proof.
type Scale struct {
	model *mrf.Model
	exact bool

	base      numeric.Sum // Σ minima, with real costs
	exactBase int64       // Σ minima, with exact costs; or mrf.Forbidden
	integral  bool        // every excess is a whole number
	unit      int64       // the gcd of all differences within tables, if integral
	step      float64
}

// NewScale measures the model.
func NewScale(model *mrf.Model) *Scale {
	s := &Scale{model: model, integral: true}
	_, s.exact = model.Exact()
	for f := range model.Factors() {
		switch table := model.TableOf(f); {
		case !s.exact:
			s.base.Add(table.Costs()[table.Lowest()])
		case s.exactBase == mrf.Forbidden || table.ExactCosts()[table.Lowest()] == mrf.Forbidden:
			s.exactBase = mrf.Forbidden
		default:
			s.exactBase += table.ExactCosts()[table.Lowest()]
		}
	}
	for id := 0; id < model.Tables() && s.integral; id++ {
		s.refineUnit(model.Table(mrf.TableID(id)))
	}
	if !s.integral || s.unit == 0 {
		s.unit = 1
	}
	if !s.exact {
		s.step = smallStep(model) / float64(s.unit)
	}
	return s
}

func (s *Scale) refineUnit(table mrf.Table) {
	divide := func(difference int64) {
		for difference != 0 && s.unit != 1 {
			s.unit, difference = difference, s.unit%difference
		}
	}
	if s.exact {
		costs := table.ExactCosts()
		for _, c := range costs {
			if c != mrf.Forbidden {
				divide(c - costs[table.Lowest()])
			}
		}
		return
	}
	costs := table.Costs()
	least := costs[table.Lowest()]
	for _, c := range costs {
		if math.IsInf(c, 1) {
			continue
		}
		if c != math.Trunc(c) || math.Abs(c) > 1<<52 || math.Abs(least) > 1<<52 {
			s.integral = false
			return
		}
		divide(int64(c - least))
	}
}

// smallStep returns the lowest decile of the tables' least positive excesses.
func smallStep(model *mrf.Model) float64 {
	var steps []float64
	for f := 0; f < model.Factors(); f += 1 + model.Factors()/sampledTables {
		table := model.TableOf(f)
		costs := table.Costs()
		least, next := costs[table.Lowest()], math.Inf(1)
		for _, c := range costs {
			if c < next && c > least {
				next = c
			}
		}
		if !math.IsInf(next, 1) {
			steps = append(steps, next-least)
		}
	}
	if len(steps) == 0 {
		return 0
	}
	slices.Sort(steps)
	return steps[len(steps)/10]
}

// excesses returns entries and a shift whose differences are the table's
// excesses, exactly or rounded down. The entries may be in scratch.
func (s *Scale) excesses(table mrf.Table, scratch *[]float64) (entries []float64, shift float64) {
	entries = (*scratch)[:0]
	if s.exact {
		costs := table.ExactCosts()
		for _, c := range costs {
			if c == mrf.Forbidden {
				entries = append(entries, math.Inf(1))
			} else {
				entries = append(entries, numeric.Down((c-costs[table.Lowest()])/s.unit))
			}
		}
		*scratch = entries
		return entries, 0
	}
	costs := table.Costs()
	least := costs[table.Lowest()]
	if math.IsInf(least, 1) {
		return costs, 0
	}
	if s.unit == 1 {
		return costs, least
	}
	for _, c := range costs {
		entries = append(entries, (c-least)/float64(s.unit))
	}
	*scratch = entries
	return entries, 0
}

// Score is what a labelling achieves on the model.
type Score struct {
	Energy float64
	Excess float64 // +Inf if the labelling is forbidden
	exact  int64   // the excess, with exact costs
}

// Less reports whether s is better than other.
func (s Score) Less(other Score) bool {
	return s.Excess < other.Excess || s.Excess == other.Excess && s.exact < other.exact
}

// Score evaluates a labelling on the model itself. A nil one is forbidden.
func (s *Scale) Score(labels []int) Score {
	forbidden := Score{Energy: math.Inf(1), Excess: math.Inf(1)}
	if labels == nil {
		return forbidden
	}
	if s.exact {
		energy := s.model.ExactEnergy(labels)
		if energy == mrf.Forbidden {
			return forbidden
		}
		excess := (energy - s.exactBase) / s.unit
		return Score{s.model.Real(energy), numeric.Up(excess), excess}
	}
	var energy, excess numeric.Sum
	for f := range s.model.Factors() {
		table := s.model.TableOf(f)
		costs := table.Costs()
		cost := costs[s.model.Entry(f, labels)]
		energy.Add(cost)
		excess.Add(cost - costs[table.Lowest()])
	}
	if math.IsInf(energy.Value(), 1) {
		return forbidden
	}
	return Score{Energy: energy.Value(), Excess: excess.Value() / float64(s.unit)}
}

// Ceiling returns an excess that no labelling worth having is above: it is no
// worse than best, and within the model's limit.
func (s *Scale) Ceiling(best Score) float64 {
	limit := s.model.Limit()
	switch {
	case !math.IsInf(best.Excess, 1):
		return best.Excess * (1 + 8*numeric.Unit)
	case limit > mrf.MaxExact:
		return math.Inf(1)
	case limit <= s.exactBase:
		return -1
	}
	return numeric.Up((limit - 1 - s.exactBase) / s.unit)
}

// Target returns the bound on the excess that proves best optimal or, if best is
// forbidden, the model infeasible.
func (s *Scale) Target(best Score) float64 {
	above := func(x float64) float64 { return math.Nextafter(x, math.Inf(1)) }
	x := best.Excess
	switch {
	case math.IsInf(x, 1):
		return above(s.Ceiling(best))
	case s.exact:
		return above(numeric.Up(best.exact - 1))
	case s.wholeNumbers(x):
		return above(x - 1)
	}
	return x - min(relativeTolerance*x, max(stepTolerance*s.step, resolution*x))
}

// wholeNumbers reports whether real costs of this excess are proved as integers.
func (s *Scale) wholeNumbers(excess float64) bool { return s.integral && resolution*excess < 1 }

// Bound converts a lower bound on the excess to one on the energy.
func (s *Scale) Bound(excess float64) float64 {
	excess = max(excess, 0)
	switch {
	case math.IsInf(excess, 1) || s.exactBase == mrf.Forbidden:
		return math.Inf(1)
	case s.exact:
		steps := int64(math.Ceil(min(excess, 2*mrf.MaxExact)))
		return s.model.Real(s.exactBase + s.unit*min(steps, (mrf.MaxExact-s.exactBase)/s.unit))
	case s.integral:
		excess = math.Ceil(excess)
	}
	if excess *= float64(s.unit); excess > 1<<53 {
		excess = math.Nextafter(excess, 0)
	}
	return numeric.AddDown(s.base.Lower(), excess)
}
