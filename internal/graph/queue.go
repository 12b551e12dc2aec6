package graph

// Queue hands out vertices in the order in which they came. One that it holds cannot come again.
type Queue struct {
	Held  []bool  // by vertex
	Came  []int32 // all that have come since it was last clear
	taken int
}

// NewQueue returns an empty queue for that many vertices.
func NewQueue(vertices int32) Queue { return Queue{Held: make([]bool, vertices)} }

// Push adds a vertex, unless it is held.
func (q *Queue) Push(v int32) {
	if !q.Held[v] {
		q.Held[v], q.Came = true, append(q.Came, v)
	}
}

// Waiting returns how many have yet to be handed out.
func (q *Queue) Waiting() int { return len(q.Came) - q.taken }

// Next hands out a vertex, and goes on holding it.
func (q *Queue) Next() int32 {
	q.taken++
	return q.Came[q.taken-1]
}

// Pop hands out a vertex, and lets it go. It is for a queue that never uses Next.
func (q *Queue) Pop() (v int32, found bool) {
	if q.Waiting() == 0 {
		q.Came, q.taken = q.Came[:0], 0
		return 0, false
	}
	v = q.Next()
	q.Held[v] = false
	return v, true
}

// Widen adds all that are within radius of the waiting vertices, and reports whether a larger
// radius could add more.
func (q *Queue) Widen(radius int, neighbours func(v int32, visit func(u int32))) (canGrow bool) {
	push := q.Push
	for ; q.Waiting() > 0 && len(q.Came) < len(q.Held); radius-- {
		if radius == 0 {
			return true
		}
		for range q.Waiting() {
			neighbours(q.Next(), push)
		}
	}
	return false
}

// Clear lets all go.
func (q *Queue) Clear() {
	for _, v := range q.Came {
		q.Held[v] = false
	}
	q.Came, q.taken = q.Came[:0], 0
}
