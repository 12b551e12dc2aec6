package dual

import (
	"math"

	"github.com/taut-mrf/taut/internal/kernel"
)

// marginal writes to out, for each entry of the link's child, the least belief
// of its parent but for the link's own message. Padding in out may keep its
// value. It overwrites w.belief, w.path and w.turned.
func (s *State) marginal(w *scratch, out []float64, index int32, sign kernel.Sign) {
	l := &s.links[index]
	if l.few {
		if l.route == cycleToPair {
			kernel.PullCycles(out, s.memory, s.ways[index:index+1], sign)
		} else {
			kernel.PullPairs(out, s.memory, s.ways[index:index+1], sign)
		}
		return
	}
	parent := &s.regions[l.parent]
	switch l.route {
	case pairToFirst:
		other := &s.links[s.down[parent.down+1]]
		rows := int(s.problem.Labels[l.child])
		kernel.RowMinima(out, s.base(l.parent), s.memory[other.memory:], rows, int(parent.width), sign)
	case pairToLast:
		other := &s.links[s.down[parent.down]]
		rows := int(s.problem.Labels[other.child])
		kernel.Product(out, s.memory[other.memory:], s.base(l.parent), 1, rows, int(parent.width), 0, 1, sign)
	case cycleToPair:
		var path kernel.Path
		slots, down := around(&path, s.problem.Labels, s.scope(l.parent), int(l.slot)), s.childLinks(parent)
		for hop, slot := range slots[:path.Hops] {
			path.Tables[hop] = s.memory[s.links[down[slot]].memory:]
		}
		path.Minimise(out, w.turned, w.path, sign)
	case tableToRows, tableToColumns:
		belief := s.addChildren(w.belief, s.base(l.parent), parent, l.slot)
		out = out[:l.size]
		kernel.Fill(out, math.Inf(1))
		at, width, whole := s.rowMap(l, parent)
		kernel.Project(out, belief, at, width, whole)
		if sign == kernel.Minus {
			kernel.Negate(out)
		}
	}
}

// addChildren sets dst to table plus the messages from the factor's children,
// but for the one in the slot to skip, and returns it.
func (s *State) addChildren(dst, table []float64, r *region, skip int32) []float64 {
	for _, i := range s.childLinks(r) {
		if l := &s.links[i]; l.slot != skip {
			at, width, whole := s.rowMap(l, r)
			kernel.Spread(dst, table, s.memory[l.memory:], at, width, whole)
			table = dst
		}
	}
	return dst[:r.size]
}

// around describes the way round a cycle from the last variable of the pair in
// the given slot to its first. It returns the slots of the pairs on the way, and
// leaves their tables to the caller.
func around(path *kernel.Path, labels, cycle []int32, slot int) (slots [3]int) {
	n := len(cycle)
	wrap := func(i int) int {
		if i >= n {
			return i - n
		}
		return i
	}
	at, step := wrap(slot+1), 1
	if cycle[slot] > cycle[at] {
		at, step = slot, n-1
	}
	path.Hops, path.Labels[0] = n-1, int(labels[cycle[at]])
	for hop := range n - 1 {
		from := cycle[at]
		at, slot = wrap(at+step), wrap(slot+step)
		slots[hop], path.Labels[hop+1], path.Turned[hop] = slot, int(labels[cycle[at]]), from < cycle[at]
	}
	return slots
}

var firstRow = []int32{0}

// least returns the least entry of a padded table.
func least(table []float64) float64 {
	best := [1]float64{math.Inf(1)}
	kernel.Project(best[:], table, firstRow, len(table), false)
	return best[0]
}

// leastSum returns the least entry of a + b, where a is padded.
func leastSum(a, b []float64) float64 {
	var best [1]float64
	kernel.RowMinima(best[:], a, b, 1, len(a), kernel.Plus)
	return best[0]
}
