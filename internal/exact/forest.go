package exact

import (
	"context"
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/kernel"
	"github.com/taut-mrf/taut/internal/numeric"
	"github.com/taut-mrf/taut/internal/problem"
)

// forest is a problem of pairs with no cycle.
type forest struct {
	*problem.Problem
	graph      *graph.Graph
	order      []int32 // from the roots outwards
	fromParent []graph.Half
	// By variable, then label: at most the cost of its subtree, less what the bound has taken.
	below [][]float64
}

// Forest solves p by dynamic programming if it is pairwise and has no cycle. On any other problem, or if
// ctx ends, the labels are nil and the bound is 0. If no labelling is allowed they are nil and +Inf.
func Forest(ctx context.Context, p *problem.Problem) (labels []int32, bound float64) {
	n := p.Variables()
	if p.Factors()-n >= n || p.Arity() > 2 {
		return nil, 0
	}
	f := forest{Problem: p, graph: graph.New(n, p.Edges()), below: make([][]float64, n)}
	if f.order, f.fromParent = f.graph.Rooted(); f.order == nil {
		return nil, 0
	}
	if bound = f.collect(ctx); ctx.Err() != nil {
		return nil, 0
	}
	if math.IsInf(bound, 1) {
		return nil, bound
	}
	return f.decode(), bound
}

// collect fills in below from the leaves inwards, and returns the bound.
func (f *forest) collect(ctx context.Context) float64 {
	var total numeric.Sum
	total.Add(f.Floor)
	widest, entries := kernel.Pad(int(slices.Max(f.Labels))), 0
	for _, row := range f.Tables[:f.Variables()] {
		entries += len(row)
	}
	// A hub adds up so many messages that plain sums would lose the proof.
	sums, message, free := make([]numeric.Sum, widest), make([]float64, widest), make([]float64, entries)
	for _, v := range slices.Backward(f.order) {
		own := sums[:f.Labels[v]]
		clear(own)
		for label := range own {
			own[label].Add(f.Tables[v][label])
		}
		for _, arc := range f.graph.Around(v) {
			if arc.Half.Twin() == f.fromParent[v] {
				continue
			}
			f.send(message, arc.Head, v, f.table(arc.Half))
			for label := range own {
				own[label].Add(numeric.Shave(message[label], 4*numeric.Unit))
			}
		}
		row, least := free[:f.Width(v)], math.Inf(1)
		for label := range own {
			row[label] = own[label].Lower()
			least = min(least, row[label])
		}
		if total.Add(least); math.IsInf(least, 1) || ctx.Err() != nil {
			break
		}
		for label := range own {
			row[label] = numeric.AddDown(row[label], -least)
		}
		f.below[v], free = row, free[len(row):]
	}
	return problem.Certain(&total)
}

func (f *forest) table(h graph.Half) []float64 { return f.Tables[f.Variables()+h.Edge()] }

// send writes, for each label of the parent, the least cost of the child's subtree and their edge.
// It is rounded once.
func (f *forest) send(message []float64, child, parent int32, table []float64) {
	if child < parent {
		kernel.Product(message, f.below[child], table, 1, int(f.Labels[child]), f.Width(parent), 0, 1, kernel.Plus)
	} else {
		kernel.RowMinima(message, table, f.below[child], int(f.Labels[parent]), f.Width(child), kernel.Plus)
	}
}

// decode labels each variable given its parent.
func (f *forest) decode() []int32 {
	labels := make([]int32, f.Variables())
	for _, v := range f.order {
		row := f.below[v][:f.Labels[v]]
		if h := f.fromParent[v]; h != graph.NoHalf {
			table, step := f.table(h)[f.Entry(f.Variables()+h.Edge(), labels):], f.Stride(f.Variables()+h.Edge(), v)
			for label := range row {
				row[label] += table[label*step]
			}
		}
		labels[v] = int32(slices.Index(row, slices.Min(row)))
	}
	return labels
}
