package format

import (
	"math"
	"slices"
	"strings"

	"github.com/taut-mrf/taut/mrf"
)

// scalar is the shape of one number.
var scalar = []int{}

// field starts one from an array whose last axis has the labels. The term is nil if each edge
// has its own table.
func (r *arrays) field(unary *array, tables ...[]int) (f mrf.Field, pairwise *array) {
	f.Labels = unary.shape[len(unary.shape)-1]
	if f.Labels < 1 || f.Labels > mrf.MaxFieldLabels {
		r.failf("the last axis of unary has %d labels, but needs 1 to %d", f.Labels, mrf.MaxFieldLabels)
		return f, nil
	}
	labels := f.Labels
	f.Variables, f.Unary = unary.len()/labels, func(costs []float64, row, first int) { readEntries(costs, unary, row*labels+first) }
	smooth := r.unused["smooth"]
	if smooth == nil {
		if r.unused["pairwise"] == nil {
			r.failf("the model needs the array pairwise, or smooth to name a term")
		}
		if pairwise = r.take("pairwise", append(tables, []int{labels, labels})...); pairwise != nil && len(pairwise.shape) == 2 {
			f.Term.Table = pairwise.floats()
		}
		return f, pairwise
	}
	delete(r.unused, "smooth")
	limit := math.Inf(1)
	if a := r.take("smooth_cap", scalar, []int{1}); a != nil {
		limit = a.at(0)
	}
	term, known := map[string]mrf.Term{"potts": mrf.Linear(min(1, limit)), "linear": mrf.Linear(limit), "quadratic": mrf.Quadratic(limit)}[strings.ToLower(smooth.text())]
	if f.Term = term; !known || !smooth.isText() {
		r.failf(`smooth must be the text "potts", "linear" or "quadratic"`)
	}
	return f, nil
}

func (r *arrays) finish(build func() (*mrf.Model, error)) *mrf.Model {
	if r.err != nil {
		return nil
	}
	model, err := build()
	r.fail(err)
	return model
}

func (r *arrays) grid() (*mrf.Model, []int) {
	const mostAxes = 8
	unary := r.need("unary")
	if unary != nil && (len(unary.shape) < 2 || len(unary.shape) > mostAxes+1) {
		r.failf("unary has the shape %s, but needs 1 to %d axes for the grid, and one for the labels", unary.shapeText(), mostAxes)
	}
	if r.err != nil {
		return nil, nil
	}
	shape, axes := unary.shape[:len(unary.shape)-1], len(unary.shape)-1
	f, _ := r.field(unary)
	diagonals := axes == 2 && (r.unused["cost_dr"] != nil || r.unused["cost_dl"] != nil)
	if connect := r.take("connect", scalar, []int{1}); connect != nil {
		if n := connect.at(0); n == 8 && axes == 2 {
			diagonals = true
		} else if n != float64(2*axes) || diagonals {
			r.failf("connect is %v, but must be %d on this grid; 8, and weights on diagonals, are for two axes and go together", n, 2*axes)
		}
	}
	if !r.reserve(float64(f.Variables)*float64(17*(axes+2))) || f.Variables > mrf.MaxCount {
		r.failf("the grid has more than %d cells", mrf.MaxCount)
		return nil, nil
	}
	var directions []uint8
	f.Edges, directions = mrf.Grid(shape, diagonals)
	// Each direction's weights lie in the grid's order, and may have the unused last of each line.
	byDirection, scale := make([]func(cell int) float64, axes+2), 1.0
	for i, name := range []string{"cost_h", "cost_v", "cost_z"}[:min(3, axes)] {
		byDirection[axes-1-i] = r.weights(name, shape, axes-1-i)
	}
	if diagonals {
		byDirection[axes], byDirection[axes+1] = r.weights("cost_dr", shape, 0, 1), r.weights("cost_dl", shape, 0, 1)
	}
	if weights := r.take("weights", scalar, []int{1}); weights != nil {
		scale = weights.at(0)
	}
	if f.Weight = func(int) float64 { return scale }; slices.ContainsFunc(byDirection, func(at func(int) float64) bool { return at != nil }) {
		weights := slices.Repeat([]float64{scale}, len(f.Edges))
		for e, direction := range directions {
			// The edge down and left belongs to the square whose corner is the cell before.
			if at := byDirection[direction]; at != nil {
				weights[e] *= at(int(f.Edges[e][0]) - max(0, int(direction)-axes))
			}
		}
		f.Weight = func(edge int) float64 { return weights[edge] }
	}
	return r.finish(f.Model), shape
}

// weights returns the weight at a cell of the edges that run along some axes, or nil.
func (r *arrays) weights(name string, shape []int, along ...int) func(cell int) float64 {
	short := slices.Clone(shape)
	for _, axis := range along {
		short[axis] = max(0, short[axis]-1)
	}
	shapes := [][]int{short, scalar}
	if len(along) == 1 {
		shapes = append(shapes, shape)
	}
	a := r.take(name, shapes...)
	if a == nil {
		return nil
	}
	return func(cell int) float64 {
		entry, stride := 0, 1
		for axis, length := range slices.Backward(a.shape) {
			entry, stride, cell = entry+cell%shape[axis]*stride, stride*length, cell/shape[axis]
		}
		return a.at(entry)
	}
}

func (r *arrays) graph() *mrf.Model {
	unary, edges := r.need("unary", []int{-1, -1}), r.need("edges", []int{-1, 2}, []int{-1, 3}, []int{0})
	if r.err != nil || !r.reserve(16*float64(edges.shape[0])) {
		return nil
	}
	count, columns, labels := edges.shape[0], edges.shape[len(edges.shape)-1], unary.shape[1]
	f, pairwise := r.field(unary, []int{count, labels, labels})
	given, weights := r.take("weights", []int{count}, scalar), slices.Repeat([]float64{1}, count)
	for e := 0; e < count && r.err == nil; e++ {
		f.Edges = append(f.Edges, [2]int32{int32(r.index(edges, columns*e, 0, f.Variables-1)), int32(r.index(edges, columns*e+1, 0, f.Variables-1))})
		if columns == 3 {
			weights[e] = edges.at(3*e + 2)
		}
		if given != nil {
			weights[e] *= given.at(e % given.len())
		}
	}
	if f.Weight = func(edge int) float64 { return weights[edge] }; pairwise == nil || len(pairwise.shape) == 2 {
		return r.finish(f.Model)
	}
	r.reserve(entryBytes*float64(pairwise.len()+unary.len()) + factorBytes*float64(count+f.Variables))
	b, costs := mrf.NewBuilder(), make([]float64, labels*labels)
	for v := 0; v < f.Variables && r.err == nil; v++ {
		if b.Add(readEntries(costs[:labels], unary, v*labels), b.AddVariable(labels)); b.Err() != nil {
			r.failf("row %d of unary: %v", v, b.Err())
		}
	}
	for e := 0; e < count && r.err == nil; e++ {
		for i, cost := range readEntries(costs, pairwise, e*len(costs)) {
			costs[i] = f.Weigh(e, cost)
		}
		if b.Add(costs, int(f.Edges[e][0]), int(f.Edges[e][1])); b.Err() != nil {
			r.failf("edge %d: %v", e, b.Err())
		}
	}
	return r.finish(b.Build)
}

// factors has exact costs if those are integers.
func (r *arrays) factors() *mrf.Model {
	list := []int{-1}
	sizes, arities, scopes, costs := r.need("sizes", list), r.need("arities", list), r.need("scopes", list), r.need("costs", list)
	if r.err != nil || !r.reserve(entryBytes*float64(costs.len()+2*scopes.len())+factorBytes*float64(arities.len())+variableBytes*float64(sizes.len())) {
		return nil
	}
	b, labels := mrf.NewBuilder(), make([]int, sizes.len())
	if costs.isWhole() {
		b = mrf.NewExactBuilder(0)
	}
	for v := range labels {
		labels[v] = r.index(sizes, v, 1, mrf.MaxLabels)
		b.AddVariable(labels[v])
	}
	var (
		scope           []int
		reals           []float64
		exacts          []int64
		listed, entries int
	)
	for f := 0; f < arities.len() && r.err == nil; f++ {
		size, arity := 1.0, r.index(arities, f, 0, mrf.MaxCount)
		for scope = scope[:0]; len(scope) < arity && listed < scopes.len() && r.err == nil; listed++ {
			if scope = append(scope, r.index(scopes, listed, 0, len(labels)-1)); r.err == nil {
				size *= float64(labels[scope[len(scope)-1]])
			}
		}
		switch {
		case len(scope) < arity || size > float64(costs.len()-entries):
			r.failf("scopes or costs ends within factor %d", f)
		case !costs.isWhole():
			reals = readEntries(slices.Grow(reals[:0], int(size))[:int(size)], costs, entries)
			b.Add(reals, scope...)
		default:
			exacts = readEntries(slices.Grow(exacts[:0], int(size))[:int(size)], costs, entries)
			if b.AddExact(exacts, scope...); costs.kind == 'u' && slices.Min(exacts) < 0 {
				r.failf("factor %d has a cost of 2^63 or more", f)
			}
		}
		r.fail(b.Err())
		entries += int(size)
	}
	if listed < scopes.len() || entries < costs.len() {
		r.failf("the factors use %d of the %d entries of scopes, and %d of the %d of costs", listed, scopes.len(), entries, costs.len())
	}
	return r.finish(b.Build)
}
