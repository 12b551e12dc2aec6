package cycle

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/problem"
)

// Frustrated searches the dual, as in Sontag, Choe and Li (2012). By its belief, each
// edge of the k-projection graph prefers its ends to agree or to differ. A cycle on
// which an odd number prefer to differ can raise the bound by its weakest preference.
//
// It returns up to most cycles, the strongest first, with that gain as their
// Violation. belief gives a table like the problem's for each variable and pair.
func Frustrated(ctx context.Context, p *problem.Problem, belief func(f int32) []float64, most int) []Cycle {
	g, preference := prefer(p, belief)
	var order []int32
	for e, strength := range preference {
		if math.Abs(strength) > 0 {
			order = append(order, int32(e))
		}
	}
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(math.Abs(preference[b]), math.Abs(preference[a])) })

	// Edges are added from the strongest. The search takes only those, since each of
	// the others is as long as ½.
	o := odds{slices.Repeat([]float64{0.5}, len(g.nodes)), slices.Repeat([]float64{0.5}, len(preference))}
	search, joined := newSearcher(g.Graph, o), graph.NewSides(g.Vertices())
	found, searches := collection{projection: g}, 0
	for _, e := range order {
		ends, differ := g.Edges[e], int32(0)
		if preference[e] < 0 {
			differ = 1
		}
		if o.cut[e] = float64(differ); joined.Join(ends[0], ends[1], differ) {
			continue
		}
		source := slices.MinFunc(ends[:], func(a, b int32) int { return len(g.Around(a)) - len(g.Around(b)) })
		found.add(search.shortest(source, 0.25), math.Abs(preference[e]))
		if searches++; len(found.cycles) == most || searches/searchesPerCycle >= most || searches > len(g.nodes) || ctx.Err() != nil {
			break
		}
	}
	return found.cycles
}

// Searches from nearby nodes often find the same cycle.
const searchesPerCycle = 64

// prefer returns the k-projection graph of the likeliest labels and, by edge, the
// least belief with its ends on different sides, less that with them on the same.
func prefer(p *problem.Problem, belief func(f int32) []float64) (*projection, []float64) {
	var (
		nodes      []Partition
		labels     []int32
		preference []float64
		without    []float64 // by row: the least entry but for one column
	)
	for v := range p.Variables() {
		labels = likeliest(labels, belief(v)[:p.Labels[v]], +1)
		start := len(nodes)
		nodes = appendPartitions(nodes, v, labels, false)
		nodes = nodes[:min(len(nodes), start+mostNodes(p))]
	}
	g := newProjection(p, nodes, func(f int32, first, last []Partition) {
		table, rows, width := belief(f), int(p.Labels[first[0].Variable]), p.Width(last[0].Variable)
		start := len(preference)
		preference = append(preference, make([]float64, len(first)*len(last))...)
		for b := range last {
			column := int(last[b].Labels[0])
			without = without[:0]
			for row := range slices.Chunk(table, width) {
				least := math.Inf(1)
				for j, cost := range row {
					if cost < least && j != column {
						least = cost
					}
				}
				without = append(without, least)
			}
			for a := range first {
				row := int(first[a].Labels[0])
				same, different := table[row*width+column], without[row]
				for i := range rows {
					if i != row {
						same, different = min(same, without[i]), min(different, table[i*width+column])
					}
				}
				preference[start+a*len(last)+b] = different - same // NaN if both are forbidden
			}
		}
	})
	return g, preference
}
