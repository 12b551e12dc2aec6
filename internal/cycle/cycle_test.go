package cycle

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/problem"
	"github.com/taut-mrf/taut/internal/testgraph"
	"github.com/taut-mrf/taut/internal/testmodel"
)

// permuted returns uniform marginals for the variables, and for each pair a mixture
// of two permutations. So they agree locally, but seldom round a cycle.
func permuted(random *rand.Rand, p *problem.Problem) (marginals [][]float64) {
	labels := int(p.Labels[0])
	for f, table := range p.Tables {
		mass := make([]float64, len(table))
		marginals = append(marginals, mass)
		first := 0.6 + 0.4*random.Float64()
		for _, weight := range []float64{first, 1 - first} {
			for i, j := range random.Perm(labels) {
				if f >= int(p.Variables()) {
					j += i * p.Width(0)
				}
				mass[j] += weight / float64(labels)
			}
		}
	}
	return marginals
}

// differ sums the marginals of the labels that put two partitions on different sides.
func differ(p *problem.Problem, marginals [][]float64, a, b Partition) (sum float64) {
	f, labels := p.Pair(a.Variable, b.Variable), make([]int32, p.Variables())
	for i := range p.Labels[a.Variable] {
		for j := range p.Labels[b.Variable] {
			if labels[a.Variable], labels[b.Variable] = i, j; a.Has(i) != b.Has(j) {
				sum += marginals[f][p.Entry(f, labels)]
			}
		}
	}
	return sum
}

// worstViolation runs Floyd and Warshall's algorithm on the doubled projection graph.
func worstViolation(p *problem.Problem, marginals [][]float64, nodes []Partition) float64 {
	distance := make([][]float64, 2*len(nodes))
	for i := range distance {
		distance[i] = slices.Repeat([]float64{math.Inf(1)}, len(distance))
		for j := range distance {
			if a, b := nodes[i/2], nodes[j/2]; a.Variable != b.Variable && p.Pair(a.Variable, b.Variable) >= 0 {
				distance[i][j] = math.Abs(float64((i^j)&1) - differ(p, marginals, a, b))
			}
		}
	}
	worst := 0.0
	for k := range distance {
		for i := range distance {
			for j := range distance {
				distance[i][j] = min(distance[i][j], distance[i][k]+distance[k][j])
			}
			worst = max(worst, 1-distance[i][i^1])
		}
	}
	return worst
}

func TestSeparateFindsTheMostViolatedCycle(t *testing.T) {
	const least = 0.01
	violated := 0
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		n, labels, full := 3+random.Int32N(4), 2+random.Int32N(3), seed%2 == 0
		p := problem.New(problem.NewScale(testmodel.Zeros(n, labels, testgraph.AddRandom(random, n, testgraph.Grid(1, n), 5))))
		marginals := permuted(random, p)
		var nodes []Partition
		for v := range n {
			nodes = appendPartitions(nodes, v, likeliest(nil, marginals[v][:labels], 1), full)
		}
		cycles, want := Separate(t.Context(), p, marginals, Request{Full: full, Least: least, Threads: 2}), worstViolation(p, marginals, nodes)
		if len(cycles) == 0 {
			if want > least+1e-5 {
				t.Fatalf("seed %d: no cycle, but one is violated by %v", seed, want)
			}
			continue
		}
		if violated++; math.Abs(cycles[0].Violation-want) > 1e-5 {
			t.Fatalf("seed %d: the worst violation is %v, want %v", seed, cycles[0].Violation, want)
		}
		for i, c := range cycles {
			sum, odd, seen := 0.0, false, map[Partition]bool{}
			for j, step := range c.Steps {
				next := c.Steps[(j+1)%len(c.Steps)]
				term := differ(p, marginals, step.Partition, next.Partition)
				if step.InF {
					term, odd = 1-term, !odd
				}
				if sum += term; seen[step.Partition] || step.Factor != p.Pair(step.Variable, next.Variable) {
					t.Fatalf("seed %d: %v is no simple cycle", seed, c)
				}
				seen[step.Partition] = true
			}
			if !odd || math.Abs(1-sum-c.Violation) > 1e-9 || c.Violation < least || i > 0 && c.Violation > cycles[i-1].Violation {
				t.Fatalf("seed %d: cycle %d, %v, has the sum %v", seed, i, c, sum)
			}
		}
	}
	if violated < 100 {
		t.Errorf("only %d samples had a violated cycle", violated)
	}
}

func TestFullProjectionHasEachPartitionOnce(t *testing.T) {
	for labels := 2; labels <= maxInSets; labels++ {
		seen := map[int]bool{}
		nodes := appendPartitions(nil, 0, likeliest(nil, make([]float64, labels), 1), true)
		for _, node := range nodes {
			set := 0
			for _, label := range node.Side() {
				set |= 1 << label
			}
			seen[min(set, 1<<labels-1-set)] = true
		}
		if want := 1<<(labels-1) - 1; len(nodes) != want || len(seen) != want {
			t.Errorf("%d labels: %d nodes, %d distinct, want %d", labels, len(nodes), len(seen), want)
		}
	}
	if nodes := appendPartitions(nil, 0, likeliest(nil, make([]float64, 500), 1), true); len(nodes) != 51 {
		t.Errorf("500 labels give %d nodes", len(nodes))
	}
}

func TestFrustratedRanksCyclesByTheirWeakestEdge(t *testing.T) {
	// A triangle and a pentagon, in each of which every pair would rather differ.
	p := problem.New(problem.NewScale(testmodel.Zeros(8, 2, []graph.Edge{{0, 1}, {1, 2}, {0, 2}, {3, 4}, {4, 5}, {5, 6}, {6, 7}, {3, 7}})))
	cycles := Frustrated(t.Context(), p, func(f int32) []float64 {
		belief := slices.Clone(p.Tables[f])
		if scope := p.Scope(f); len(scope) == 2 {
			belief[0] = float64(1 + scope[0])
			belief[p.Width(0)+1] = belief[0]
		}
		return belief
	}, 5)
	if len(cycles) != 2 || len(cycles[0].Steps) != 5 || cycles[0].Violation != 4 || len(cycles[1].Steps) != 3 || cycles[1].Violation != 1 {
		t.Errorf("got %v", cycles)
	}
}
