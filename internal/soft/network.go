// Package soft passes sum-product messages over the pairs of a problem.
//
// Messages are logarithms, and each sum over a table is a product with its
// exponentials. Where that underflows it is done again term by term, so any
// temperature gives the right answer.
package soft

import (
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/kernel"
)

// Network is a graph whose nodes stand for variables, and its edges for their pair
// factors. Several may stand for one. The belief of an edge is
//
//	−cost/temperature + what its two ends have sent it.
type Network struct {
	*graph.Graph
	Tables *Tables
	// Own and Beliefs have a padded row for each node. The caller sets Own, but leaves
	// its padding. A belief is a log marginal, but for a constant.
	Own, Beliefs []float64

	variables, edges []int32 // what the nodes and edges stand for
	labels           []int32 // by node
	hubs             []kernel.Hub
	nodeAt           []int // by node, and one more: its row
	firstArc         []int // likewise, into links and arcAt

	// Arcs are in the order of Around, and have a row over the labels of their tail.
	links                  []kernel.Link
	arcAt                  []int
	received, sent, scaled []float64 // scaled is exp(sent)
}

const padding = -1e30

// New returns a network that has sent nothing. The first end of an edge of g must stand
// for the first variable of its pair. If averages is set, a node's belief is the mean of
// its edges' (norm-product; Hazan and Shashua 2010); otherwise it is belief propagation's.
func New(t *Tables, g *graph.Graph, variables, edges []int32, averages bool) *Network {
	n := &Network{Graph: g, Tables: t, variables: variables, edges: edges, nodeAt: []int{0}, firstArc: []int{0}}
	p, size := t.Problem, 0
	at := make([]int, 2*len(edges)) // by half-edge
	n.arcAt, n.links = make([]int, 0, len(at)+1), make([]kernel.Link, 0, len(at))
	for node, v := range variables {
		around := g.Around(int32(node))
		hub := kernel.Hub{Width: int32(p.Width(v)), Degree: int32(len(around)), Share: 1}
		if averages {
			hub.Share /= float64(max(1, len(around)))
		}
		for _, arc := range around {
			at[arc.Half], n.arcAt, size = size, append(n.arcAt, size), size+p.Width(v)
		}
		n.labels = append(n.labels, p.Labels[v])
		n.hubs, n.nodeAt, n.firstArc = append(n.hubs, hub), append(n.nodeAt, n.nodeAt[node]+p.Width(v)), append(n.firstArc, len(n.arcAt))
	}
	n.arcAt = append(n.arcAt, size)
	for node, hub := range n.hubs {
		for _, arc := range g.Around(int32(node)) {
			table := t.pairs[edges[arc.Half.Edge()]].at[arc.Half&1]
			n.links = append(n.links, kernel.Link{In: at[arc.Half.Twin()], Table: table, Rows: p.Labels[variables[arc.Head]], Width: hub.Width})
		}
	}
	n.Own, n.Beliefs = slices.Repeat([]float64{padding}, n.nodeAt[len(variables)]), make([]float64, n.nodeAt[len(variables)])
	n.received, n.sent, n.scaled = make([]float64, size), make([]float64, size), slices.Repeat([]float64{1}, size)
	return n
}

// Variable returns the variable that a node stands for.
func (n *Network) Variable(node int32) int32 { return n.variables[node] }

// At returns where a node's row starts.
func (n *Network) At(node int32) int { return n.nodeAt[node] }

// Row returns a node's part of a slice that is laid out like Own, without the padding.
func (n *Network) Row(all []float64, node int32) []float64 {
	return all[n.nodeAt[node]:][:n.labels[node]]
}

// Work estimates that of updating the nodes from one up to another.
func (n *Network) Work(from, to int32) (work int64) {
	for _, l := range n.links[n.firstArc[from]:n.firstArc[to]] {
		work += int64(l.Width)*int64(l.Rows+8) + 10
	}
	return work + int64(to-from)
}

// chunk is the most entries of messages in one call of the kernels, which keeps them
// in the nearest cache.
const chunk = 1024

func (n *Network) endOfChunk(from, to int32) int32 {
	end := from + 1
	for limit := n.arcAt[n.firstArc[from]] + chunk; end < to && n.arcAt[n.firstArc[end]] < limit; {
		end++
	}
	return end
}

// Update brings the beliefs and messages of a run of nodes up to date. No two may be
// neighbours, here or in calls that run at once. A boost from 0 to 1 over-relaxes.
func (n *Network) Update(from, to int32, boost float64) {
	for from < to {
		end, start := n.endOfChunk(from, to), n.arcAt[n.firstArc[from]]
		n.receive(from, end)
		sent := n.sent[start:n.arcAt[n.firstArc[end]]]
		kernel.Blend(sent, n.Beliefs[n.nodeAt[from]:], n.Own[n.nodeAt[from]:], n.received[start:], n.hubs[from:end], boost)
		kernel.Exp(n.scaled[start:], sent)
		from = end
	}
}

// A sum this small may have lost terms that matter.
const unreliable = kernel.Underflow + 25

func (n *Network) receive(from, to int32) {
	first, last := n.firstArc[from], n.firstArc[to]
	received := n.received[n.arcAt[first]:n.arcAt[last]]
	kernel.Mix(received, n.scaled, n.Tables.weights, n.links[first:last])
	if kernel.Log(received, received) > unreliable {
		return
	}
	for arc := first; arc < last; arc++ {
		l, row := &n.links[arc], n.received[n.arcAt[arc]:n.arcAt[arc+1]]
		for j, x := range row {
			if x <= unreliable {
				row[j] = n.sumExactly(l, j)
			}
		}
	}
}

func (n *Network) sumExactly(l *kernel.Link, column int) float64 {
	highest, sum := math.Inf(-1), 0.0
	for k, sent := range n.sent[l.In:][:l.Rows] {
		switch term := sent + n.Tables.exponent(n.Tables.costs[l.Table+k*int(l.Width)+column]); {
		case term > highest:
			highest, sum = term, sum*math.Exp(highest-term)+1
		case term > highest-30:
			sum += math.Exp(term - highest)
		}
	}
	return highest + math.Log(sum)
}

// Messages calls visit for each edge at a node, with what the node has received from
// it and sent to it.
func (n *Network) Messages(node int32, visit func(edge int32, received, sent []float64)) {
	n.receive(node, node+1)
	for i, arc := range n.Around(node) {
		at := n.arcAt[n.firstArc[node]+i]
		visit(n.edges[arc.Half.Edge()], n.received[at:][:n.labels[node]], n.sent[at:][:n.labels[node]])
	}
}
