package soft

import (
	"math"

	"github.com/taut-mrf/taut/internal/kernel"
)

// Marginals holds a distribution for each node, laid out like the network's Own.
type Marginals struct{ Mass, Log []float64 }

// NewMarginals returns room for them.
func (n *Network) NewMarginals() Marginals {
	return Marginals{make([]float64, len(n.Own)), make([]float64, len(n.Own))}
}

// Normalise sets the marginals of a run of nodes from their beliefs.
func (n *Network) Normalise(m Marginals, from, to int32) {
	var totals [64]float64
	for ; from < to; from += int32(len(totals)) {
		at := n.nodeAt[from : min(to, from+int32(len(totals)))+1]
		for i := range len(at) - 1 {
			belief, log := n.Beliefs[at[i]:at[i+1]], m.Log[at[i]:at[i+1]]
			highest := belief[0]
			for _, x := range belief {
				if x > highest {
					highest = x
				}
			}
			for j, x := range belief {
				log[j] = x - highest
			}
		}
		kernel.Exp(m.Mass[at[0]:], m.Log[at[0]:at[len(at)-1]])
		for i := range len(at) - 1 {
			mass, total := n.Row(m.Mass, from+int32(i)), 0.0
			for _, x := range mass {
				total += x
			}
			totals[i], total = total, 1/total
			for j := range mass {
				mass[j] *= total
			}
		}
		kernel.Log(totals[:], totals[:kernel.Pad(len(at)-1)])
		for i := range len(at) - 1 {
			log := n.Row(m.Log, from+int32(i))
			for j := range log {
				log[j] -= totals[i]
			}
		}
	}
}

// Appraise returns the free energy of half of each edge at a run of nodes, with the
// edges' entropies, over the temperature. A message counts at the edge and at the node by
// their own marginals, so where those disagree the error is of second order. Each node
// and its edges count with its weight.
//
// It also returns how far they disagree, as a sum over the nodes of the mean total
// variation.
func (n *Network) Appraise(m Marginals, from, to int32, weights []float64) (energy, disagreement float64) {
	for end := from; from < to; from++ {
		if from == end {
			end = n.endOfChunk(from, to)
			kernel.Mix(n.received[n.arcAt[n.firstArc[from]]:], n.scaled, n.Tables.weights, n.links[n.firstArc[from]:n.firstArc[end]])
		}
		mass, sum, apart, product := n.Row(m.Mass, from), 0.0, 0.0, 1.0
		for arc := n.firstArc[from]; arc < n.firstArc[from+1]; arc++ {
			at := n.arcAt[arc]
			edge, scaled, sent, total := n.received[at:][:len(mass)], n.scaled[at:][:len(mass)], n.sent[at:][:len(mass)], 0.0
			for label := range edge {
				edge[label] *= scaled[label]
				total += edge[label]
			}
			if total < 1e-100 {
				var shift float64
				total, shift = n.beliefExactly(edge, arc)
				sum -= shift / 2
			}
			if product *= total; product < 1e-100 || product > 1e100 {
				sum, product = sum-math.Log(product)/2, 1
			}
			total = 1 / total
			for label, x := range mass {
				sum += x * sent[label]
				apart += math.Abs(x - edge[label]*total)
			}
		}
		energy += weights[from] * (sum - math.Log(product)/2)
		disagreement += apart * n.hubs[from].Share / 2
	}
	return energy, disagreement
}

// beliefExactly sets the weights that an arc's edge gives the labels of its tail, over
// exp(shift), and returns their total.
func (n *Network) beliefExactly(weights []float64, arc int) (total, shift float64) {
	shift = math.Inf(-1)
	for label := range weights {
		weights[label] = n.sent[n.arcAt[arc]+label] + n.sumExactly(&n.links[arc], label)
		shift = max(shift, weights[label])
	}
	for label, x := range weights {
		weights[label] = math.Exp(x - shift)
		total += weights[label]
	}
	return total, shift
}
