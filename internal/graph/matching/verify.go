package matching

import (
	"errors"
	"fmt"

	"github.com/taut-mrf/taut/internal/graph"
)

// Duals is twice a solution of the dual of Edmonds' linear program:
//
//	maximise   Σ y(v) − Σ (|B|−1)·z(B)  over vertices v and odd sets B, with z ≥ 0,
//	such that  y(u) + y(v) − 2·Σ z(B) ≤ weight(u,v),  over the B that hold u and v.
//
// The sets are nested. Both slices list the vertices, and then each set after the
// smallest one that holds it, which is its parent. −1 is no parent.
type Duals struct {
	Values  []int64
	Parents []int32
}

// maxValue keeps the sums in Verify from overflowing.
const maxValue = 1 << 61

// Verify returns nil only if matched, which gives the half-edge that leaves each
// vertex, is a perfect matching that the duals prove to be of least weight.
func Verify(g *graph.Graph, weights []int64, matched []graph.Half, d Duals) error {
	n := g.Vertices()
	if len(matched) != int(n) || len(d.Values) < int(n) || len(d.Parents) != len(d.Values) {
		return errors.New("the matching or its duals have the wrong length")
	}
	for v, h := range matched {
		if h < 0 || int(h.Edge()) >= len(g.Edges) || g.Tail(h) != int32(v) || matched[g.Head(h)] != h.Twin() {
			return fmt.Errorf("vertex %d is not matched", v)
		}
	}
	sets, err := nest(n, d)
	if err != nil {
		return err
	}
	home := func(v int32) int32 { return max(0, d.Parents[v]-n+1) }
	for e, ends := range g.Edges {
		common := sets.common(home(ends[0]), home(ends[1]))
		// Halves of the slack, which cannot overflow.
		left, right := weights[e]+sets[common].total-d.Values[ends[0]], d.Values[ends[1]]-sets[common].total-weights[e]
		isMatched := matched[ends[0]].Edge() == int32(e)
		if left < right || isMatched && left != right {
			return fmt.Errorf("edge %d (matched: %t) has slack %d", e, isMatched, left-right)
		}
		if isMatched {
			sets[common].leaving -= 2
		}
	}
	for v := range n {
		sets[home(v)].leaving++
	}
	for s := len(sets) - 1; s > 0; s-- {
		if sets[s].leaving != 1 && d.Values[int(n)+s-1] > 0 {
			return fmt.Errorf("%d matched edges leave set %d, which has a dual", sets[s].leaving, s-1)
		}
		sets[sets[s].parent].leaving += sets[s].leaving
	}
	return nil
}

// nesting is the tree of the sets, with the whole graph as number 0.
type nesting []set

type set struct {
	total         int64 // of its dual and its ancestors'
	parent, depth int32
	jump          int32 // an ancestor, so placed that any other is O(log depth) steps away
	leaving       int32 // matched edges
}

func nest(n int32, d Duals) (nesting, error) {
	sets := make(nesting, 1, len(d.Values)-int(n)+1)
	for i, value := range d.Values {
		parent, isSet := d.Parents[i], i >= int(n)
		if parent != none && (parent < n || int(parent) >= len(d.Values) || isSet && int(parent) >= i) {
			return nil, fmt.Errorf("node %d cannot have the parent %d", i, parent)
		}
		if value > maxValue || value < -maxValue || isSet && value < 0 {
			return nil, fmt.Errorf("node %d has the dual %d", i, value)
		}
		if !isSet {
			continue
		}
		parent = max(0, parent-n+1)
		above := sets[parent]
		next := set{total: above.total + value, parent: parent, depth: above.depth + 1, jump: parent}
		if far := sets[above.jump]; above.depth-far.depth == far.depth-sets[far.jump].depth {
			next.jump = far.jump
		}
		if sets = append(sets, next); next.total > 2*maxValue {
			return nil, fmt.Errorf("the duals of the sets around node %d are too large", i)
		}
	}
	return sets, nil
}

// common returns the smallest set that holds both.
func (sets nesting) common(a, b int32) int32 {
	for a != b {
		if sets[a].depth < sets[b].depth {
			a, b = b, a
		}
		switch x, y := &sets[a], &sets[b]; {
		case x.depth == y.depth && x.jump != y.jump:
			a, b = x.jump, y.jump
		case x.depth > y.depth && sets[x.jump].depth >= y.depth:
			a = x.jump
		case x.depth == y.depth:
			a, b = x.parent, y.parent
		default:
			a = x.parent
		}
	}
	return a
}
