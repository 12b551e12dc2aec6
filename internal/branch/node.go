package branch

import (
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/problem"
)

// layout says where things are in a node's cells. All threads share it.
type layout struct {
	*problem.Fixed
	// By variable: where its unary costs start. Its size, largest cost and degree come
	// just before them.
	unaryAt []int32
	arcs    [][]arc   // by variable: its pairs
	larger  [][]int32 // by variable: its other factors
	// By larger factor: the cell that counts its undecided variables, and by place in its
	// scope, where the costs start that it has given to that variable.
	freeAt  []int32
	givenAt [][]int32
	strides [][]int32
	cells   []int64 // at the start
}

// arc is a pair, seen from one of its variables.
type arc struct {
	costs               []int64
	self, other         int32
	stride, otherStride int32
	given, otherGiven   int32 // where the costs start that it has given to each
}

func (a *arc) turned() arc {
	return arc{a.costs, a.other, a.self, a.otherStride, a.stride, a.otherGiven, a.given}
}

const (
	boundCell = 0
	// Relative to a variable's unary costs. The largest may be too high. The degree counts
	// the factors that join it to undecided variables.
	sizeCell, largestCell, degreeCell = -1, -2, -3
)

func newLayout(x *problem.Fixed) *layout {
	n := x.Variables()
	l := &layout{
		Fixed: x, arcs: make([][]arc, n), larger: make([][]int32, n), cells: []int64{0},
		freeAt: make([]int32, x.Factors()), givenAt: make([][]int32, x.Factors()), strides: make([][]int32, x.Factors()),
	}
	reserve := func(cells ...int64) int32 {
		l.cells = append(l.cells, cells...)
		return int32(len(l.cells) - len(cells))
	}
	for v, labels := range x.Labels {
		reserve(int64(len(x.Incident(int32(v)))), problem.Top, int64(labels))
		l.unaryAt = append(l.unaryAt, reserve(x.Costs[v][:labels]...))
	}
	for f := n; f < x.Factors(); f++ {
		var given, strides []int32
		scope := x.Scope(f)
		for _, v := range scope {
			given, strides = append(given, reserve(make([]int64, x.Labels[v])...)), append(strides, int32(x.Stride(f, v)))
		}
		if len(scope) == 2 {
			a := arc{x.Costs[f], scope[0], scope[1], strides[0], strides[1], given[0], given[1]}
			l.arcs[a.self], l.arcs[a.other] = append(l.arcs[a.self], a), append(l.arcs[a.other], a.turned())
			continue
		}
		l.freeAt[f], l.givenAt[f], l.strides[f] = reserve(int64(len(scope))), given, strides
		for _, v := range scope {
			l.larger[v] = append(l.larger[v], f)
		}
	}
	return l
}

// node is the problem under some decisions. For any labelling that they leave, the cost is
//
//	bound + Σ unary costs + Σ over factors of (entry − what it has given to its labels),
//
// where no term is negative.
type node struct {
	*layout
	cells []int64
	trail []change
	// By unary cell. A variable's labels are kept in some order, the live ones first.
	labels, place []int32
	// By cell of a pair: the other label with which this one last cost nothing. By a
	// variable's size cell: its own label that last did, in all its factors.
	support []int32
	limit   int64 // labellings that cost this much are of no interest

	shrunk, lonely graph.Queue
	dearer         graph.Heap[int64] // latest variable first
	isDearer       []bool
	tiredAt        []int // by variable: the propagation in which gathering at it last failed to pay
	propagations   int
	prunedAt       int64 // the room under the limit when all labels were last checked

	conflicts []float64 // by variable
	blamed    []int32   // the scope that cost last came from
	pair      [2]int32
	scratch   []int64
	offers    []offer
	counters  []int32
	work      int64
}

type change struct {
	cell int32
	was  int64
}

func newNode(l *layout) *node {
	count := l.Variables()
	n := &node{
		layout: l, cells: slices.Clone(l.cells), support: make([]int32, len(l.cells)), isDearer: make([]bool, count),
		shrunk: graph.NewQueue(count), lonely: graph.NewQueue(count),
		tiredAt: make([]int, count), conflicts: make([]float64, count),
	}
	for v, labels := range l.Labels {
		n.labels = append(n.labels, make([]int32, int(l.unaryAt[v])-len(n.labels))...)
		for label := range labels {
			n.labels = append(n.labels, label)
		}
		n.scratch = append(n.scratch, make([]int64, max(0, int(labels)-len(n.scratch)))...)
		n.shrunk.Push(int32(v))
		n.gotDearer(int32(v))
	}
	n.place, n.offers = slices.Clone(n.labels), make([]offer, len(n.scratch))
	return n
}

func (n *node) set(cell int32, value int64) {
	n.trail = append(n.trail, change{cell, n.cells[cell]})
	n.cells[cell] = value
}

func (n *node) add(cell int32, amount int64) { n.set(cell, n.cells[cell]+amount) }

// undo goes back to when the trail had that length.
func (n *node) undo(length int) {
	for _, c := range slices.Backward(n.trail[length:]) {
		n.cells[c.cell] = c.was
	}
	n.work += 6 * int64(len(n.trail)-length)
	n.trail = n.trail[:length]
}

func (n *node) bound() int64       { return n.cells[boundCell] }
func (n *node) size(v int32) int64 { return n.cells[n.unaryAt[v]+sizeCell] }

func (n *node) live(v int32) []int32 { return n.labels[n.unaryAt[v]:][:n.size(v)] }

func (n *node) isLive(v, label int32) bool { return int64(n.place[n.unaryAt[v]+label]) < n.size(v) }

// remove moves the last live label to the place of this one, which must not be the only one.
func (n *node) remove(v, label int32) {
	at, last := n.unaryAt[v], int32(n.size(v)-1)
	place, moved := n.place[at+label], n.labels[at+last]
	n.labels[at+place], n.place[at+moved] = moved, place
	n.labels[at+last], n.place[at+label] = label, last
	n.set(at+sizeCell, int64(last))
	n.shrunk.Push(v)
	if n.gotDearer(v); last > 1 {
		return
	}
	for i := range n.arcs[v] {
		n.add(n.unaryAt[n.arcs[v][i].other]+degreeCell, -1)
	}
	for _, f := range n.larger[v] {
		if n.add(n.freeAt[f], -1); n.cells[n.freeAt[f]] == 1 {
			for _, u := range n.Scope(f) {
				n.add(n.unaryAt[u]+degreeCell, -1)
			}
		}
	}
}

func (n *node) gotDearer(v int32) {
	if !n.isDearer[v] {
		n.isDearer[v] = true
		n.dearer.Push(-int64(v), v)
	}
}
