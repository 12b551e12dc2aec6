package field

import (
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/kernel"
	"github.com/taut-mrf/taut/internal/numeric"
	"github.com/taut-mrf/taut/internal/pages"
)

// split cuts the variables into ranges, whose ends are moved on by a part of their length. Those
// with a neighbour in an earlier range are borders, and the rest of each range is a block.
func (m *Model) split(parts int, shift float64) (blocks [][]int32, borders []int32) {
	perVariable := float64(parts) / float64(max(1, m.Variables))
	part := func(v int32) int { return int(float64(v)*perVariable+shift) % parts }
	isBorder := make([]bool, m.Variables)
	for _, ends := range m.Edges {
		if part(ends[0]) != part(ends[1]) {
			isBorder[max(ends[0], ends[1])] = true
		}
	}
	blocks = make([][]int32, parts)
	for i := range blocks {
		blocks[i] = make([]int32, 0, m.Variables/parts+1)
	}
	for v := range int32(m.Variables) {
		if isBorder[v] {
			borders = append(borders, v)
		} else {
			blocks[part(v)] = append(blocks[part(v)], v)
		}
	}
	if parts > 1 && 4*len(borders) > m.Variables {
		return m.split(parts/2, shift)
	}
	return blocks, borders
}

// arrange chooses the order of a pass. It returns whether a half-edge leads to an earlier variable.
func (s *solver[T]) arrange() (leadsBack func(h graph.Half, tail, head int32) bool) {
	if p := s.plan; len(p.Edges) < p.Variables {
		if order, fromParent := graph.New(int32(p.Variables), p.Edges).Rooted(); order != nil {
			s.blocks, s.isForest = [][]int32{order}, true
			return func(h graph.Half, tail, _ int32) bool { return h.Twin() == fromParent[tail] }
		}
	}
	s.blocks, s.borders = s.plan.split(s.threads, 0)
	isBorder := make([]bool, s.plan.Variables)
	for _, v := range s.borders {
		isBorder[v] = true
	}
	return func(_ graph.Half, tail, head int32) bool {
		return isBorder[head] == isBorder[tail] && head < tail || isBorder[tail] && !isBorder[head]
	}
}

// link lays out each variable's arcs, with those to the variables that a pass takes earlier first.
func (s *solver[T]) link(price func(arc *kernel.Arc, h graph.Half)) {
	p, leadsBack := s.plan, s.arrange()
	// A variable's half-edges make a list, from the last to the first, counted from 1.
	next := make([]int32, 2*len(p.Edges))
	s.Nodes = make([]kernel.Node, p.Variables)
	for h := range next {
		last := &s.Nodes[p.Edges[h/2][h%2]].Edge
		next[h], *last = *last, int32(h+1)
	}
	var (
		arcs, later []kernel.Arc
		recent      [1 << 12]int32 // patterns, by hash
	)
	s.Patterns = []kernel.Pattern{{}}
	for v := range int32(p.Variables) {
		node, hash := &s.Nodes[v], uint64(0)
		arcs, later = arcs[:0], later[:0]
		h := graph.Half(node.Edge - 1)
		for node.Edge = max(0, h.Edge()); h >= 0; h = graph.Half(next[h] - 1) {
			u := p.Edges[h.Edge()][h&1^1]
			arc := kernel.Arc{Head: u - v, Edge: h.Edge() - node.Edge}
			if price(&arc, h); leadsBack(h, v, u) {
				arcs = append(arcs, arc)
			} else {
				later = append(later, arc)
			}
			hash = numeric.Scramble(hash + uint64(arc.Head)<<32 + uint64(arc.Edge)<<16 + uint64(arc.Slope) + uint64(len(later))<<56)
		}
		middle, slot := int32(len(arcs)), &recent[hash>>52]
		arcs = append(arcs, later...)
		if known := s.Patterns[*slot]; known.Middle-known.First != middle || !slices.Equal(s.Arcs[known.First:known.End], arcs) {
			first, parts := int32(len(s.Arcs)), max(1, middle, int32(len(later)))
			// In a forest each edge gets the whole belief, which is dynamic programming. The bound comes
			// from the way back, where a variable sends along one edge at most.
			if s.isForest {
				parts = 1
			}
			for _, arc := range arcs {
				s.Arcs = pages.Push(s.Arcs, arc)
			}
			*slot = int32(len(s.Patterns))
			s.Patterns = pages.Push(s.Patterns, kernel.Pattern{First: first, Middle: first + middle, End: int32(len(s.Arcs)), Share: kernel.ShareOf[T](parts)})
		}
		node.Pattern = *slot
	}
}

func (s *solver[T]) arcs(v int32) []kernel.Arc {
	earlier, later := s.Around(v)
	return earlier[:len(earlier)+len(later)]
}
