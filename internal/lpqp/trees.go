package lpqp

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/graph/forest"
	"github.com/taut-mrf/taut/internal/parallel"
	"github.com/taut-mrf/taut/internal/problem"
	"github.com/taut-mrf/taut/internal/soft"
)

// trees has, as w, the total weight of the forests that hold a pair. Its convex part is
// the forests' entropies, and so its dual is smooth: each forest has exact marginals,
// and multipliers make them agree on each variable. They then agree on each pair too,
// since its table is the same in all.
//
// The multipliers follow Nesterov's method. The gradient is taken in the logarithms of
// the marginals, which keeps its steps useful where those are near 0 or 1.
type trees struct {
	*Solver
	groves     []grove
	parentEdge []int32 // by node; −1 for a root
	copies     [][]int32

	// All are laid out like the network's Own, which is unary + ahead.
	unary, settled, ahead []float64
	slope, moved          []float64 // the last step's direction, and how far ahead then moved

	step  float64
	age   int // iterations since the momentum was dropped
	fresh bool
	apart float64
}

// grove lists where the levels of some whole trees start, from the roots, and the end.
type grove []int32

// Trees returns the solver for a cover of the pairs, whose forests have the given weights.
func Trees(p *problem.Problem, cover []forest.Node, weights []float64, threads int, random *rand.Rand) *Solver {
	t := &trees{copies: make([][]int32, p.Variables()), step: 0.25}
	order := t.arrange(cover, parallel.Threads(threads, int64(p.Entries())+200*int64(len(cover))))
	place := make([]int32, len(cover))
	var (
		variables, pairs []int32
		edges            []graph.Edge
		nodeWeights      []float64
	)
	pairWeights := make([]float64, p.Factors()-p.Variables())
	for node, i := range order {
		n := cover[i]
		place[i], t.copies[n.Vertex] = int32(node), append(t.copies[n.Vertex], int32(node))
		variables, nodeWeights, t.parentEdge = append(variables, n.Vertex), append(nodeWeights, weights[n.Forest]), append(t.parentEdge, n.Edge)
		if n.Parent < 0 {
			continue
		}
		ends := graph.Edge{place[n.Parent], int32(node)}
		if n.Vertex < cover[n.Parent].Vertex {
			ends = graph.Edge{ends[1], ends[0]}
		}
		edges, pairs = append(edges, ends), append(pairs, n.Edge)
		pairWeights[n.Edge] += weights[n.Forest]
	}
	tables := soft.NewTables(p, func(edge int32) float64 { return pairWeights[edge] })
	t.Solver = newSolver(soft.New(tables, graph.New(int32(len(order)), edges), variables, pairs, false), nodeWeights, threads, random)
	t.variant, t.work = t, 3*t.work
	for _, rows := range []*[]float64{&t.unary, &t.settled, &t.ahead, &t.slope, &t.moved} {
		*rows = make([]float64, len(t.network.Own))
	}
	return t.Solver
}

// arrange deals the trees out into groves, and orders the nodes by grove and then depth.
func (t *trees) arrange(cover []forest.Node, groves int) []int32 {
	type rank struct{ grove, depth int }
	ranks, order := make([]rank, len(cover)), make([]int32, len(cover))
	for i, n := range cover {
		if order[i], ranks[i] = int32(i), (rank{i * groves / len(cover), 0}); n.Parent >= 0 {
			ranks[i] = rank{ranks[n.Parent].grove, ranks[n.Parent].depth + 1}
		}
	}
	slices.SortStableFunc(order, func(a, b int32) int {
		return cmp.Or(ranks[a].grove-ranks[b].grove, ranks[a].depth-ranks[b].depth)
	})
	for node, i := range order {
		if node == 0 || ranks[i].grove != ranks[order[node-1]].grove {
			t.groves = append(t.groves, grove{int32(node)})
		}
		if g := &t.groves[len(t.groves)-1]; node == len(order)-1 || ranks[order[node+1]] != ranks[i] {
			*g = append(*g, int32(node+1))
		}
	}
	return order
}

func (t *trees) begin(cooling float64) {
	copy(t.unary, t.network.Own)
	for i := range t.settled {
		t.settled[i] *= cooling
		t.ahead[i] *= cooling
	}
	t.fresh = true
}

// The step grows by stepGrowth, up to stepSafety over the curvature met on the last move.
const stepGrowth, stepSafety = 1.05, 0.6

// iterate finds the forests' marginals, and then moves the multipliers.
func (t *trees) iterate() {
	n := t.network
	for i, x := range t.unary {
		n.Own[i] = x + t.ahead[i]
	}
	parallel.For(t.threads, len(t.groves), func(_, i int) {
		levels := t.groves[i]
		for level := len(levels) - 2; level > 0; level-- {
			n.Update(levels[level], levels[level+1], 0)
		}
		for level := range len(levels) - 1 {
			n.Update(levels[level], levels[level+1], 0)
		}
		n.Normalise(t.nodes, levels[0], levels[len(levels)-1])
	})

	var sums [parts]comparison
	parallel.For(len(t.groves), parts, func(_, part int) {
		sums[part] = t.compare(part*len(t.copies)/parts, (part+1)*len(t.copies)/parts)
	})
	var along, length, response float64
	t.apart = 0
	for _, sum := range sums {
		along, length, response, t.apart = along+sum.along, length+sum.length, response+sum.response, t.apart+sum.apart/2
	}
	if !t.fresh && response > 0 {
		t.step = min(stepGrowth*t.step, stepSafety*math.Sqrt(length/response), 1)
	}
	if t.age++; along < 0 && !t.fresh {
		t.age = 0
	}
	momentum := float64(t.age) / float64(t.age+3)
	for i, slope := range t.slope {
		next := t.ahead[i] + t.step*slope
		t.moved[i] = next + momentum*(next-t.settled[i]) - t.ahead[i]
		t.settled[i], t.ahead[i] = next, t.ahead[i]+t.moved[i]
	}
	t.fresh = false
}

// comparison holds sums over the multipliers. They are weighted by the marginals, since
// unlikely labels hardly affect the dual.
type comparison struct {
	along            float64 // the gradient times the last move
	length, response float64 // the squares of that move, and of the change in the slope
	apart            float64 // the marginals' distance from their mean
}

// compare sets the slope for a run of variables: each copy's distance from their mean.
func (t *trees) compare(from, to int) (sum comparison) {
	n := t.network
	for v := from; v < to; v++ {
		copies, mean, meanLog := t.copies[v], t.Marginals[v], t.tangent[t.rowAt[v]:][:len(t.Marginals[v])]
		if len(copies) == 1 {
			continue
		}
		clear(mean)
		clear(meanLog)
		for _, c := range copies {
			share, logs, mass := t.weights[c]/t.totals[v], t.nodes.Log[n.At(c):][:len(mean)], t.nodes.Mass[n.At(c):][:len(mean)]
			for label, log := range logs {
				if log < leastLog {
					log, logs[label] = leastLog, leastLog
				}
				mean[label] += share * mass[label]
				meanLog[label] += share * log
			}
		}
		for _, c := range copies {
			var own comparison
			at, weight := n.At(c), t.weights[c]
			logs, mass, slopes, moves := t.nodes.Log[at:][:len(mean)], t.nodes.Mass[at:][:len(mean)], t.slope[at:][:len(mean)], t.moved[at:][:len(mean)]
			for label, x := range mean {
				slope, moved := meanLog[label]-logs[label], moves[label]
				own.along += (x - mass[label]) * moved
				own.length += x * moved * moved
				own.response += x * (slopes[label] - slope) * (slopes[label] - slope)
				own.apart += math.Abs(x - mass[label])
				slopes[label] = slope
			}
			sum = comparison{sum.along + weight*own.along, sum.length + weight*own.length, sum.response + weight*own.response, sum.apart + weight/t.totals[v]*own.apart}
		}
	}
	return sum
}

// amend adds the multipliers' terms, which vanish once the forests agree.
func (t *trees) amend(sums *Measurement) {
	n := t.network
	for node, weight := range t.weights {
		at, paid := n.At(int32(node)), 0.0
		for label, x := range n.Row(t.nodes.Mass, int32(node)) {
			paid += x * (n.Own[at+label] - t.unary[at+label])
		}
		sums.Objective -= n.Tables.Temperature * weight * paid
	}
	sums.Disagreement = t.apart
}

func (t *trees) concave(int32) float64 { return 1 }

// handed passes each subtree's cost up to its parent, which leaves no negative slack.
func (t *trees) handed(node, edge int32, received, sent []float64) ([]float64, float64) {
	if t.parentEdge[node] == edge {
		return sent, -1
	}
	return received, +1
}
