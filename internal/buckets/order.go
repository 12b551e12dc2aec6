package buckets

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/pages"
	"github.com/taut-mrf/taut/internal/parallel"
	"github.com/taut-mrf/taut/internal/problem"
)

// Order is a sequence in which to eliminate all variables.
type Order struct {
	variables []int32
	// contexts has, by variable, the later ones that it is joined to when it goes.
	contexts [][]int32
	// Entries is the size of all tables over a variable and its context.
	Entries   float64
	addsEdges bool // or else no order is better
}

// With more variables, a second thread would only find an order that is as good, in as much memory again.
const manyVariables = 1 << 15

// FindOrder returns the best of some greedy orders, and the work done. The order is nil if
// the budget is too small, or the first few have more than the most entries. It stops early
// at one whose tables are as cheap as the search for it.
func FindOrder(ctx context.Context, p *problem.Problem, mostEntries float64, budget int64, threads int, random *rand.Rand) (best *Order, work int64) {
	first := newFiller(p)
	if !first.connect(budget) {
		return nil, first.work
	}
	mostTries := len(p.Labels) * len(p.Labels) // a few variables have few good orders
	if len(p.Labels) > manyVariables {
		threads = 1
	}
	orders, works, seed := make([]*Order, parallel.Threads(threads, budget/16)), make([]int64, threads), random.Uint64()
	parallel.For(len(orders), len(orders), func(_, thread int) {
		f, random := newFiller(p), rand.New(rand.NewPCG(seed, uint64(thread)))
		for least, tries := mostEntries, 0; ctx.Err() == nil; tries++ {
			if tries > 0 && float64(f.work) >= min(float64(budget), least) || tries == 2 && orders[thread] == nil || tries > mostTries {
				break
			}
			if order := f.eliminate(first, least, budget, random); order != nil {
				orders[thread], least = order, order.Entries
				if !order.addsEdges {
					break
				}
			}
		}
		works[thread] = f.work
	})
	for _, order := range orders {
		if best == nil || order != nil && order.Entries < best.Entries {
			best = order
		}
	}
	return best, first.work + slices.Max(works)
}

// filler eliminates the variable that adds the fewest edges, and so on (min-fill). An edge
// weighs the product of its ends' bits.
type filler struct {
	problem    *problem.Problem
	neighbours [][]int32 // some may have gone, until the list is next read
	gone       []bool
	bits       []float64
	around     []float64 // by variable: the bits of its neighbours
	fill       []float64 // the weight of the edges that they lack
	keys       []float64 // its place in the queue; NaN once it has gone
	luck       []float64
	queue      graph.Heap[float64]
	stamps     []int
	stamp      int
	touched    []int32
	work       int64
}

func newFiller(p *problem.Problem) *filler {
	n := p.Variables()
	f := &filler{
		problem: p, gone: make([]bool, n), neighbours: make([][]int32, n), bits: make([]float64, n), around: make([]float64, n),
		fill: make([]float64, n), keys: make([]float64, n), luck: make([]float64, n), stamps: make([]int, n),
	}
	var lists pages.Arena[int32]
	for v, labels := range p.Labels {
		f.neighbours[v] = lists.Take(len(p.Incident(int32(v))) + 1)[:0]
		f.bits[v] = math.Round(16*math.Log2(float64(labels))) / 16 // so that all sums are exact
	}
	return f
}

func (f *filler) left(v int32) []int32 {
	f.neighbours[v] = slices.DeleteFunc(f.neighbours[v], func(u int32) bool { return f.gone[u] })
	return f.neighbours[v]
}

// mark stamps the neighbours of v.
func (f *filler) mark(v int32) {
	f.stamp++
	for _, u := range f.left(v) {
		f.stamps[u] = f.stamp
	}
	f.work += 2 * int64(len(f.neighbours[v]))
}

// connect makes the problem's graph, and reports whether that fitted the budget.
func (f *filler) connect(budget int64) bool {
	p := f.problem
	for v := int32(0); v < p.Variables() && f.work < budget; v++ {
		f.mark(v)
		for _, factor := range p.Incident(v) {
			for _, u := range p.Scope(factor) {
				// The end with more factors adds the edge, since the other's list is read.
				if cmp.Or(len(p.Incident(v))-len(p.Incident(u)), int(u-v)) > 0 && f.stamps[u] != f.stamp {
					f.join(v, u)
				}
			}
		}
		f.touched = f.touched[:0]
	}
	return f.work < budget
}

// join adds an edge from a, whose neighbours are marked.
func (f *filler) join(a, b int32) {
	shared := 0.0
	for _, c := range f.left(b) {
		if f.stamps[c] == f.stamp {
			shared += f.bits[c]
			f.fill[c] -= f.bits[a] * f.bits[b]
			f.touched = append(f.touched, c)
		}
	}
	f.fill[a] += f.bits[b] * (f.around[a] - shared)
	f.fill[b] += f.bits[a] * (f.around[b] - shared)
	f.around[a] += f.bits[b]
	f.around[b] += f.bits[a]
	f.neighbours[a], f.neighbours[b], f.stamps[b] = append(f.neighbours[a], b), append(f.neighbours[b], a), f.stamp
	f.work += 40 + 8*int64(len(f.neighbours[b]))
}

// eliminate returns an order for the first filler's graph, or nil if that would pass the limits.
func (f *filler) eliminate(first *filler, mostEntries float64, mostWork int64, random *rand.Rand) *Order {
	copy(f.around, first.around)
	copy(f.fill, first.fill)
	f.queue.Clear()
	clear(f.gone)
	// Each attempt weighs the size of the table, and chance, in its own way.
	bySize, byChance := 4*math.Pow(random.Float64(), 3), math.Pow(random.Float64(), 2)
	// A variable that adds no edge does no harm, so it goes first.
	const harmless = 0
	var ready []int32
	enqueue := func(v int32) {
		switch key := (f.fill[v] + bySize*f.around[v] + 1e-3) * f.luck[v]; {
		case f.keys[v] == harmless:
		case f.fill[v] == 0:
			f.keys[v], ready = harmless, append(ready, v)
			f.work += 40
		case key != f.keys[v]:
			f.keys[v] = key
			f.queue.Push(key, v)
			f.work += 100
		}
	}
	for v := range f.problem.Variables() {
		f.neighbours[v], f.luck[v], f.keys[v] = append(f.neighbours[v][:0], first.neighbours[v]...), 1+byChance*random.Float64(), -1
		enqueue(v)
	}
	order := &Order{variables: make([]int32, 0, len(f.neighbours))}
	for len(order.variables) < len(f.neighbours) {
		var v int32
		if last := len(ready) - 1; last >= 0 {
			v, ready = ready[last], ready[:last]
		} else if key, next := f.queue.Pop(); key == f.keys[next] {
			v, order.addsEdges = next, true
		} else {
			continue
		}
		if order.Entries += math.Exp2(min(900, f.bits[v]+f.around[v])); order.Entries >= mostEntries || f.work > 2*mostWork {
			return nil
		}
		order.variables, f.touched = append(order.variables, v), f.touched[:0]
		f.remove(v)
		f.keys[v] = math.NaN()
		for _, u := range append(f.touched, f.neighbours[v]...) {
			if u != v {
				enqueue(u)
			}
		}
	}
	order.contexts = make([][]int32, len(f.neighbours))
	var lists pages.Arena[int32]
	for v, context := range f.neighbours {
		order.contexts[v] = lists.Clone(context)
	}
	return order
}

// remove makes the neighbours of v a clique, and takes v out of the graph.
func (f *filler) remove(v int32) {
	context := f.left(v)
	for i := 0; i < len(context)-1 && f.fill[v] > 0; i++ {
		if last := len(context) - 1; len(f.neighbours[context[i]]) > len(f.neighbours[context[last]]) {
			context[i], context[last] = context[last], context[i] // the longest list is not read
		}
		f.mark(context[i])
		for _, b := range context[i+1:] {
			if f.stamps[b] != f.stamp {
				f.join(context[i], b)
			}
		}
	}
	f.gone[v] = true
	for _, a := range context {
		f.around[a] -= f.bits[v]
		f.fill[a] -= f.bits[v] * (f.around[a] - (f.around[v] - f.bits[a]))
	}
	f.work += 40 * int64(len(context))
}
