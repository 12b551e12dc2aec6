package bpsp

import (
	"slices"

	"github.com/taut-mrf/taut/internal/cycle"
	"github.com/taut-mrf/taut/internal/graph/planarity"
)

// Subproblem is a binary planar subproblem: a partition for some of the variables,
// and a planar set of edges between those.
type Subproblem struct {
	Partitions []cycle.Partition // in the order of their variables
	Edges      []int32           // ascending
}

// packer builds one subproblem.
type packer struct {
	*Decomposition
	chosen   []cycle.Partition // by variable
	isChosen []bool
	subgraph *planarity.Subgraph
}

func (d *Decomposition) newPacker() *packer {
	n := d.problem.Variables()
	return &packer{d, make([]cycle.Partition, n), make([]bool, n), planarity.NewSubgraph(d.graph, d.isPlanar())}
}

// Pack applies the packing criterion of Dong et al. It takes each cycle in turn,
// unless that disagrees with an earlier one on a partition or would make the
// subproblem non-planar. It returns those that it left out, but drops the ones that
// hold a variable twice, which fit no subproblem.
func (d *Decomposition) Pack(cycles []cycle.Cycle) (sub Subproblem, left []cycle.Cycle) {
	k := d.newPacker()
	visit := make([]int, d.problem.Variables()) // the last cycle through it, plus 1
	var edges []int32
	for i, c := range cycles {
		agrees, simple := true, true
		edges = edges[:0]
		for _, step := range c.Steps {
			v := step.Variable
			agrees = agrees && (!k.isChosen[v] || k.chosen[v] == step.Partition)
			simple, visit[v] = simple && visit[v] != i+1, i+1
			edges = append(edges, step.Factor-d.problem.Variables())
		}
		switch {
		case !simple:
		case agrees && k.subgraph.Add(edges):
			for _, step := range c.Steps {
				k.chosen[step.Variable], k.isChosen[step.Variable] = step.Partition, true
			}
		default:
			left = append(left, c)
		}
	}
	return k.finish(0), left
}

// AroundLabelling returns the subproblem of Yarkony et al. (2011), in which each
// variable's label stands against its others. Where the graph is not planar, edges
// are taken in order from the given one.
func (d *Decomposition) AroundLabelling(labels []int32, firstEdge int) Subproblem {
	k := d.newPacker()
	for v, label := range labels {
		if d.problem.Labels[v] == 2 { // either label gives the same partition
			label = 0
		}
		k.chosen[v], k.isChosen[v] = cycle.OneVersusRest(int32(v), label), true
	}
	return k.finish(firstEdge)
}

// finish adds every edge between chosen variables that keeps the subproblem planar,
// since by Theorem 1 it then enforces all the cycles among them.
func (k *packer) finish(firstEdge int) (sub Subproblem) {
	var between []int32
	for i := range k.graph.Edges {
		e := (firstEdge + i) % len(k.graph.Edges)
		if ends := k.graph.Edges[e]; k.isChosen[ends[0]] && k.isChosen[ends[1]] {
			between = append(between, int32(e))
		}
	}
	k.subgraph.AddEach(between)
	sub.Edges = slices.DeleteFunc(between, func(e int32) bool { return !k.subgraph.Has(e) })
	slices.Sort(sub.Edges)
	for v, partition := range k.chosen {
		if k.isChosen[v] {
			sub.Partitions = append(sub.Partitions, partition)
		}
	}
	return sub
}
