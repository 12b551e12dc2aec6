package cuts

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/taut-mrf/taut/internal/cycle"
	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/problem"
	"github.com/taut-mrf/taut/internal/proximal"
)

// The typical coupling is the lower tercile of the vertices' strongest. The temperature is in those.
const spinTemperature = 0.12

// spins is the form of an Ising model. Each field is an edge to one more vertex, the
// apex, and each edge has a column: whether it is cut. The cycles through the apex then
// imply the local relaxation, so cycles are the only rows.
type spins struct {
	*Relaxation
	graph     *graph.Graph
	apex      int32
	variables []int32 // by vertex
	search    *cycle.Nearby

	cut     []float32
	sources []int32
	row     []proximal.Literal
	local   []int32 // for contract; all 0 between calls
}

// SpinBytes estimates the memory that [OfSpins] needs for a start.
func SpinBytes(p *problem.Problem, threads int) int64 {
	return 400*int64(p.Factors()) + 30*int64(threads)*int64(p.Variables())
}

// OfSpins returns the relaxation of an Ising model, with no rows yet. The ceiling is the
// excess of a good labelling.
func OfSpins(model *problem.Spins, ceiling float64, threads int, random *rand.Rand) *Relaxation {
	s := &spins{Relaxation: &Relaxation{constant: model.Constant.Lower(), typical: 1, threads: threads, random: random}, apex: int32(len(model.Fields))}
	// Numbering breadth first keeps what is near in the graph near in memory.
	original, vertex := graph.New(s.apex, model.Edges), make([]int32, s.apex)
	s.variables, _ = original.BreadthFirst()
	for at, v := range s.variables {
		vertex[v] = int32(at)
	}
	most := len(model.Edges) + len(model.Fields)
	edges, costs := make([]graph.Edge, 0, most), make([]float64, 0, 2*most)
	add := func(u, v int32, coupling float64) {
		edges, costs = append(edges, graph.Edge{u, v}), append(costs, max(0, coupling), max(0, -coupling))
	}
	var strongest []float64
	for at, v := range s.variables {
		if model.HasField(v, problem.RoundedField) {
			add(int32(at), s.apex, model.Fields[v])
		}
		strength := 0.0
		for _, arc := range original.Around(v) {
			coupling := model.Couplings[arc.Half.Edge()]
			if strength = max(strength, math.Abs(coupling)); coupling != 0 && vertex[arc.Head] > int32(at) {
				add(int32(at), vertex[arc.Head], coupling)
			}
		}
		if strength > 0 {
			strongest = append(strongest, strength)
		}
	}
	if slices.Sort(strongest); len(strongest) > 0 {
		s.typical = strongest[len(strongest)/3]
	}
	// Couplings far above what a variable pays only tie variables together.
	if paid := 30 * (ceiling - s.constant) / float64(s.apex); paid > 0 {
		s.typical = min(s.typical, paid)
	}
	s.graph, s.cut, s.local = graph.New(s.apex+1, edges), make([]float32, len(edges)), make([]int32, s.apex+1)
	s.search = cycle.NewNearby(s.graph, s.apex, threads)
	s.begin(s, costs, spinTemperature)
	for e := range edges {
		if costs[2*e+1] > 0 {
			s.program.Centre(proximal.Literal(2 * e))
		}
	}
	return s.Relaxation
}

func (s *spins) firstPace() int  { return 1 }
func (s *spins) vertices() int32 { return s.apex }

func (s *spins) scope(e int32) []int32 {
	if s.graph.Edges[e][1] == s.apex {
		return s.graph.Edges[e][:1]
	}
	return s.graph.Edges[e][:]
}

func (s *spins) neighbours(v int32, visit func(int32)) {
	for _, arc := range s.graph.Around(v) {
		if arc.Head != s.apex {
			visit(arc.Head)
		}
	}
}

func (s *spins) chosen(labels []int32) []proximal.Literal {
	chosen := make([]proximal.Literal, len(s.graph.Edges))
	for e := range chosen {
		chosen[e] = proximal.Literal(2*e + 1)
		for _, v := range s.scope(int32(e)) {
			chosen[e] ^= proximal.Literal(labels[s.variables[v]])
		}
	}
	return chosen
}

func (s *spins) separate(ctx context.Context) float64 {
	fractional, added := s.findSources(), 0
	query := cycle.Query{Cut: s.cut, Sources: s.sources, Least: float32(s.least), Effort: s.effort, Seed: s.random.Uint64()}
	s.work += s.search.Find(ctx, query, func(hops []cycle.Hop) {
		s.row = s.row[:0]
		for _, h := range hops {
			s.row = append(s.row, proximal.Literal(h.Term()))
		}
		if s.program.Add(s.row) {
			added++
		}
	})
	return float64(added) / float64(min(fractional, 4*len(s.sources))+10)
}

// findSources lists enough vertices for each violated cycle to hold one: an end of each
// fractional edge, and of each other one that contradicts those before it. It returns
// the number of such edges.
func (s *spins) findSources() (fractional int) {
	sides, whole := graph.NewSides(s.apex), float32(s.least/4)
	s.sources = s.sources[:0]
	for e, ends := range s.graph.Edges {
		cut := s.mass(int32(e))
		if s.cut[e] = cut; ends[1] == s.apex || (cut <= whole || 1-cut <= whole) && sides.Join(ends[0], ends[1], int32(cut+0.5)) {
			continue
		}
		if fractional++; len(s.sources) == 0 || s.sources[len(s.sources)-1] != ends[0] {
			s.sources = append(s.sources, ends[0])
		}
	}
	s.work += 40 * int64(len(s.cut))
	return fractional
}

// Round follows the firmest edges that make a forest. A part that no field anchors
// changes the fewest labels.
func (s *spins) Round(labels []int32) {
	// Firmness is sorted by the high bits of its float32.
	const shift, lowest, buckets = 18, 0x3c000000, 512
	bucket := func(e int) uint32 {
		firmness := math.Float32bits(s.program.Value(proximal.Literal(2*e))-0.5) &^ (1 << 31)
		return buckets - 1 - min(buckets-1, (max(firmness, lowest)-lowest)>>shift)
	}
	var starts [buckets + 1]int32
	for e := range s.cut {
		starts[bucket(e)+1]++
	}
	for b := range buckets {
		starts[b+1] += starts[b]
	}
	order := make([]int32, len(s.cut))
	for e := range order {
		b := bucket(e)
		order[starts[b]] = int32(e)
		starts[b]++
	}
	sides := graph.NewSides(s.apex + 1)
	for _, e := range order {
		sides.Join(s.graph.Edges[e][0], s.graph.Edges[e][1], int32(s.mass(e)+0.5))
	}
	changes := make([]int32, s.apex+1) // by root: how many more change than stay
	for at, v := range s.variables {
		root, side := sides.Root(int32(at))
		changes[root] += 2*(side^labels[v]) - 1
	}
	anchor, turned := sides.Root(s.apex)
	changes[anchor] = turned
	for at, v := range s.variables {
		root, side := sides.Root(int32(at))
		labels[v] = side ^ max(0, min(1, changes[root]))
	}
	s.work += 100 * int64(len(order))
}

// Branch takes a doubtful edge between two groups of joined vertices that have much
// doubt on their strong edges.
func (s *spins) Branch() (best Decision, found bool) {
	sides := graph.NewSides(s.apex + 1)
	for _, c := range s.charges {
		sides.Join(s.graph.Edges[c.literal>>1][0], s.graph.Edges[c.literal>>1][1], 0)
	}
	weights := make([]float64, s.apex+1)
	for e, ends := range s.graph.Edges {
		strength := s.program.Cost(proximal.Literal(2*e)) + s.program.Cost(proximal.Literal(2*e+1))
		for _, v := range ends {
			root, _ := sides.Root(v)
			weights[root] += s.doubt(int32(e)) * min(4, strength/s.typical)
		}
	}
	most := -1.0
	for e, ends := range s.graph.Edges {
		u, _ := sides.Root(ends[0])
		v, _ := sides.Root(ends[1])
		if score := s.doubt(int32(e)) * math.Sqrt(weights[u]*weights[v]); u != v && score > most {
			best, most = s.leaning(int32(e)), score
		}
	}
	s.work += 100 * int64(len(s.cut))
	return best, most >= 0
}
