package matching

import "github.com/taut-mrf/taut/internal/graph"

// SetWeight changes the weight of an edge. It gives up only as much of the last
// solution as no longer holds.
func (m *Matcher) SetWeight(edge int32, weight int64) {
	was := m.weights[edge]
	if m.weights[edge] = weight; weight == was || !m.warm {
		return
	}
	h, u, v := graph.Half(2*edge), m.graph.Edges[edge][0], m.graph.Edges[edge][1]
	if m.vertices[u].leader == m.vertices[v].leader {
		if slack, inRing := m.slackInside(h); slack >= 0 && !inRing {
			return
		}
		for m.vertices[u].leader == m.vertices[v].leader {
			m.open(u)
		}
	}
	slack := func() int64 { return 2*weight - m.dual(u) - m.dual(v) }
	if m.vertices[m.vertices[u].leader].mate == h && slack() != 0 {
		m.unmatch(u)
	}
	for slack() < 0 {
		// The smaller end gives way, since less is lost if it has to be opened.
		if m.vertices[m.vertices[u].leader].size > m.vertices[m.vertices[v].leader].size {
			u, v = v, u
		}
		m.unmatch(u)
		if top := &m.vertices[m.vertices[u].leader]; top.size == 1 || top.shift-top.born >= -slack() {
			top.shift += slack()
		} else {
			m.open(u)
		}
	}
}

// slackInside returns the slack of an edge within a blossom, and whether it is
// part of a ring.
func (m *Matcher) slackInside(h graph.Half) (slack int64, inRing bool) {
	u, v := m.graph.Tail(h), m.graph.Head(h)
	a, b := u, v
	for m.nodes[a].parent != m.nodes[b].parent {
		if m.nodes[m.nodes[a].parent].size < m.nodes[m.nodes[b].parent].size {
			a = m.nodes[a].parent
		} else {
			b = m.nodes[b].parent
		}
	}
	top := &m.vertices[m.vertices[u].leader]
	shared := top.shift - top.born
	for c := m.nodes[a].parent; c != top.node; c = m.nodes[c].parent {
		shared += m.nodes[c].dual
	}
	return 2*m.weights[h.Edge()] - (m.dual(u) - shared) - (m.dual(v) - shared), m.nodes[a].link == h || m.nodes[b].link == h.Twin()
}

// unmatch frees the outermost node that holds v, and its mate.
func (m *Matcher) unmatch(v int32) {
	leader := m.vertices[v].leader
	if h := m.vertices[leader].mate; h != graph.NoHalf {
		other := m.outer(h)
		m.vertices[leader].mate, m.vertices[other].mate = graph.NoHalf, graph.NoHalf
		m.exposed = append(m.exposed, leader, other)
	}
}

// open splits the outermost blossom that holds v. If that frees a child, it is the
// one that holds v, so opening it in turn frees no more.
func (m *Matcher) open(v int32) {
	leader := m.vertices[v].leader
	top := &m.vertices[leader]
	if top.mate != graph.NoHalf && top.shift == top.born {
		m.split(leader, m.graph.Tail(top.mate))
		return
	}
	m.unmatch(v)
	m.split(leader, v)
	m.exposed = append(m.exposed, v)
}
