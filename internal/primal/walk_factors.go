package primal

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/taut-mrf/taut/internal/problem"
)

// factorGraph is any problem, laid out for changes of one label.
type factorGraph struct {
	*problem.Problem
	rows      []int // by variable, and one more: where its labels' costs lie
	firstAxis []int // by factor, and one more
	axes      []axis
}

type axis struct{ variable, stride int32 }

func newFactorGraph(p *problem.Problem) *factorGraph {
	g := &factorGraph{Problem: p, rows: []int{0}, firstAxis: []int{0}}
	for v, labels := range p.Labels {
		g.rows = append(g.rows, g.rows[v]+int(labels))
	}
	for f := range p.Factors() {
		for _, v := range p.Scope(f) {
			g.axes = append(g.axes, axis{v, int32(p.Stride(f, v))})
		}
		g.firstAxis = append(g.firstAxis, len(g.axes))
	}
	return g
}

func (g *factorGraph) axesOf(f int32) []axis { return g.axes[g.firstAxis[f]:g.firstAxis[f+1]] }

type factorWalker struct {
	*factorGraph
	labels  []int32
	entries []int32   // by factor: the one that the labels select
	costs   []float64 // by variable and label, given the others

	never     float64   // caps the finite costs
	penalties []float64 // by factor: the cost of a forbidden entry
	broken    []int32   // the factors whose entry is forbidden
	places    []int32   // by factor: its place in broken, plus 1
}

// priced returns what an entry costs the walker.
func priced(cost, never, penalty float64) float64 {
	switch {
	case cost <= never:
		return cost
	case cost > math.MaxFloat64:
		return penalty
	}
	return never
}

func (g *factorGraph) walk(labels []int32, never, penalty float64) *factorWalker {
	w := &factorWalker{
		factorGraph: g, labels: labels, entries: make([]int32, g.Factors()), costs: make([]float64, g.rows[len(labels)]),
		never: never, penalties: slices.Repeat([]float64{penalty}, len(g.Tables)), places: make([]int32, g.Factors()),
	}
	for f := range g.Factors() {
		w.entries[f] = int32(g.Entry(f, labels))
		w.note(f)
		for _, a := range g.axesOf(f) {
			line, costs := g.Tables[f][w.entries[f]-labels[a.variable]*a.stride:], w.row(a.variable)
			for label := range costs {
				costs[label] += priced(line[label*int(a.stride)], never, penalty)
			}
		}
	}
	return w
}

func (w *factorWalker) row(v int32) []float64 { return w.costs[w.rows[v]:w.rows[v+1]] }

func (w *factorWalker) barrier(v int32) float64 {
	least, costs := math.Inf(1), w.row(v)
	for label, cost := range costs {
		if int32(label) != w.labels[v] {
			least = min(least, cost-costs[w.labels[v]])
		}
	}
	return least
}

// sweep draws each label from its distribution given the others, as the least cost
// after Gumbel noise.
func (w *factorWalker) sweep(temperature float64, noise []float64, random *rand.Rand) (work int64) {
	state := random.Uint64()
	for v, was := range w.labels {
		costs := w.row(int32(v))
		least, best := math.Inf(1), was
		for label, x := range noise[nextNoise(&state):][:len(costs)] {
			if cost := costs[label] + temperature*x; cost < least {
				least, best = cost, int32(label)
			}
		}
		if work += 20 + 4*int64(len(costs)); best != was {
			work += w.change(int32(v), best)
		}
	}
	return work
}

func (w *factorWalker) change(v, label int32) (work int64) {
	for _, f := range w.Incident(v) {
		axes, table, never, penalty, shift := w.axesOf(f), w.Tables[f], w.never, w.penalties[f], int32(0)
		for _, a := range axes {
			if a.variable == v {
				shift = (label - w.labels[v]) * a.stride
			}
		}
		for _, a := range axes {
			if a.variable == v {
				continue
			}
			at, costs := w.entries[f]-w.labels[a.variable]*a.stride, w.row(a.variable)
			for other := range costs {
				costs[other] += priced(table[at+shift], never, penalty) - priced(table[at], never, penalty)
				at += a.stride
			}
			work += 30 + 5*int64(len(costs))
		}
		w.entries[f] += shift
		w.note(f)
	}
	w.labels[v], w.entries[v] = label, label
	w.note(v)
	return work
}
