package bpsp

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/taut-mrf/taut/internal/cycle"
	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/problem"
	"github.com/taut-mrf/taut/internal/testgraph"
	"github.com/taut-mrf/taut/internal/testmodel"
)

func onGraph(variables, labels int32, edges []graph.Edge) *Decomposition {
	return New(problem.New(problem.NewScale(testmodel.Zeros(variables, labels, edges))), 1)
}

// ring takes a variable and the label set apart for each node, both from 1 as in the paper.
func (d *Decomposition) ring(nodes ...[2]int32) (c cycle.Cycle) {
	for i, node := range nodes {
		next := nodes[(i+1)%len(nodes)]
		c.Steps = append(c.Steps, cycle.Step{Partition: cycle.OneVersusRest(node[0]-1, node[1]-1), Factor: d.problem.Pair(node[0]-1, next[0]-1)})
	}
	return c
}

// Example 1 of Dong et al.: C3 disagrees with C1 on the partition of node 2.
func TestExample1(t *testing.T) {
	d := onGraph(16, 3, testgraph.Grid(4, 4))
	c1 := d.ring([2]int32{1, 1}, [2]int32{2, 1}, [2]int32{3, 2}, [2]int32{7, 3}, [2]int32{6, 1}, [2]int32{5, 1})
	c2 := d.ring([2]int32{9, 2}, [2]int32{10, 1}, [2]int32{11, 3}, [2]int32{15, 2}, [2]int32{14, 2}, [2]int32{13, 1})
	c3 := d.ring([2]int32{2, 3}, [2]int32{3, 2}, [2]int32{4, 1}, [2]int32{8, 2}, [2]int32{12, 2}, [2]int32{16, 1},
		[2]int32{15, 2}, [2]int32{14, 2}, [2]int32{10, 1}, [2]int32{6, 1})

	sub, left := d.Pack([]cycle.Cycle{c1, c2, c3})
	var want []cycle.Partition
	for _, step := range slices.Concat(c1.Steps, c2.Steps) {
		want = append(want, step.Partition)
	}
	slices.SortFunc(want, func(a, b cycle.Partition) int { return int(a.Variable - b.Variable) })
	// The twelve nodes make a 4×3 grid, whose 17 edges all belong by Theorem 1.
	if !slices.Equal(sub.Partitions, want) || len(sub.Edges) != 17 || !reflect.DeepEqual(left, []cycle.Cycle{c3}) {
		t.Errorf("packed %v on %d edges, and left %v", sub.Partitions, len(sub.Edges), left)
	}
	if second, left := d.Pack(left); len(second.Partitions) != len(c3.Steps) || len(left) != 0 {
		t.Errorf("the second subproblem has %v, and left %v", second.Partitions, left)
	}
	// Figure 3(a): the trees are the four rows and the four columns.
	roots := 0
	for _, n := range d.nodes {
		if n.Parent < 0 {
			roots++
		}
	}
	if roots != 8 || len(d.nodes) != 32 {
		t.Errorf("%d trees with %d nodes", roots, len(d.nodes))
	}
}

func TestPackKeepsSubproblemsPlanarAndPartitionsSingle(t *testing.T) {
	var complete []graph.Edge
	for v := range int32(5) {
		for u := range v {
			complete = append(complete, graph.Edge{u, v})
		}
	}
	d := onGraph(5, 3, complete)
	pentagon := d.ring([2]int32{1, 1}, [2]int32{2, 1}, [2]int32{3, 1}, [2]int32{4, 1}, [2]int32{5, 1})
	star := d.ring([2]int32{1, 1}, [2]int32{3, 1}, [2]int32{5, 1}, [2]int32{2, 1}, [2]int32{4, 1})
	twice := d.ring([2]int32{1, 1}, [2]int32{2, 1}, [2]int32{1, 2}, [2]int32{3, 1})
	sub, left := d.Pack([]cycle.Cycle{twice, pentagon, star})
	if len(sub.Edges) != 9 || !reflect.DeepEqual(left, []cycle.Cycle{star}) {
		t.Errorf("packed the edges %v, and left %v", sub.Edges, left)
	}
	if !d.Add(sub) || d.Add(sub) {
		t.Error("a subproblem must be added once, and only once")
	}
}

func leastCost(p *problem.Problem) float64 {
	least := math.Inf(1)
	for labels := range testmodel.Labellings(p.Labels) {
		cost := p.Floor
		for f, table := range p.Tables {
			cost += table[p.Entry(int32(f), labels)]
		}
		least = min(least, cost)
	}
	return least
}

// The dual function is concave, so a subgradient bounds it from above everywhere.
func TestAnyMultipliersGiveABoundAndASubgradient(t *testing.T) {
	for seed := range uint64(900) {
		sample := testmodel.Draw(seed)
		p := problem.New(problem.NewScale(sample.Model))
		if p.Arity() != 2 {
			continue
		}
		random, d, optimum := rand.New(rand.NewPCG(seed, 0)), New(p, 2), leastCost(p)
		scale, _ := p.Largest()
		labels := make([]int32, p.Variables())
		for range 3 {
			for v := range labels {
				labels[v] = random.Int32N(p.Labels[v])
			}
			d.Add(d.AroundLabelling(labels, random.IntN(100)))
		}
		ceiling := math.Inf(1)
		for trial := range 12 {
			bound, err := d.Solve(t.Context())
			if err != nil || bound > optimum || bound > ceiling+1e-9*scale {
				t.Fatalf("seed %d: bound %v, optimum %v, ceiling %v, error %v", seed, bound, optimum, ceiling, err)
			}
			ceiling = bound
			size := scale * (random.Float64() - 0.2)
			for i, slope := range d.Subgradient {
				d.Multipliers[i] += size * slope
				ceiling += size * slope * slope
			}
			if trial == 10 { // even multipliers that do not sum to 0
				d.Multipliers[0], ceiling = d.Multipliers[0]+10*scale, math.Inf(1)
			}
		}
	}
}

func TestAverageIsLocallyNormalised(t *testing.T) {
	d := onGraph(6, 3, testgraph.Grid(2, 3))
	for step := range 5 {
		d.Multipliers[step%3] -= float64(step)
		if _, err := d.Solve(t.Context()); err != nil {
			t.Fatal(err)
		}
		d.Accumulate(1 / float64(1+step))
	}
	d.UseAverage(func(marginals [][]float64) {
		for f, mass := range marginals {
			sum := 0.0
			for _, x := range mass {
				sum += x
			}
			if math.Abs(sum-1) > 1e-12 || f == 0 && slices.Max(mass) == 1 {
				t.Errorf("factor %d has the marginals %v", f, mass)
			}
		}
	})
}
