package planarity

import "slices"

// sides works out which back edges must lie on the same side, and which on
// opposite sides.
type sides struct {
	orientation
	conflicts []conflict // of the back edges that return below the walk, the highest last
}

// interval lists back edges of one side from high to low, through their refs.
type interval struct{ low, high int32 }

var empty = interval{none, none}

// conflict is two intervals that must lie on opposite sides.
type conflict struct{ left, right interval }

func (c conflict) flipped() conflict { return conflict{c.right, c.left} }

// constrain reports whether the constraints can all be met.
func (s *sides) constrain() bool {
	return s.walk(func(_, e int32, isTree bool) bool {
		if s.edges[e].bottom = int32(len(s.conflicts)); !isTree {
			s.edges[e].lowest = e
			s.conflicts = append(s.conflicts, conflict{empty, interval{e, e}})
		}
		return true
	}, func(v, e int32) bool {
		if s.parent[s.graph.Head(s.edges[e].half)] == e {
			s.dropReturnsTo(v, e)
		}
		switch {
		case s.edges[e].low == s.height[v]:
		case e == s.out[s.start[v]]:
			s.edges[s.parent[v]].lowest = s.edges[e].lowest
		default:
			return s.merge(e, s.parent[v])
		}
		return true
	})
}

func (s *sides) pop() conflict {
	top := s.conflicts[len(s.conflicts)-1]
	s.conflicts = s.conflicts[:len(s.conflicts)-1]
	return top
}

// extend continues the interval i with one that returns lower.
func (s *sides) extend(i *interval, lower interval) {
	switch {
	case lower == empty:
	case *i == empty:
		*i = lower
	default:
		s.edges[i.low].ref, i.low = lower.high, lower.low
	}
}

// merge puts the back edges from e on one side, and those from its earlier
// siblings that they interlace with on the other. above leads to their tail.
func (s *sides) merge(e, above int32) bool {
	merged := conflict{empty, empty}
	for len(s.conflicts) > int(s.edges[e].bottom) {
		c := s.pop()
		if c.left != empty {
			c = c.flipped()
		}
		switch {
		case c.left != empty:
			return false
		case s.edges[c.right.low].low > s.edges[above].low:
			s.extend(&merged.right, c.right)
		default:
			s.edges[c.right.low].ref = s.edges[above].lowest
		}
	}
	interlaces := func(i interval) bool { return i != empty && s.edges[i.high].low > s.edges[e].low }
	for len(s.conflicts) > 0 {
		c := s.conflicts[len(s.conflicts)-1]
		if interlaces(c.right) {
			c = c.flipped()
		}
		if interlaces(c.right) {
			return false
		}
		if !interlaces(c.left) {
			break
		}
		s.pop()
		s.extend(&merged.right, c.right)
		s.extend(&merged.left, c.left)
	}
	if merged != (conflict{empty, empty}) {
		s.conflicts = append(s.conflicts, merged)
	}
	return true
}

// dropReturnsTo takes the back edges that end at v out of the conflicts, once the
// walk is back from the tree edge e. That edge takes the side of its highest return.
func (s *sides) dropReturnsTo(v, e int32) {
	returnsHere := func(back int32) bool { return back != none && s.edges[back].low == s.height[v] }
	spent := func(i interval) bool { return i == empty || returnsHere(i.low) }
	for len(s.conflicts) > 0 && spent(s.conflicts[len(s.conflicts)-1].left) && spent(s.conflicts[len(s.conflicts)-1].right) {
		if c := s.pop(); c.left != empty {
			s.edges[c.left.low].left = true
		}
	}
	if len(s.conflicts) == 0 {
		return
	}
	trim := func(i *interval, opposite interval) {
		for returnsHere(i.high) {
			i.high = s.edges[i.high].ref
		}
		if i.high == none && i.low != none {
			s.edges[i.low].ref, s.edges[i.low].left, i.low = opposite.low, true, none
		}
	}
	c := &s.conflicts[len(s.conflicts)-1]
	trim(&c.left, c.right)
	trim(&c.right, c.left)
	if s.edges[e].low < s.height[v] {
		s.edges[e].ref = c.right.high
		if c.left != empty && (c.right == empty || s.edges[c.left.high].low > s.edges[c.right.high].low) {
			s.edges[e].ref = c.left.high
		}
	}
}

// resolve makes each side absolute, and gives left edges a negative nesting.
func (s *sides) resolve() {
	var path []int32
	for e := range int32(len(s.edges)) {
		path = path[:0]
		for at := e; s.edges[at].ref != none; at = s.edges[at].ref {
			path = append(path, at)
		}
		for _, at := range slices.Backward(path) {
			this := &s.edges[at]
			this.left, this.ref = this.left != s.edges[this.ref].left, none
		}
		if s.edges[e].left {
			s.edges[e].nesting *= -1
		}
	}
}
