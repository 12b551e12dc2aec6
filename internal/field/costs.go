package field

import (
	"cmp"
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/kernel"
	"github.com/taut-mrf/taut/internal/pages"
	"github.com/taut-mrf/taut/internal/parallel"
	"github.com/taut-mrf/taut/internal/problem"
)

// 16 bits do if the costs are whole, and leave room for this many steps within each 1.
const narrowSteps = 8

// A pair costs at most this many times what is typical.
const hugeCost = 4096

// Plan says how a model's costs become whole numbers.
type Plan struct {
	*Model
	narrow bool
	scale  float64 // a power of 2
	never  float64 // the most that a pair costs, and so what a forbidden one does
	capped bool    // some finite cost is above that
}

// Plan chooses the narrowest type and the finest scale that hold the model.
func (m *Model) Plan() *Plan {
	p := &Plan{Model: m}
	steepest := 0.0
	for e := range m.Edges {
		i, weight := m.shapeOf(e)
		p.never, steepest = max(p.never, weight*m.shapes[i].largest), max(steepest, weight*m.shapes[i].step)
	}
	// A few costs that stand for "never" must not leave the rest with no digits.
	most := hugeCost * m.typicalCost()
	if p.capped = p.never > most; m.Forbids() {
		p.never = 4 * cmp.Or(max(p.never, m.widestRow()), 1)
	}
	p.never, steepest = min(p.never, most), min(steepest, most)
	// A variable's stake is the most that its edges may cost.
	stakes, stake, unit := make([]float32, m.Variables), 0.0, cmp.Or(p.never, 1)
	for e, ends := range m.Edges {
		part := float32(p.largestOn(e) / unit)
		for _, v := range ends {
			stakes[v] = (stakes[v] + part) * (1 + 0x1p-22)
			stake = max(stake, float64(stakes[v])*unit)
		}
	}
	if reach := m.reach(); m.HasForm() { // the kernels work out uncapped costs this far
		if reach == m.Labels-1 && m.power() == 2 {
			reach += 17
		}
		stake = max(stake, steepest*math.Pow(float64(reach), float64(m.power())))
	}
	fit := func(caps int32) float64 {
		_, exponent := math.Frexp(float64(caps) / cmp.Or(stake, 1))
		return math.Ldexp(1, min(900, exponent-1))
	}
	_, narrowCaps := kernel.Limits[int16]()
	_, wideCaps := kernel.Limits[int32]()
	if p.narrow, p.scale = m.whole && m.HasForm() && fit(narrowCaps) >= narrowSteps, fit(wideCaps); p.narrow {
		p.scale = fit(narrowCaps)
	}
	return p
}

// The memory of the model, the solver and its labellings, beyond the rows.
const perVariable, perEdge = 100, 40

// LeastBytes returns what a solver needs at the least on a grid of pixels.
func LeastBytes(pixels int64, labels int) float64 {
	return float64(pixels) * float64(perVariable+2*perEdge+4*labels)
}

// Bytes returns the memory of a solver, with or without its messages.
func (p *Plan) Bytes(messages bool) int64 {
	row, rows, tables := 4*kernel.Stride[int32](p.Labels), p.rows, 0
	if p.narrow {
		row = 2 * kernel.Stride[int16](p.Labels)
	}
	if messages {
		rows += len(p.Edges)
	}
	if !p.HasForm() {
		tables = 4 * len(p.shapes) * p.Labels
	}
	return int64(row)*int64(rows+tables) + perVariable*int64(p.Variables) + perEdge*int64(len(p.Edges))
}

func (p *Plan) largestOn(edge int) float64 {
	i, weight := p.shapeOf(edge)
	if p.shapes[i].forbids {
		return p.never
	}
	return min(p.never, weight*p.shapes[i].largest)
}

// typicalCost is the larger of the medians, in a sample, of the unary costs and of each edge's least step.
func (m *Model) typicalCost() float64 {
	const samples = 101
	median := func(costs []float64) float64 {
		costs = slices.DeleteFunc(costs, func(cost float64) bool { return !(cost > 0) || math.IsInf(cost, 1) })
		if slices.Sort(costs); len(costs) == 0 {
			return 0
		}
		return costs[(len(costs)-1)/2]
	}
	var unary, steps []float64
	for i, row := 0, make([]float64, m.Labels); i < min(samples, m.rows); i++ {
		m.Unary(row, i*m.rows/min(samples, m.rows), 0)
		least := slices.Min(row)
		for label := 0; label < len(row); label += 1 + len(row)/32 {
			unary = append(unary, row[label]-least)
		}
	}
	for i := range min(samples, len(m.Edges)) {
		shape, weight := m.shapeOf(i * len(m.Edges) / min(samples, len(m.Edges)))
		steps = append(steps, weight*m.shapes[shape].step)
	}
	return cmp.Or(max(median(unary), median(steps)), math.Inf(1))
}

// InWhole converts an excess to the whole costs' units.
func (p *Plan) InWhole(excess float64) float64 { return excess * p.scale }

// Hides reports whether the whole costs may be so far below the true ones as to account for a gap.
func (p *Plan) Hides(gap float64) bool {
	return p.capped || (!p.whole || p.scale < 1) && float64(p.Variables+len(p.Edges)) > gap*p.scale/4
}

// widestRow returns the largest finite difference within a row.
func (m *Model) widestRow() (widest float64) {
	costs := make([]float64, m.Labels)
	for row := range m.rows {
		m.Unary(costs, row, 0)
		least := slices.Min(costs)
		for _, cost := range costs {
			if !math.IsInf(cost, 1) {
				widest = max(widest, min(cost-least, problem.Huge))
			}
		}
	}
	return widest
}

// reach returns the furthest distance that some edge does not cap, or the furthest that there is.
func (m *Model) reach() (reach int) {
	for _, s := range m.shapes {
		for reach < m.Labels-1 && s.power != 0 && math.Pow(float64(reach+1), float64(s.power)) < s.limit {
			reach++
		}
		if s.power == 2 && s.limit >= float64((m.Labels-1)*(m.Labels-1)) {
			reach = m.Labels - 1
		}
	}
	return reach
}

// nudged returns the scale, moved by more than the rounding errors of a cost. Whole costs must
// not fall short of their values, and others must not pass them.
func (p *Plan) nudged() float64 {
	if p.whole && p.scale >= 1 {
		return p.scale * (1 + 0x1p-48)
	}
	return p.scale * (1 - 0x1p-48)
}

// formCosts returns what gives an arc the costs of an edge.
func formCosts[T kernel.Whole](f *kernel.Field[T], p *Plan) func(arc *kernel.Arc, h graph.Half) {
	f.Power, f.Reach = p.power(), p.reach()
	beyond, scale := math.Pow(float64(f.Reach+1), float64(f.Power)), p.nudged()
	return func(arc *kernel.Arc, h graph.Half) {
		i, weight := p.shapeOf(int(h.Edge()))
		height := weight * p.shapes[i].height * scale
		limit := math.Floor(min(height*p.shapes[i].limit, p.never*scale))
		slope := min(limit, math.Floor(height))
		// Rounding the slope must not leave distances past the reach under the cap.
		arc.Slope, arc.Cap = int32(slope), int32(min(limit, slope*beyond))
	}
}

// tableCosts is formCosts with tables, whose finite entries run from 0 to 1. Each has its transpose
// next to it. Weights allow for the roundings of float32.
func tableCosts[T kernel.Whole](f *kernel.Field[T], p *Plan) func(arc *kernel.Arc, h graph.Half) {
	const forbidden, leastWeight, mostWeight = 1e20, 1e-10, 1e38
	width, scale := kernel.Width[T](p.Labels), p.scale*(1-0x1p-21)
	f.Tables, f.Ceiling = make([]float32, 2*len(p.shapes)*p.Labels*width), float32(p.never*scale)
	for i, s := range p.shapes {
		for entry, cost := range s.table {
			a, b, part := entry/p.Labels, entry%p.Labels, float32(min(forbidden, cost/cmp.Or(s.largest, 1)))
			if part < 1e-37 { // where it could be rounded up by more
				part = 0
			}
			f.Tables[(2*i*p.Labels+a)*width+b], f.Tables[((2*i+1)*p.Labels+b)*width+a] = part, part
		}
	}
	return func(arc *kernel.Arc, h graph.Half) {
		i, weight := p.shapeOf(int(h.Edge()))
		arc.Slope, arc.Cap = int32(math.Float32bits(float32(max(leastWeight, min(mostWeight, weight*p.shapes[i].largest*scale))))), int32(2*i)+int32(h&1)
	}
}

// makeRows returns that many rows of zeros, with a vector to spare.
func makeRows[T kernel.Whole](rows, labels int) []T {
	return pages.Make[T](rows*kernel.Stride[T](labels) + kernel.Width[T](1))
}

// fillRows reports whether every row has an allowed label.
func fillRows[T kernel.Whole](f *kernel.Field[T], p *Plan, threads int) (allowed bool) {
	limit, _ := kernel.Limits[T]()
	top, forbidden := float64(limit), make([]bool, threads)
	f.Unary = makeRows[T](p.rows, p.Labels)
	parallel.Ranges(parallel.Threads(threads, 8*int64(len(f.Unary))), p.rows, func(worker, from, to int) {
		costs, scale := make([]float64, p.Labels), p.nudged()
		for row := from; row < to; row++ {
			p.Unary(costs, row, 0)
			least, out := math.MaxFloat64, f.Unary[row*kernel.Stride[T](p.Labels):]
			for _, cost := range costs {
				if cost < least {
					least = cost
				}
			}
			for label, cost := range costs {
				if out[label] = T(limit); (cost-least)*scale < top {
					out[label] = T((cost - least) * scale)
				}
			}
			if least == math.MaxFloat64 {
				forbidden[worker] = true
			}
		}
	})
	return !slices.Contains(forbidden, true)
}
