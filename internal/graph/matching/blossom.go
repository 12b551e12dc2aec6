package matching

import "github.com/taut-mrf/taut/internal/graph"

// node is a vertex, or a blossom: an odd ring of nodes. A blossom takes over the
// leader of its largest child, so that making or splitting it costs only as much
// as the others are large.
type node struct {
	dual            int64 // of a blossom that has a parent
	parent, sibling int32
	link            graph.Half // to the sibling
	heavy           int32      // the largest child
	leader, last    int32      // the ends of its chain of vertices
	size            int32
}

// children returns the ring that starts at the given node, in m.ring.
func (m *Matcher) children(first int32) []int32 {
	m.ring = append(m.ring[:0], first)
	for c := m.nodes[first].sibling; c != first; c = m.nodes[c].sibling {
		m.ring = append(m.ring, c)
	}
	return m.ring
}

// join makes a blossom of the outermost nodes in the ring through first, and
// returns its leader, which is left unmatched and outside the tree.
func (m *Matcher) join(first int32) int32 {
	id := int32(len(m.nodes))
	if last := len(m.unused) - 1; last >= 0 {
		id, m.unused = m.unused[last], m.unused[:last]
	} else {
		m.nodes = append(m.nodes, node{})
	}
	ring, heavy := m.children(first), first
	for _, c := range ring {
		child := &m.nodes[c]
		m.label(child.leader, 0)
		top := &m.vertices[child.leader]
		child.parent, child.dual = id, top.shift-top.born
		if child.size > m.nodes[heavy].size {
			heavy = c
		}
	}
	blossom := &m.nodes[id]
	*blossom = node{parent: none, heavy: heavy, leader: m.nodes[heavy].leader, last: m.nodes[heavy].last, size: m.nodes[heavy].size}
	top := &m.vertices[blossom.leader]
	for _, c := range ring {
		if child := &m.nodes[c]; c != heavy {
			m.lead(child, blossom.leader, m.vertices[child.leader].shift-top.shift)
			m.vertices[blossom.last].next, blossom.last = child.leader, child.last
			blossom.size += child.size
		}
	}
	top.node, top.size, top.born, top.mate = id, blossom.size, top.shift, graph.NoHalf
	return blossom.leader
}

// lead gives the vertices of a node another leader, and raises their y.
func (m *Matcher) lead(n *node, leader int32, raise int64) {
	v := n.leader
	for range n.size {
		at := &m.vertices[v]
		at.leader, at.y, v = leader, at.y+raise, at.next
	}
}

// split undoes an outermost blossom, whose dual is lost, and returns its children
// from the one that holds base. That one takes over the blossom's mate, and the
// others pair off. None is in the tree.
func (m *Matcher) split(leader, base int32) []int32 {
	was := m.vertices[leader]
	for _, c := range m.children(m.nodes[was.node].heavy) {
		child := &m.nodes[c]
		if child.parent = none; child.leader != leader {
			m.lead(child, child.leader, 0)
		}
		top := &m.vertices[child.leader]
		top.node, top.size, top.sign, top.shift, top.born = c, child.size, 0, was.born, was.born-child.dual
	}
	m.unused = append(m.unused, was.node)

	top := &m.vertices[m.vertices[base].leader]
	top.mate = was.mate
	ring := m.children(top.node)
	for i := 1; i < len(ring); i += 2 {
		first, second := &m.nodes[ring[i]], &m.nodes[ring[i+1]]
		m.vertices[first.leader].mate, m.vertices[second.leader].mate = first.link, first.link.Twin()
	}
	return ring
}
