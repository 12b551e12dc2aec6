// Package lpqp is the method of Pletscher and Wulff (2012). It minimises
//
//	F(μ) = ⟨θ,μ⟩ + ρ·Σ over pairs of w·KL(μ_ij ‖ μ_i·μ_j)
//
// over locally consistent marginals. With ρ = 0 that is the linear relaxation, and as
// ρ grows it becomes the exact but non-convex quadratic one. F is a convex part plus
// ρ·Σ c_i·H(μ_i). A step of the concave-convex procedure (CCCP) replaces that sum by
// its tangent, and solves what is left.
package lpqp

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/taut-mrf/taut/internal/kernel"
	"github.com/taut-mrf/taut/internal/parallel"
	"github.com/taut-mrf/taut/internal/soft"
)

// Solver holds the marginals, and the messages of one variant.
type Solver struct {
	network *soft.Network
	variant variant
	threads int
	work    int64 // of a sweep

	nodes soft.Marginals
	// A variable has a node in each forest that holds it, or one in all. Its nodes'
	// weights add up to its total.
	weights, totals []float64
	// Marginals has a row for each variable, as of the last [Solver.Measure].
	Marginals       [][]float64
	masses, tangent []float64 // those rows end to end, and their logarithms
	rowAt           []int     // by variable
}

// variant solves the convex problem.
type variant interface {
	// begin takes up new unary costs, which are in the network.
	begin(cooling float64)
	iterate()
	// amend takes what the edges add up to, and accounts for any other constraints.
	amend(sums *Measurement)
	// concave returns the weight of a node's entropy in the concave part, over its own.
	concave(node int32) float64
	// handed returns the logarithms that stand for a node's message to an edge, and their sign.
	handed(node, edge int32, received, sent []float64) ([]float64, float64)
}

// Sums are split into this many parts, so that they do not depend on the threads' timing.
const parts = 16

// leastLog is the floor under the logarithm of a marginal, so that a label can come back.
const leastLog = -30

// jitter breaks the symmetry of models in which uniform marginals are stationary.
const jitter = 0.01

func newSolver(network *soft.Network, weights []float64, threads int, random *rand.Rand) *Solver {
	p := network.Tables.Problem
	s := &Solver{
		network: network, threads: threads, work: network.Work(0, network.Vertices()),
		nodes: network.NewMarginals(), weights: weights, totals: make([]float64, p.Variables()),
	}
	for node, weight := range weights {
		s.totals[network.Variable(int32(node))] += weight
	}
	size := 0
	for _, labels := range p.Labels {
		s.rowAt, size = append(s.rowAt, size), size+int(labels)
	}
	s.masses, s.tangent = make([]float64, kernel.Pad(size)), make([]float64, kernel.Pad(size))
	for v, labels := range p.Labels {
		s.Marginals = append(s.Marginals, s.masses[s.rowAt[v]:][:labels])
		for label := range labels {
			s.Marginals[v][label] = math.Exp(jitter*random.NormFloat64()) / float64(labels)
		}
		// A variable in no pair has no entropy, and simply takes its best label.
		if costs := network.Tables.Unary[v]; len(p.Incident(int32(v))) == 0 {
			best := slices.Index(costs, slices.Min(costs))
			for label := range costs {
				if label != best {
					costs[label] = math.Inf(1)
				}
			}
		}
	}
	return s
}

// Typical returns the size of the costs that ρ competes with, or 0 if there are none.
func (s *Solver) Typical() float64 { return s.network.Tables.Typical() }

// Linearise starts a CCCP step at the present marginals.
func (s *Solver) Linearise(rho float64) {
	n, tables := s.network, s.network.Tables
	cooling := tables.Temperature / rho
	if cooling != 1 {
		tables.Heat(rho)
	}
	kernel.Log(s.tangent, s.masses)
	parallel.Ranges(parallel.Threads(s.threads, s.work), len(s.weights), func(_, from, to int) {
		for node := int32(from); node < int32(to); node++ {
			v, own, concave := n.Variable(node), n.Row(n.Own, node), s.variant.concave(node)
			tangent, scale := s.tangent[s.rowAt[v]:], 1/(rho*s.totals[v])
			for label, cost := range tables.Unary[v] {
				log, steep := tangent[label], cost*scale
				if log < leastLog {
					log = leastLog
				}
				if steep > soft.Steepest {
					steep = soft.Steepest
				}
				own[label] = concave*log - steep
			}
		}
	})
	s.variant.begin(cooling)
}

// Iterate works on the convex problem: one sweep, or one gradient step.
func (s *Solver) Iterate() { s.variant.iterate() }

// Measurement describes the marginals.
type Measurement struct {
	// Objective is F, on the problem's costs. Its error is of second order in Disagreement.
	Objective float64
	// Disagreement is how far the marginals are from consistent, in total variation,
	// and Entropy is in nats. Both are means over the variables.
	Disagreement, Entropy float64
}

// Measure sets the marginals. It costs as much as a few iterations.
func (s *Solver) Measure() (m Measurement) {
	n, tables := s.network, s.network.Tables
	var sums [parts]Measurement
	parallel.For(parallel.Threads(s.threads, 3*s.work), parts, func(_, part int) {
		from, to := int32(part*len(s.weights)/parts), int32((part+1)*len(s.weights)/parts)
		n.Normalise(s.nodes, from, to)
		sum := Measurement{}
		sum.Objective, sum.Disagreement = n.Appraise(s.nodes, from, to, s.weights)
		sum.Objective *= tables.Temperature
		for node := from; node < to; node++ {
			v, logs := n.Variable(node), n.Row(s.nodes.Log, node)
			entropy, cost := 0.0, 0.0
			for label, x := range n.Row(s.nodes.Mass, node) {
				if x > 0 {
					entropy, cost = entropy-x*logs[label], cost+x*tables.Unary[v][label]
				}
			}
			share := s.weights[node] / s.totals[v]
			sum.Entropy += share * entropy
			sum.Objective += share*cost + tables.Temperature*s.weights[node]*float64(len(n.Around(node)))*entropy
		}
		sums[part] = sum
	})
	m.Objective = tables.Floor
	for _, sum := range sums {
		m = Measurement{m.Objective + sum.Objective, m.Disagreement + sum.Disagreement, m.Entropy + sum.Entropy}
	}
	s.variant.amend(&m)
	clear(s.masses)
	for node := range n.Vertices() {
		v := n.Variable(node)
		mass, share := s.Marginals[v], s.weights[node]/s.totals[v]
		for label, x := range n.Row(s.nodes.Mass, node) {
			mass[label] += share * x
		}
	}
	variables := float64(max(1, len(s.totals)))
	return Measurement{m.Objective, m.Disagreement / variables, m.Entropy / variables}
}

// Messages calls add with parts of the cost that a variable has handed to a pair
// factor. At zero temperature, and with the problem's own costs, they give a bound.
func (s *Solver) Messages(add func(v, pair int32, costs []float64)) {
	n, tables := s.network, s.network.Tables
	p := tables.Problem
	var costs []float64
	for f := p.Variables(); f < p.Factors(); f++ {
		for end, v := range p.Scope(f) {
			costs = costs[:0]
			for _, moved := range tables.Moved(f-p.Variables(), end) {
				costs = append(costs, -moved)
			}
			add(v, f, costs)
		}
	}
	for node := range n.Vertices() {
		n.Messages(node, func(edge int32, received, sent []float64) {
			logs, sign := s.variant.handed(node, edge, received, sent)
			costs = costs[:0]
			for _, x := range logs {
				costs = append(costs, sign*x*tables.Temperature*s.weights[node])
			}
			add(n.Variable(node), p.Variables()+edge, costs)
		})
	}
}
