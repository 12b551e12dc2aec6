package matching

import (
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
)

// maxDual bounds the duals of even vertices and the time. Within it, no slack or
// time of an event overflows.
const maxDual = 1 << 59

// tree is the alternating tree of one search. As time passes, the duals of its
// even nodes rise and those of its odd nodes fall.
type tree struct {
	now  int64
	work int // vertices scanned

	// An event is a half-edge from an even vertex that loses its slack, or ^leader
	// for an odd blossom that loses its dual. It may be out of date.
	events graph.Heap[int64]
	due    []int32 // events of the present time
	// exit is the first half-edge to become tight among those to unmatched nodes.
	exit     graph.Half
	exitTime int64

	unscanned []chain // vertices that have turned even
	members   []int32 // leaders, now or earlier
	marks     int32
}

type chain struct{ first, size int32 }

// search grows a tree from an unmatched node until it can augment the matching,
// or would have to scan more vertices than allowed.
func (m *Matcher) search(root int32, allowance int) error {
	t := &m.tree
	t.now, t.work, t.exitTime = 0, 0, math.MaxInt64
	t.due, t.unscanned, t.members = t.due[:0], t.unscanned[:0], t.members[:0]
	t.events.Clear()
	m.addEven(root)
	err := m.grow(allowance)
	for _, leader := range t.members {
		m.label(leader, 0)
	}
	t.now = 0
	return err
}

func (m *Matcher) grow(allowance int) error {
	t := &m.tree
	for scanned, handled := 0, 0; ; {
		switch {
		case t.exitTime == t.now:
			m.augment(t.exit)
			return nil
		case scanned < len(t.unscanned):
			next := t.unscanned[scanned]
			if t.work+int(next.size) > allowance {
				return nil
			}
			if scanned++; !m.scan(next) {
				return ErrOverflow
			}
		case handled < len(t.due):
			m.handle(t.due[handled])
			handled++
		default:
			time, event := t.exitTime, int32(0)
			if t.events.Len() > 0 {
				time, event = t.events.Pop()
			}
			switch time = min(time, t.exitTime); {
			case time == math.MaxInt64:
				return ErrImperfect
			case time > maxDual:
				return ErrOverflow
			}
			if t.now = time; time < t.exitTime {
				m.handle(event)
			}
		}
	}
}

// label gives an outermost node another sign, and keeps its present level.
func (m *Matcher) label(leader, sign int32) {
	top := &m.vertices[leader]
	top.shift += int64(top.sign-sign) * m.tree.now
	top.sign = sign
}

func (m *Matcher) addEven(leader int32) {
	t := &m.tree
	m.label(leader, +1)
	t.members, t.unscanned = append(t.members, leader), append(t.unscanned, chain{leader, m.vertices[leader].size})
}

func (m *Matcher) addOdd(leader int32, up graph.Half) {
	m.label(leader, -1)
	top := &m.vertices[leader]
	top.up, m.tree.members = up, append(m.tree.members, leader)
	if top.size > 1 {
		m.tree.schedule(top.shift-top.born, ^leader)
	}
}

func (t *tree) schedule(time int64, event int32) {
	if time == t.now {
		t.due = append(t.due, event)
	} else if time < t.exitTime {
		t.events.Push(time, event)
	}
}

// scan schedules the edges of vertices that have turned even. It reports whether
// their duals are within bounds.
func (m *Matcher) scan(c chain) bool {
	t, vertices, weights := &m.tree, m.vertices, m.weights
	t.work += int(c.size)
	leader := vertices[c.first].leader
	for v, left := c.first, c.size; left > 0; v, left = vertices[v].next, left-1 {
		dual := vertices[v].y + vertices[leader].shift // as of time 0
		if max(dual+t.now, -dual-t.now) > maxDual {
			return false
		}
		for _, arc := range m.graph.Around(v) {
			to := &vertices[arc.Head]
			top := &vertices[to.leader]
			if to.leader == leader || top.sign < 0 {
				continue
			}
			// Between even nodes slack goes twice as fast. It is even there, since
			// tight edges join the whole tree.
			time := (2*weights[arc.Half.Edge()] - dual - to.y - top.shift) >> (top.sign & 1)
			switch {
			case time >= t.exitTime:
			case top.mate == graph.NoHalf && top.sign == 0:
				t.exit, t.exitTime = arc.Half, time
			default:
				t.schedule(time, int32(arc.Half))
			}
		}
	}
	return true
}

func (m *Matcher) handle(event int32) {
	now := m.tree.now
	if event < 0 {
		if top := &m.vertices[^event]; top.sign < 0 && top.size > 1 && top.shift-top.born == now {
			m.expand(^event)
		}
		return
	}
	h := graph.Half(event)
	from, to := &m.vertices[m.graph.Tail(h)], &m.vertices[m.graph.Head(h)]
	top := &m.vertices[to.leader]
	if from.leader == to.leader || top.sign < 0 ||
		2*m.weights[h.Edge()]-from.y-m.vertices[from.leader].shift-to.y-top.shift != now+int64(top.sign)*now {
		return
	}
	if top.sign > 0 {
		m.shrink(h)
		return
	}
	m.addOdd(to.leader, h.Twin())
	m.addEven(m.outer(top.mate))
}

// augment flips the path from the root to the unmatched node that h leads to.
func (m *Matcher) augment(h graph.Half) {
	for {
		m.vertices[m.outer(h)].mate = h.Twin()
		even := &m.vertices[m.outer(h.Twin())]
		was := even.mate
		if even.mate = h; was == graph.NoHalf {
			return
		}
		h = m.vertices[m.outer(was)].up.Twin()
	}
}

// shrink makes a blossom of the cycle that h closes between two even nodes.
func (m *Matcher) shrink(h graph.Half) {
	stem := m.commonAncestor(m.outer(h), m.outer(h.Twin()))
	connect := func(h graph.Half) {
		from := &m.nodes[m.vertices[m.outer(h.Twin())].node]
		from.sibling, from.link = m.vertices[m.outer(h)].node, h
	}
	connect(h)
	// The ring runs up from h's head to the stem, and down again to its tail.
	for turn := range graph.Half(2) {
		for even := m.outer(h ^ turn); even != stem; {
			mate := m.vertices[even].mate
			odd := m.outer(mate)
			up := m.vertices[odd].up
			connect(mate ^ turn)
			connect(up ^ turn)
			m.tree.unscanned = append(m.tree.unscanned, chain{odd, m.vertices[odd].size})
			even = m.outer(up)
		}
	}
	mate := m.vertices[stem].mate
	leader := m.join(m.vertices[stem].node)
	m.vertices[leader].mate = mate
	m.label(leader, +1)
}

// commonAncestor climbs from two even nodes by turns, until one meets the other's trail.
func (m *Matcher) commonAncestor(a, b int32) int32 {
	if m.tree.marks++; m.tree.marks == math.MaxInt32 {
		for v := range m.vertices {
			m.vertices[v].mark = 0
		}
		m.tree.marks = 1
	}
	for ; ; a, b = b, a {
		if a == none {
			continue
		}
		at := &m.vertices[a]
		if at.mark == m.tree.marks {
			return a
		}
		if at.mark, a = m.tree.marks, none; at.mate != graph.NoHalf {
			a = m.outer(m.vertices[m.outer(at.mate)].up)
		}
	}
}

// expand splits an odd blossom that has no dual left. The tree keeps the even way
// round it, from the child that it enters by to the one that it leaves by.
func (m *Matcher) expand(leader int32) {
	up := m.vertices[leader].up
	ring := m.split(leader, m.graph.Tail(m.vertices[leader].mate))
	entry := slices.Index(ring, m.vertices[m.outer(up.Twin())].node)
	step, rest := -1, ring[entry+1:]
	if entry%2 == 1 {
		step, rest = +1, ring[1:entry]
	}
	for i := entry; ; i += 2 * step {
		m.addOdd(m.nodes[ring[i%len(ring)]].leader, up)
		if i%len(ring) == 0 {
			break
		}
		even := &m.nodes[ring[i+step]]
		m.addEven(even.leader)
		if up = even.link.Twin(); step < 0 {
			up = m.nodes[ring[i-2]].link
		}
	}
	for _, c := range rest {
		m.scanLeaver(&m.nodes[c])
	}
}

// scanLeaver schedules the edges from even vertices to a node that has left the tree.
func (m *Matcher) scanLeaver(n *node) {
	m.tree.work += int(n.size)
	for v, left := n.leader, n.size; left > 0; v, left = m.vertices[v].next, left-1 {
		for _, arc := range m.graph.Around(v) {
			if m.vertices[m.vertices[arc.Head].leader].sign > 0 {
				m.tree.schedule(2*m.weights[arc.Half.Edge()]-m.dual(v)-m.dual(arc.Head), int32(arc.Half.Twin()))
			}
		}
	}
}
