package problem

import (
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/kernel"
)

// source is a table over outer variables.
type source struct {
	scope   []int32
	entries []float64
	width   int     // of a row
	shift   float64 // to be subtracted from each entry
	// If weighted, each finite entry is first multiplied by the weight.
	weight   float64
	weighted bool
}

func (s *source) cost(entry float64) float64 {
	if s.weighted && entry <= math.MaxFloat64 {
		entry = float64(entry * s.weight)
	}
	return capped(entry - s.shift)
}

// gatherer copies the kept entries of outer tables to the inner layout.
type gatherer struct {
	*Restriction
	outerLabels []int32
	axes        []axis
}

type axis struct {
	inner  int32
	kept   []int32
	stride int
}

// gather fills dst, whose padding it sets to +Inf.
func (g *gatherer) gather(dst []float64, from source) {
	g.axes = g.axes[:0]
	base, stride := 0, 1
	for i, v := range slices.Backward(from.scope) {
		if g.Inner[v] < 0 {
			base += int(g.Kept[v][0]) * stride
		} else {
			g.axes = append(g.axes, axis{g.Inner[v], g.Kept[v], stride})
		}
		if i == len(from.scope)-1 {
			stride = from.width
		} else {
			stride *= int(g.outerLabels[v])
		}
	}
	if len(g.axes) == 0 {
		dst[0] = from.cost(from.entries[base])
		return
	}
	slices.Reverse(g.axes)
	slices.SortFunc(g.axes, func(a, b axis) int { return int(a.inner - b.inner) })
	copyAxes(dst, from.entries[base:], g.axes, &from)
}

func copyAxes(dst, src []float64, axes []axis, from *source) {
	first := &axes[0]
	if len(axes) > 1 {
		step := len(dst) / len(first.kept)
		for i, label := range first.kept {
			copyAxes(dst[i*step:][:step], src[int(label)*first.stride:], axes[1:], from)
		}
		return
	}
	stride := first.stride
	for i, label := range first.kept {
		dst[i] = from.cost(src[int(label)*stride])
	}
	kernel.Fill(dst[len(first.kept):], math.Inf(1))
}

// copyRows is gather for a table that keeps its layout, but for the padding.
func copyRows(dst []float64, from source, columns int) {
	width := kernel.Pad(columns)
	for src := from.entries; len(dst) > 0; dst, src = dst[width:], src[from.width:] {
		row := dst[:columns]
		for j, cost := range src[:columns] {
			row[j] = from.cost(cost)
		}
		kernel.Fill(dst[columns:width], math.Inf(1))
	}
}

func capped(cost float64) float64 {
	if cost > Huge && cost <= math.MaxFloat64 {
		return Huge
	}
	return cost
}
