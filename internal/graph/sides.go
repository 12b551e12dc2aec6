package graph

// Sides is a union-find structure that also knows whether two joined vertices are on
// the same side. Vertex v has the copies 2v and 2v+1, and each holds its parent plus 1.
type Sides []int32

// NewSides returns vertices of which none are joined.
func NewSides(vertices int32) Sides { return make(Sides, 2*vertices) }

// Root returns the vertex that stands for all that are joined to v, and 1 if v is on
// its other side.
func (s Sides) Root(v int32) (root, side int32) {
	at := 2 * v
	for s[at] != 0 {
		if above := s[s[at]-1]; above != 0 {
			s[at] = above
		}
		at = s[at] - 1
	}
	return at >> 1, at & 1
}

// Join puts two vertices on the same side, or on different ones if differ is 1. It
// reports false, and changes nothing, if they are already joined the other way.
func (s Sides) Join(u, v, differ int32) bool {
	a, sideA := s.Root(u)
	b, sideB := s.Root(v)
	if differ ^= sideA ^ sideB; a == b {
		return differ == 0
	}
	low, high := min(a, b), max(a, b)
	s[2*high], s[2*high+1] = 2*low+differ+1, 2*low+(differ^1)+1
	return true
}
