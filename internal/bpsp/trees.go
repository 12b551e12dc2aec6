package bpsp

import (
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/graph/forest"
	"github.com/taut-mrf/taut/internal/kernel"
	"github.com/taut-mrf/taut/internal/numeric"
	"github.com/taut-mrf/taut/internal/parallel"
)

// trees holds the tree subproblems.
type trees struct {
	nodes    []node
	groves   []grove
	treeWork int64
	beliefs  []float64 // laid out like the trees' multipliers

	firstCopy, copies []int32     // the nodes of each variable
	below             []int32     // by edge: the node at its lower end
	tables            [][]float64 // by edge: its costs, less what planar subproblems hold
}

// node is a variable's copy in one tree.
type node struct {
	forest.Node
	label int32   // in the last solution
	at    int     // in beliefs and the multipliers
	share float64 // of the variable's costs
}

// grove is a run of whole trees, which one thread solves.
type grove struct {
	from, to      int
	least         float64
	message, rows []float64
	starts        []int32
}

func (d *Decomposition) plantTrees() {
	p, cover := d.problem, forest.Cover(d.graph)
	d.nodes, d.copies = make([]node, len(cover)), make([]int32, len(cover))
	d.firstCopy, d.below = make([]int32, p.Variables()+2), make([]int32, len(d.graph.Edges))
	d.tables = slices.Clone(p.Tables[p.Variables():])
	for _, n := range cover {
		d.firstCopy[n.Vertex+2]++
	}
	for v := range p.Variables() {
		d.firstCopy[v+2] += d.firstCopy[v+1]
	}
	size, widest, closed := 0, 0, int64(0)
	for i, n := range cover {
		if n.Parent >= 0 {
			d.below[n.Edge] = int32(i)
			d.treeWork += int64(len(d.tables[n.Edge])) + nodeWork
		} else if i == 0 || d.treeWork-closed > parallel.Grain/2 {
			d.groves, closed = append(d.groves, grove{from: i}), d.treeWork
		}
		d.groves[len(d.groves)-1].to = i + 1
		d.nodes[i] = node{Node: n, at: size}
		size, widest = size+p.Width(n.Vertex), max(widest, p.Width(n.Vertex))
		d.copies[d.firstCopy[n.Vertex+1]] = int32(i)
		d.firstCopy[n.Vertex+1]++
	}
	for i := range d.nodes {
		d.nodes[i].share = 1 / float64(len(d.copiesOf(d.nodes[i].Vertex)))
	}
	for i := range d.groves {
		g := &d.groves[i]
		g.message, g.rows, g.starts = make([]float64, widest), make([]float64, 2*widest), make([]int32, widest)
	}
	d.beliefs = make([]float64, size)
}

// nodeWork is what a node costs beyond its table, in table entries.
const nodeWork = 200

func (t *trees) copiesOf(v int32) []int32 { return t.copies[t.firstCopy[v]:t.firstCopy[v+1]] }

// labelsOf returns the labels that an edge's tree gives its first and last variable.
func (t *trees) labelsOf(edge int32) (first, last int32) {
	child := &t.nodes[t.below[edge]]
	parent := &t.nodes[child.Parent]
	if parent.Vertex < child.Vertex {
		return parent.label, child.label
	}
	return child.label, parent.label
}

// solveGrove runs dynamic programming from the leaves up, and labels from the roots
// down. A message errs by at most margin times its own size, its least entry and
// twice the multipliers in it. It gives up the first of these, and the bound the rest.
func (d *Decomposition) solveGrove(g *grove) {
	p, nodes := d.problem, d.nodes[g.from:g.to]
	for i := range nodes {
		n := &nodes[i]
		costs := p.Tables[n.Vertex]
		belief, multipliers := d.beliefs[n.at:][:len(costs)], d.Multipliers[n.at:][:len(costs)]
		for label, cost := range costs {
			belief[label] = cost*n.share + multipliers[label]
		}
	}
	var sum numeric.Sum
	for i := len(nodes) - 1; i >= 0; i-- {
		n := &nodes[i]
		labels, roundings, signed := int(p.Labels[n.Vertex]), len(d.graph.Around(n.Vertex))+6, 0.0
		for _, multiplier := range d.Multipliers[n.at:][:labels] {
			if size := math.Abs(multiplier); size > signed {
				signed = size
			}
		}
		message := d.beliefs[n.at:][:labels]
		if n.Parent >= 0 {
			roundings += len(d.terms[n.Edge])
			signed += d.adjustTable(g, n.Edge)
			message = d.sendUp(g, n)
		}
		least, margin := message[leastAt(message)], float64(roundings)*numeric.Unit
		if math.IsInf(least, 1) {
			g.least = least
			return
		}
		sum.Add(least - margin*(math.Abs(least)+2*signed))
		if n.Parent >= 0 {
			above := d.beliefs[d.nodes[n.Parent].at:][:len(message)]
			for label, cost := range message {
				above[label] += (cost - least) * (1 - margin)
			}
		}
	}
	g.least = sum.Lower()
	for i := range nodes {
		d.labelNode(&nodes[i])
	}
}

// sendUp returns, for each label of the node's parent, the least cost of the subtree.
func (d *Decomposition) sendUp(g *grove, n *node) []float64 {
	p, parent := d.problem, d.nodes[n.Parent].Vertex
	if parent < n.Vertex {
		kernel.RowMinima(g.message, d.tables[n.Edge], d.beliefs[n.at:], int(p.Labels[parent]), p.Width(n.Vertex), kernel.Plus)
	} else {
		kernel.Product(g.message, d.beliefs[n.at:], d.tables[n.Edge], 1, int(p.Labels[n.Vertex]), p.Width(parent), 0, 1, kernel.Plus)
	}
	return g.message[:p.Labels[parent]]
}

// labelNode gives a node its best label, given its parent's.
func (d *Decomposition) labelNode(n *node) {
	p := d.problem
	belief := d.beliefs[n.at:][:p.Labels[n.Vertex]]
	if n.Parent >= 0 {
		parent := &d.nodes[n.Parent]
		start, stride := int(parent.label), p.Width(parent.Vertex)
		if parent.Vertex < n.Vertex {
			start, stride = start*p.Width(n.Vertex), 1
		}
		line := d.tables[n.Edge][start:]
		for label := range belief {
			belief[label] += line[label*stride]
		}
	}
	n.label = int32(leastAt(belief))
}

func leastAt(costs []float64) (at int) {
	least := costs[0]
	for i, cost := range costs {
		if cost < least {
			at, least = i, cost
		}
	}
	return at
}

// compareCopies sets the trees' subgradient: each copy's label, less the mean over
// the copies. It returns what the bound owes for multipliers that have drifted from
// a sum of 0.
func (d *Decomposition) compareCopies() (owed float64) {
	clear(d.Subgradient[:len(d.beliefs)])
	for v, labels := range d.problem.Labels {
		copies := d.copiesOf(int32(v))
		first := &d.nodes[copies[0]]
		sums, agree := d.beliefs[first.at:][:labels], true // the beliefs are spent
		copy(sums, d.Multipliers[first.at:])
		for _, c := range copies[1:] {
			n := &d.nodes[c]
			for label, multiplier := range d.Multipliers[n.at:][:labels] {
				sums[label] += multiplier
			}
			agree = agree && n.label == first.label
		}
		owed -= max(0, slices.Max(sums))
		if agree {
			continue
		}
		clear(sums)
		for _, c := range copies {
			sums[d.nodes[c].label] -= first.share
		}
		for _, c := range copies {
			n := &d.nodes[c]
			copy(d.Subgradient[n.at:], sums)
			d.Subgradient[n.at+int(n.label)]++
		}
	}
	return 2 * owed
}

// Adopt sets the trees' multipliers from messages, so that the trees bound the
// problem at least as well as those did. handed gives what a variable has moved to
// a pair factor.
func (d *Decomposition) Adopt(handed func(v, pair int32) []float64) {
	p := d.problem
	clear(d.Multipliers[:len(d.beliefs)])
	for i := range d.nodes {
		if child := &d.nodes[i]; child.Parent >= 0 {
			for _, n := range []*node{child, &d.nodes[child.Parent]} {
				for label, cost := range handed(n.Vertex, p.Variables()+child.Edge) {
					if !math.IsInf(cost, 1) {
						d.Multipliers[n.at+label] += cost
					}
				}
			}
		}
	}
	// What a variable kept is shared evenly.
	for v, labels := range d.problem.Labels {
		copies := d.copiesOf(int32(v))
		for label := range int(labels) {
			sum := 0.0
			for _, c := range copies {
				sum += d.Multipliers[d.nodes[c].at+label]
			}
			for _, c := range copies {
				d.Multipliers[d.nodes[c].at+label] -= sum * d.nodes[c].share
			}
		}
	}
}
