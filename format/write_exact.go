package format

import (
	"fmt"
	"math"
	"slices"

	"github.com/taut-mrf/taut/mrf"
)

// maxWrittenDecimals is the most that toulbar2 reads.
const maxWrittenDecimals = 17

// makeExact replaces the model by one with exact costs, in as few decimals as
// will do, and returns those decimals.
func (w *writer) makeExact() (decimals int, err error) {
	from, limited := w.model, limitBinds(w.model)
	// Fractions too long for other solvers' sums are rounded like float64 costs.
	decimals, exact := from.Exact()
	exact = exact && (decimals == 0 || limited || decimals <= maxWrittenDecimals && exactSize(from) <= 1e17)
	if !exact {
		if decimals, err = w.chooseDecimals(); err != nil {
			return 0, err
		}
		if decimals > 0 && limited {
			return 0, errInexactLimit
		}
	}
	unit := math.Pow10(decimals)
	var scratch []int64
	costsOf := func(id int) []int64 {
		table := from.Table(mrf.TableID(id))
		if scratch = scratch[:0]; exact {
			scratch = append(scratch, table.ExactCosts()...)
		}
		for i := len(scratch); i < table.Size(); i++ {
			scratch = append(scratch, saturated(math.Round(table.Cost(i)*unit)))
		}
		return scratch
	}
	limit := int64(mrf.Forbidden)
	if exact {
		limit = from.ExactLimit()
	} else if limited {
		limit = saturated(math.Ceil(from.Limit() * unit))
	}

	divisor := int64(math.Pow10(decimals))
	for id := 0; id < from.Tables() && divisor > 1; id++ {
		for _, cost := range costsOf(id) {
			for cost != mrf.Forbidden && cost%divisor != 0 {
				divisor /= 10
			}
		}
	}
	for d := divisor; d > 1; d /= 10 {
		decimals--
	}
	b := mrf.NewExactBuilder(decimals)
	if limit != mrf.Forbidden {
		b.SetExactLimit(limit/divisor + min(1, max(0, limit%divisor)))
	}
	for v := range from.Variables() {
		b.AddVariable(from.Labels(v))
	}
	b.Grow(from.Factors(), 2*from.Factors())
	for id := range from.Tables() {
		costs := costsOf(id)
		for i, cost := range costs {
			if cost != mrf.Forbidden {
				costs[i] /= divisor
			}
		}
		b.AddExactTable(costs, ints(from.Table(mrf.TableID(id)).Shape())...)
	}
	for f := range from.Factors() {
		b.AddFactor(from.TableOf(f).ID(), ints(from.Scope(f))...)
	}
	if w.model, err = b.Build(); err != nil {
		return 0, fmt.Errorf("these costs: %w", err)
	}
	if !exact {
		w.noteRounding(from)
	}
	return decimals, nil
}

func ints(values []int32) []int {
	converted := make([]int, len(values))
	for i, x := range values {
		converted[i] = int(x)
	}
	return converted
}

func saturated(x float64) int64 {
	if x >= mrf.MaxExact {
		return mrf.Forbidden
	}
	return int64(max(x, -mrf.MaxExact))
}

// chooseDecimals picks the decimals for float64 costs: 14 digits of the largest,
// and no more than leave room for other solvers' 64-bit sums.
func (w *writer) chooseDecimals() (int, error) {
	var largest, total float64
	var smallest []float64 // by factor: the least cost that is not 0, without sign
	whole := true
	for f := range w.model.Factors() {
		high, low := 0.0, math.Inf(1)
		for i := range w.model.TableOf(f).Size() {
			if size := math.Abs(w.model.TableOf(f).Cost(i)); size > 0 && !math.IsInf(size, 1) {
				high, low, whole = max(high, size), min(low, size), whole && size == math.Trunc(size)
			}
		}
		if largest, total = max(largest, high), total+high; high > 0 {
			smallest = append(smallest, low)
		}
	}
	if whole && total < mrf.MaxExact {
		return 0, nil
	}
	decimals := int(min(math.Floor(14-math.Log10(largest)), math.Floor(16-math.Log10(total)), maxWrittenDecimals))
	slices.Sort(smallest)
	if typical := smallest[len(smallest)/2]; decimals < 0 || math.Pow10(-decimals) > 1e-5*typical {
		return 0, fmt.Errorf("costs from %.3g to %.3g: at one scale, they do not fit in 64 bits", typical, largest)
	}
	return decimals, nil
}

func (w *writer) noteRounding(from *mrf.Model) {
	total := 0.0
	for f := range from.Factors() {
		worst := 0.0
		for i := range from.TableOf(f).Size() {
			if cost := from.TableOf(f).Cost(i); !math.IsInf(cost, 1) {
				worst = max(worst, math.Abs(cost-w.model.TableOf(f).Cost(i)))
			}
		}
		total += worst
	}
	if decimals, _ := w.model.Exact(); total > 0 {
		w.notef("costs are rounded to %d decimals, which changes an energy by at most %.2g", decimals, total)
	}
}
