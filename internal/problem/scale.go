package problem

import (
	"math"

	"github.com/taut-mrf/taut/internal/numeric"
	"github.com/taut-mrf/taut/mrf"
)

// resolution is the tolerance of a proof with real costs, as a part of the
// labelling's excess: little more than float64 messages can certify. The excess
// scales with the costs, ignores constants, and ignores a huge entry unless the
// labelling pays it.
const resolution = 0x1p-44

// Scale converts between a model's energies and the solver's excesses,
//
//	energy = Σ table minima + unit·excess,
//
// and decides what counts as a proof.
type Scale struct {
	model     *mrf.Model
	exact     bool
	tolerance float64

	base      numeric.Sum // Σ minima, with real costs
	exactBase int64       // Σ minima, with exact costs; or mrf.Forbidden
	integral  bool        // every excess is a whole number
	unit      int64       // the gcd of all differences within tables, if integral
}

// NewScale measures the model.
func NewScale(model *mrf.Model) *Scale {
	s := &Scale{model: model, integral: true, tolerance: resolution}
	_, s.exact = model.Exact()
	for f := range model.Factors() {
		if table := model.TableOf(f); s.exact {
			s.exactBase = mrf.AddExact(s.exactBase, table.ExactCosts()[table.Lowest()])
		} else {
			s.base.Add(table.Cost(table.Lowest()))
		}
	}
	field, whole := model.Field()
	if field != nil {
		s.integral = whole
	}
	for id := 0; id < model.Tables() && s.integral && field == nil; id++ {
		s.refineUnit(model.Table(mrf.TableID(id)))
	}
	if !s.integral || s.unit == 0 {
		s.unit = 1
	}
	return s
}

func (s *Scale) refineUnit(table mrf.Table) {
	divide := func(difference int64) { s.unit = gcd(s.unit, difference) }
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

// Model returns the model that was measured.
func (s *Scale) Model() *mrf.Model { return s.model }

// IsWhole reports whether every excess is a whole number.
func (s *Scale) IsWhole() bool { return s.integral }

// Excesses returns entries and a shift whose differences are the table's
// excesses, exactly or rounded down. The entries may be in scratch.
func (s *Scale) Excesses(table mrf.Table, scratch *[]float64) (entries []float64, shift float64) {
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
	s.model.EachCost(labels, func(cost, least float64) {
		if cost != 0 || least != 0 {
			energy.Add(cost)
			excess.Add(cost - least)
		}
	})
	if energy.Value() >= s.model.Limit() {
		return forbidden
	}
	return Score{Energy: energy.Value(), Excess: excess.Value() / float64(s.unit)}
}

// Excess converts a difference of energies to one of excesses.
func (s *Scale) Excess(energy float64) float64 {
	if s.exact {
		return energy / s.model.Real(s.unit)
	}
	return energy / float64(s.unit)
}

// IsWithin reports whether a score is at most that much excess above the best. A distance such
// as 0.3 may be a rounding error short of the one that is meant.
func (s *Scale) IsWithin(score, best Score, distance float64) bool {
	switch distance *= 1 + resolution; {
	case s.exact:
		return float64(score.exact-best.exact) <= distance
	case s.integral:
		return score.Excess-best.Excess <= distance
	}
	return score.Excess-best.Excess <= distance+resolution*best.Excess
}

// Ceiling returns an excess that no labelling worth having is above: it is no
// worse than best, and within the model's limit.
func (s *Scale) Ceiling(best Score) float64 {
	switch limit, exactLimit := s.model.Limit(), s.model.ExactLimit(); {
	case !math.IsInf(best.Excess, 1):
		return best.Excess * (1 + 8*numeric.Unit)
	case math.IsInf(limit, 1), s.exact && s.exactBase < 0 && exactLimit > mrf.MaxExact:
		return math.Inf(1)
	case !s.exact:
		room := -numeric.AddDown(s.base.Lower(), -limit) + 4*numeric.Unit*math.Abs(limit)
		if !(room >= 0) {
			return -1
		}
		return room / float64(s.unit) * (1 + 8*numeric.Unit)
	case exactLimit <= s.exactBase:
		return -1
	default:
		return numeric.Up((exactLimit - 1 - s.exactBase) / s.unit)
	}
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
	case s.integral && x*float64(s.unit) < 1<<53: // so the excess is exact
		return above(x - 1)
	}
	return x - s.tolerance*x
}

// Resolves reports whether a problem's rounded costs order the labellings up to that excess as
// finely as a proof must. Only then may one labelling stand for all that cost no less.
func (s *Scale) Resolves(excess float64) bool { return excess < 1<<52 || !s.exact && excess < Huge }

// ForPart returns the scale with a finer tolerance, so that the proofs of a model's parts add up
// to one of the whole.
func (s Scale) ForPart() *Scale {
	s.tolerance /= 2
	return &s
}

// Bound converts a lower bound on the excess to one on the energy.
func (s *Scale) Bound(excess float64) float64 {
	excess = max(excess, 0)
	switch {
	case math.IsInf(excess, 1) || s.exactBase == mrf.Forbidden:
		return math.Inf(1)
	case s.exact:
		steps := int64(math.Ceil(min(excess, 2*mrf.MaxExact)))
		bound := s.exactBase + s.unit*min(steps, (mrf.Forbidden-1-max(0, s.exactBase))/s.unit)
		if max(bound, -bound) > 1<<53 {
			// Both the conversion and the division by the power of ten may round up.
			return math.Nextafter(s.model.Real(bound-max(bound, -bound)>>52), math.Inf(-1))
		}
		return s.model.Real(bound)
	case s.integral:
		excess = math.Ceil(excess)
	}
	if excess *= float64(s.unit); excess > 1<<53 {
		excess = math.Nextafter(excess, 0)
	}
	return numeric.AddDown(s.base.Lower(), excess)
}
