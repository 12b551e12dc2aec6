// Package matching finds minimum-weight perfect matchings in general graphs.
//
// Weights are integers, so the answer is exact. [Matcher.Duals] are evidence from
// which [Verify] confirms it without trusting the search. Memory is linear in the
// edges.
//
// The method is Edmonds' (1965). As in Blossom V (Kolmogorov 2009), duals change
// lazily, a priority queue holds the next events, and each tree moves by an amount
// of its own. Here the trees take turns, and one that outgrows the turn's allowance
// waits for a larger one. So they stay of like size, as if they grew at once, but
// each works within the cache.
package matching

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
)

// MaxWeight is the largest magnitude of a weight.
const MaxWeight = 1 << 56

// The ways in which [Matcher.Solve] fails, besides its context's.
var (
	ErrImperfect = errors.New("the graph has no perfect matching")
	ErrOverflow  = errors.New("the weights are too large for the duals to fit in 64 bits")
)

// Matcher holds a matching and feasible duals. Between searches (see check):
//   - no edge has negative slack, and no blossom a negative dual;
//   - matched edges, and those that join the children of a blossom, have no slack;
//   - only outermost nodes are matched: inside a blossom, the rest follows.
//
// Duals are stored doubled, which keeps them whole.
type Matcher struct {
	graph    *graph.Graph
	weights  []int64
	vertices []vertex
	nodes    []node  // the vertices, then the blossoms
	unused   []int32 // blossoms
	warm     bool    // vertices and nodes hold the state for weights

	exposed []int32 // every unmatched outermost node is led by one of these
	tree    tree
	ring    []int32
	matched []graph.Half
}

// vertex also stands for the outermost node that holds it, if it is its leader.
// Its dual is y plus the leader's level.
type vertex struct {
	y      int64
	leader int32
	next   int32 // a node's vertices follow its leader in one chain

	// The level is shift + sign·tree.now, and exceeds born by the node's dual.
	shift, born int64
	sign        int32      // +1 at an even depth of the tree, −1 at an odd one, or 0
	node, size  int32      // size counts vertices
	mate, up    graph.Half // both leave the node; up leads from an odd one to its parent
	mark        int32
}

const none = -1

// New returns a matcher for the graph, which may have parallel edges. It keeps
// the weights, which only [Matcher.SetWeight] may change, unless after a reset.
func New(g *graph.Graph, weights []int64) *Matcher {
	n := g.Vertices()
	return &Matcher{
		graph: g, weights: weights, vertices: make([]vertex, n), nodes: make([]node, n, n+n/2),
		matched: make([]graph.Half, n),
	}
}

// Reset makes the next solve start afresh, which is faster if most weights change.
func (m *Matcher) Reset() { m.warm = false }

// The first turn of a tree may scan firstAllowance vertices, and each later one
// allowanceGrowth times as many.
const firstAllowance, allowanceGrowth = 16, 4

// pollWork is the number of vertices scanned between two looks at the context.
const pollWork = 1 << 14

// Solve returns, by vertex, the matched half-edge that leaves it. The slice is
// valid until the next call, which starts from what is left of this solution.
func (m *Matcher) Solve(ctx context.Context) ([]graph.Half, error) {
	if !m.warm {
		m.start()
	}
	// Opening a deep blossom lists its vertex many times over.
	slices.Sort(m.exposed)
	m.exposed = slices.Compact(m.exposed)
	untilPoll := 0
	for allowance := firstAllowance; len(m.exposed) > 0; allowance *= allowanceGrowth {
		waiting := m.exposed[:0]
		for _, v := range m.exposed {
			root := m.vertices[v].leader
			if m.vertices[root].mate != graph.NoHalf {
				continue
			}
			err := m.search(root, allowance)
			if untilPoll -= m.tree.work; untilPoll < 0 && err == nil {
				err, untilPoll = ctx.Err(), pollWork
			}
			if err != nil {
				m.Reset()
				return nil, err
			}
			if m.vertices[m.vertices[root].leader].mate == graph.NoHalf {
				waiting = append(waiting, v)
			}
		}
		m.exposed = waiting
	}
	m.matchInside()
	return m.matched, nil
}

// start sets feasible duals, and matches greedily.
func (m *Matcher) start() {
	m.nodes, m.unused, m.exposed, m.warm = m.nodes[:len(m.vertices)], m.unused[:0], m.exposed[:0], true
	m.tree.marks = 0
	for v := range m.graph.Vertices() {
		least := int64(MaxWeight)
		for _, arc := range m.graph.Around(v) {
			least = min(least, m.weights[arc.Half.Edge()])
		}
		m.vertices[v] = vertex{y: least, leader: v, node: v, size: 1, mate: graph.NoHalf}
		m.nodes[v] = node{parent: none, leader: v, last: v, size: 1}
	}
	for v := range m.graph.Vertices() {
		from, around := &m.vertices[v], m.graph.Around(v)
		if from.mate != graph.NoHalf {
			continue
		}
		// Twice the slack, and one more if the other end is taken.
		least, best := int64(math.MaxInt64), graph.Arc{}
		for _, arc := range around {
			to := &m.vertices[arc.Head]
			if rank := 2*(2*m.weights[arc.Half.Edge()]-from.y-to.y) + int64(1+to.mate>>31); rank < least {
				least, best = rank, arc
			}
		}
		if len(around) > 0 {
			from.y += least / 2
		}
		if least%2 == 0 {
			from.mate, m.vertices[best.Head].mate = best.Half, best.Half.Twin()
		} else {
			m.exposed = append(m.exposed, v)
		}
	}
}

// outer returns the leader of the outermost node that h leads to.
func (m *Matcher) outer(h graph.Half) int32 { return m.vertices[m.graph.Head(h)].leader }

// dual returns that of a vertex, between searches.
func (m *Matcher) dual(v int32) int64 {
	return m.vertices[v].y + m.vertices[m.vertices[v].leader].shift
}

// entry is a node, and the matched half-edge that leaves it.
type entry struct {
	node int32
	mate graph.Half
}

// matchInside fills in matched. A vertex that is matched outwards is the base of
// each blossom that the edge leaves, and the other children pair off from there.
func (m *Matcher) matchInside() {
	var pending []entry
	for v := range m.graph.Vertices() {
		if top := &m.vertices[v]; top.leader == v {
			pending = append(pending, entry{top.node, top.mate})
		}
		for len(pending) > 0 {
			next := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			base := m.graph.Tail(next.mate)
			for m.matched[base] = next.mate; base != next.node; base = m.nodes[base].parent {
				for c := m.nodes[base].sibling; c != base; c = m.nodes[m.nodes[c].sibling].sibling {
					pending = append(pending, entry{c, m.nodes[c].link}, entry{m.nodes[c].sibling, m.nodes[c].link.Twin()})
				}
			}
		}
	}
}

// Duals returns the evidence for the last solution.
func (m *Matcher) Duals() Duals {
	n := m.graph.Vertices()
	d := Duals{Values: make([]int64, n, len(m.nodes)), Parents: slices.Repeat([]int32{none}, len(m.nodes))}
	var blossoms []int32 // each after its parent
	for v := range n {
		d.Values[v] = m.dual(v)
		if top := &m.vertices[v]; top.leader == v && top.size > 1 {
			blossoms, d.Values = append(blossoms, top.node), append(d.Values, top.shift-top.born)
		}
	}
	for i := 0; i < len(blossoms); i++ {
		for _, c := range m.children(m.nodes[blossoms[i]].heavy) {
			index := c
			if c >= n {
				index = int32(len(d.Values))
				blossoms, d.Values = append(blossoms, c), append(d.Values, m.nodes[c].dual)
			}
			d.Parents[index] = n + int32(i)
		}
	}
	d.Parents = d.Parents[:len(d.Values)]
	return d
}
