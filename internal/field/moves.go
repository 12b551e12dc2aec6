package field

import (
	"context"
	"math"
	"math/bits"

	"github.com/taut-mrf/taut/internal/graph/flow"
	"github.com/taut-mrf/taut/internal/kernel"
	"github.com/taut-mrf/taut/internal/parallel"
)

// choice offers a variable two labels, one of which it has. The first wins only if it must.
type choice struct {
	variable int32
	labels   [2]int32
}

// mover is one thread's working space.
type mover[T kernel.Whole] struct {
	*solver[T]
	network flow.Network[int32]
	choices []choice
}

// inBlocks gives each thread variables that it may change. Their borders move from call to call.
func (s *solver[T]) inBlocks(change func(m *mover[T], block []int32)) {
	s.moves++
	blocks, _ := s.plan.split(s.threads, math.Mod(float64(s.moves)*math.Phi, 1))
	s.mover(len(blocks) - 1)
	parallel.For(len(blocks), len(blocks), func(_, i int) { change(s.movers[i], blocks[i]) })
}

func (s *solver[T]) mover(thread int) *mover[T] {
	if s.place == nil {
		s.place = make([]int32, s.plan.Variables)
	}
	for len(s.movers) <= thread {
		s.movers = append(s.movers, &mover[T]{solver: s})
	}
	return s.movers[thread]
}

// move offers each of some variables another label, unless that is forbidden. In an expansion that
// label is always first, and otherwise the lower is.
func (m *mover[T]) move(ctx context.Context, labels, variables []int32, ordered bool, offered func(v int32) int32) {
	if ctx.Err() != nil {
		return
	}
	limit, _ := kernel.Limits[T]()
	n := &m.network
	n.Reset(0)
	m.choices = m.choices[:0]
	for _, v := range variables {
		own, other, row := labels[v], offered(v), m.Row(v)
		if own == other || uint(other) >= uint(len(row)) || int32(row[other]) == limit {
			continue
		}
		c := choice{v, [2]int32{other, own}}
		if ordered && own < other {
			c.labels = [2]int32{own, other}
		}
		m.choices, n.Supply = append(m.choices, c), append(n.Supply, int32(row[c.labels[1]])-int32(row[c.labels[0]]))
		m.place[v] = int32(len(m.choices))
	}
	m.decide(ctx, labels)
}

// decide makes the choices by a minimum cut (Boykov, Veksler and Zabih 2001). Where
// an edge is not submodular, an entry that the labelling does not select is raised. So it never gets worse.
func (m *mover[T]) decide(ctx context.Context, labels []int32) {
	n, place := &m.network, m.place
	for i, c := range m.choices {
		v, first, supply := c.variable, c.labels[0], int32(0)
		arcs := m.arcs(v)
		for k := range arcs {
			arc := &arcs[k]
			j := place[v+arc.Head] - 1
			if j >= 0 && j < int32(i) {
				continue
			}
			theirs := [2]int32{labels[v+arc.Head], labels[v+arc.Head]}
			if j >= 0 {
				theirs = m.choices[j].labels
			}
			low, forward, back, high := m.Corners(arc, c.labels, theirs)
			if forward, back = forward-low, back-high; j < 0 {
				supply += high - low
				continue
			}
			if lacking := -forward - back; lacking > 0 {
				switch isFirst := labels[v] == first; {
				case isFirst == (labels[v+arc.Head] == theirs[0]):
					forward, back = forward+lacking/2, back+lacking-lacking/2
				case isFirst:
					back += lacking
				default:
					forward += lacking
				}
			}
			moved := min(0, forward) - min(0, back)
			supply, n.Supply[j] = supply+high-low-moved, n.Supply[j]+moved
			if forward+back > 0 {
				n.Join(int32(i), j, forward-moved, back+moved)
			}
		}
		n.Supply[i] += supply
	}
	isCut := n.Maximise(ctx)
	for i, c := range m.choices {
		if place[c.variable] = 0; isCut && n.FromSource(int32(i)) {
			labels[c.variable] = c.labels[0]
		} else if isCut {
			labels[c.variable] = c.labels[1]
		}
	}
}

func (s *solver[T]) IsMetric() bool { return s.Tables == nil && (s.Power == 1 || s.Reach == 0) }

func (s *solver[T]) Expand(ctx context.Context, labels []int32) {
	// Each label comes far from those just before it, so the picture goes from coarse to fine.
	var order []int32
	for i := range 1 << bits.Len(uint(s.Labels-1)) {
		if label := bits.Reverse32(uint32(i)) >> (32 - bits.Len(uint(s.Labels-1))); int(label) < s.Labels {
			order = append(order, int32(label))
		}
	}
	s.inBlocks(func(m *mover[T], block []int32) {
		for _, label := range order {
			m.move(ctx, labels, block, false, func(int32) int32 { return label })
		}
	})
}

// Fuse leaves out labellings that differ widely. Their next roundings are far better than both.
func (s *solver[T]) Fuse(ctx context.Context, labels, other []int32) {
	var differing []int32
	for v, label := range labels {
		if label != other[v] {
			if differing = append(differing, int32(v)); len(differing) > 1000+len(labels)/8 {
				return
			}
		}
	}
	s.mover(0).move(ctx, labels, differing, true, func(v int32) int32 { return other[v] })
}

// Swap takes the pairs at one distance together, in two rounds of pairs that share no label. Under
// a quadratic only adjacent labels gain by it, and whole slopes may also step up or down.
func (s *solver[T]) Swap(ctx context.Context, labels []int32) {
	meet := make([]bool, s.Labels+1)
	meet[1] = true
	for _, ends := range s.plan.Edges {
		if s.Tables != nil {
			meet[max(labels[ends[0]]-labels[ends[1]], labels[ends[1]]-labels[ends[0]])] = true
		}
	}
	s.inBlocks(func(m *mover[T], block []int32) {
		for distance := int32(1); distance < int32(s.Labels); distance++ {
			for round := int32(0); round < 2 && meet[distance]; round++ {
				m.move(ctx, labels, block, true, func(v int32) int32 { return labels[v] + distance*(1-2*((labels[v]/distance+round)%2)) })
			}
		}
		for step := int32(max(1, s.Reach/4)); step > 0 && s.Tables == nil; step /= 2 {
			m.move(ctx, labels, block, true, func(v int32) int32 { return labels[v] + step })
			m.move(ctx, labels, block, true, func(v int32) int32 { return labels[v] - step })
		}
	})
}
