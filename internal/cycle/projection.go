package cycle

import (
	"cmp"
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/problem"
)

// Partition divides the labels of a variable in two.
type Partition struct {
	Variable int32
	// Labels lists the smaller side, ascending and padded with −1. Of two equal
	// sides it is the one with label 0. So equal partitions compare equal.
	Labels [3]int32
}

// OneVersusRest returns the partition that sets one label apart.
func OneVersusRest(variable, label int32) Partition {
	return Partition{variable, [3]int32{label, -1, -1}}
}

// Side returns the labels on the smaller side.
func (p *Partition) Side() []int32 {
	if end := slices.Index(p.Labels[:], -1); end >= 0 {
		return p.Labels[:end]
	}
	return p.Labels[:]
}

// Has reports whether the label is on the smaller side.
func (p *Partition) Has(label int32) bool {
	return label == p.Labels[0] || label == p.Labels[1] || label == p.Labels[2]
}

// Only a variable's likeliest labels are set apart: this many alone, and this many
// in sets. So the full projection is whole up to six labels, and has at most 51 nodes
// for a variable.
const maxAlone, maxInSets = 16, 6

// mostNodes returns how many nodes a variable may have, so that the graph has about a
// million edges at most, or as many as the full projection of four labels.
func mostNodes(p *problem.Problem) int {
	return max(7, int(math.Sqrt(1<<20/float64(1+p.Factors()-p.Variables()))))
}

// Bytes estimates the most memory that a search for cycles takes.
func Bytes(p *problem.Problem) (bytes int64) {
	const perEdge = 80
	most := int64(mostNodes(p))
	nodes := func(v int32) int64 { return min(most, 1<<min(p.Labels[v]-1, 6)-1) }
	for f := p.Variables(); f < p.Factors(); f++ {
		bytes += perEdge * nodes(p.Scope(f)[0]) * nodes(p.Scope(f)[1])
	}
	return bytes
}

// likeliest lists the labels in dst, by ascending sign·score if there are too many to
// use them all.
func likeliest(dst []int32, score []float64, sign int) []int32 {
	dst = dst[:0]
	for label := range score {
		dst = append(dst, int32(label))
	}
	if len(dst) > maxInSets {
		slices.SortStableFunc(dst, func(a, b int32) int { return sign * cmp.Compare(score[a], score[b]) })
	}
	return dst
}

// appendPartitions appends the nodes of a variable in the k-projection graph, or in
// the full one. likeliest lists all its labels, and is reordered.
func appendPartitions(nodes []Partition, variable int32, likeliest []int32, full bool) []Partition {
	labels := len(likeliest)
	if labels == 2 {
		return append(nodes, OneVersusRest(variable, 0))
	}
	for _, label := range likeliest[:min(labels, maxAlone)] {
		nodes = append(nodes, OneVersusRest(variable, label))
	}
	if !full {
		return nodes
	}
	few := likeliest[:min(labels, maxInSets)]
	slices.Sort(few)
	for i, a := range few {
		isSmaller := func(size int) bool { return 2*size < labels || 2*size == labels && a == 0 }
		for j := i + 1; j < len(few) && isSmaller(2); j++ {
			nodes = append(nodes, Partition{variable, [3]int32{a, few[j], -1}})
			for k := j + 1; k < len(few) && isSmaller(3); k++ {
				nodes = append(nodes, Partition{variable, [3]int32{a, few[j], few[k]}})
			}
		}
	}
	return nodes
}

// projection is a graph of partitions. Two are joined if their variables share a
// pair factor.
type projection struct {
	*graph.Graph
	nodes   []Partition
	factors []int32 // by edge
}

// newProjection returns the graph on the given nodes, which are in the order of
// their variables. It calls visit with the nodes at either end of each factor; the
// edges between them follow in row-major order.
func newProjection(p *problem.Problem, nodes []Partition, visit func(f int32, first, last []Partition)) *projection {
	start := make([]int32, p.Variables()+1)
	for _, node := range nodes {
		start[node.Variable+1]++
	}
	for v := range p.Variables() {
		start[v+1] += start[v]
	}
	var (
		edges   []graph.Edge
		factors []int32
	)
	for f := p.Variables(); f < p.Factors(); f++ {
		scope := p.Scope(f)
		u, v := scope[0], scope[1]
		if len(scope) > 2 || start[u] == start[u+1] || start[v] == start[v+1] {
			continue
		}
		visit(f, nodes[start[u]:start[u+1]], nodes[start[v]:start[v+1]])
		for a := start[u]; a < start[u+1]; a++ {
			for b := start[v]; b < start[v+1]; b++ {
				edges, factors = append(edges, graph.Edge{a, b}), append(factors, f)
			}
		}
	}
	return &projection{graph.New(int32(len(nodes)), edges), nodes, factors}
}

// odds are marginals on a projection graph.
type odds struct {
	mass []float64 // by node: the probability of its smaller side
	cut  []float64 // by edge: that of its ends being on different sides
}

// project returns the graph of the partitions that have more than the least mass on
// either side. A cut that the masses of its ends do not allow is moved until they do.
func project(p *problem.Problem, marginals [][]float64, full bool, least float64) (*projection, odds) {
	var (
		nodes  []Partition
		labels []int32
		o      odds
		most   = mostNodes(p)
	)
	for v := range p.Variables() {
		mass := marginals[v][:p.Labels[v]]
		labels = likeliest(labels, mass, -1)
		start := len(nodes)
		candidates := appendPartitions(nodes, v, labels, full)
		nodes, candidates = candidates[:start], candidates[start:]
		if len(candidates) > most { // the most evenly divided stay
			slices.SortStableFunc(candidates, func(a, b Partition) int {
				return cmp.Compare(math.Abs(sumOver(mass, &a)-0.5), math.Abs(sumOver(mass, &b)-0.5))
			})
		}
		for _, node := range candidates[:min(most, len(candidates))] {
			if side := sumOver(mass, &node); min(side, 1-side) > least {
				nodes, o.mass = append(nodes, node), append(o.mass, side)
			}
		}
	}
	var row, columns []float64
	g := newProjection(p, nodes, func(f int32, first, last []Partition) {
		table, width := marginals[f], p.Width(last[0].Variable)
		columns = append(columns[:0], make([]float64, p.Labels[last[0].Variable])...)
		for line := range slices.Chunk(table, width) {
			addTo(columns, line)
		}
		for a := range first {
			row = append(row[:0], make([]float64, len(columns))...)
			side := 0.0
			for _, label := range first[a].Side() {
				side += addTo(row, table[int(label)*width:])
			}
			for b := range last {
				o.cut = append(o.cut, side+sumOver(columns, &last[b])-2*sumOver(row, &last[b]))
			}
		}
	})
	for e, ends := range g.Edges {
		a, b := o.mass[ends[0]], o.mass[ends[1]]
		o.cut[e] = max(a-b, b-a, min(o.cut[e], a+b, 2-a-b))
	}
	return g, o
}

func sumOver(mass []float64, side *Partition) (sum float64) {
	for _, label := range side.Side() {
		sum += mass[label]
	}
	return sum
}

// addTo adds the start of line to dst, and returns the sum of what it added.
func addTo(dst, line []float64) (sum float64) {
	for i := range dst {
		dst[i] += line[i]
		sum += line[i]
	}
	return sum
}
