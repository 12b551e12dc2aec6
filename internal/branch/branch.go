// Package branch is branch and bound with a bound that is kept up to date by moving costs
// near each change. It takes factors of any arity.
//
// The search dives depth first from the open nodes with the lowest bounds, so that the
// overall bound rises (Allouche et al. 2015). Each thread takes a node, and they meet after
// a fixed amount of work, so the result does not depend on their timing.
package branch

import (
	"context"
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/parallel"
	"github.com/taut-mrf/taut/internal/problem"
)

const (
	// The threads meet after a part of the work so far, between these limits. A dive also does
	// this many times the work of reaching its node.
	leastDive, mostDive, divePerReplay = 1 << 19, 1 << 23, 8
	// A variable with more labels than this is split in halves.
	mostUnsplit = 10
	// The guide's label comes first if it costs at most this part of the room under the limit.
	guidePart    = 50
	bytesPerNode = 128
)

// decision keeps, or removes, a range of a variable's labels. With its ancestors it makes a node.
type decision struct {
	parent              *decision
	variable, low, high int32
	keep                bool
	reported            bool // its cheapest labelling has been found
	bound               int64
	share               float64 // of the whole tree, if the two sides of each decision are alike
}

// Search holds the open nodes.
type Search struct {
	// Memory is the bytes for open nodes. Past that, it goes on depth first.
	Memory int64

	layout     *layout
	divers     []*diver
	nodes      []*decision // nil is the root
	free       []int32     // places in nodes
	open       graph.Heap[int64]
	recent     []*decision // open too, and taken first
	closed     int64       // no labelling outside the open nodes costs less
	work       int64
	unsearched float64 // the shares of the open nodes
}

// Bytes estimates the memory of a search, without its open nodes.
func Bytes(p *problem.Problem, threads int) (bytes int64) {
	for f := range p.Factors() {
		for _, v := range p.Scope(f) {
			bytes += 100 + int64(threads)*60*int64(p.Labels[v])
		}
	}
	return bytes + 16*int64(p.Entries())
}

// New returns a search that is at the root.
func New(x *problem.Fixed, threads int) *Search {
	s := &Search{layout: newLayout(x), divers: make([]*diver, threads), closed: top, Memory: math.MaxInt64}
	s.push(&decision{variable: -1, share: 1})
	return s
}

// Work returns the work done so far, on the busiest thread.
func (s *Search) Work() int64 { return s.work }

// Searched estimates the part of the tree that is closed.
func (s *Search) Searched() float64 { return 1 - s.unsearched }

// Ended reports whether no node is open.
func (s *Search) Ended() bool { return s.open.Len()+len(s.recent) == 0 }

// Bound returns a lower bound on the excess.
func (s *Search) Bound() float64 {
	least := s.closed
	if s.open.Len() > 0 {
		least = min(least, s.open.Least())
	}
	for _, d := range s.recent {
		least = min(least, d.bound)
	}
	return s.layout.Bound(least)
}

func (s *Search) push(d *decision) {
	s.unsearched += d.share
	if len(s.free) == 0 && bytesPerNode*int64(len(s.nodes)) > s.Memory {
		s.recent = append(s.recent, d)
		return
	}
	if len(s.free) == 0 {
		s.free, s.nodes = append(s.free, int32(len(s.nodes))), append(s.nodes, nil)
	}
	place := s.free[len(s.free)-1]
	s.free, s.nodes[place] = s.free[:len(s.free)-1], d
	s.open.Push(d.bound, place)
}

func (s *Search) pop() (d *decision) {
	if last := len(s.recent) - 1; last >= 0 {
		d, s.recent = s.recent[last], s.recent[:last]
		return d
	}
	_, place := s.open.Pop()
	d, s.nodes[place], s.free = s.nodes[place], nil, append(s.free, place)
	return d
}

// Step dives once on each thread, for labellings that cost less than the target, and calls
// found with the best of each. It tries the labels of the guide first.
func (s *Search) Step(ctx context.Context, target float64, guide []int32, found func(labels []int32)) {
	s.closed = min(s.closed, s.layout.Enough(target))
	// Small nodes come in batches, which are dealt out in turn.
	batches := make([][]*decision, len(s.divers))
	for i := 0; i < 16*len(batches) && !s.Ended(); {
		d := s.pop()
		if s.unsearched -= d.share; d.bound < s.closed {
			batches[i%len(batches)] = append(batches[i%len(batches)], d)
			i++
		}
	}
	batches = slices.DeleteFunc(batches, func(batch []*decision) bool { return batch == nil })
	budget := min(mostDive, leastDive+s.work/16)
	parallel.For(len(batches), len(batches), func(_, i int) {
		if s.divers[i] == nil {
			s.divers[i] = &diver{node: newNode(s.layout), lastConflict: -1}
		}
		s.divers[i].run(ctx, batches[i], s.closed, guide, budget)
	})
	longest := int64(1000)
	for _, d := range s.divers[:len(batches)] {
		for _, left := range d.left {
			s.push(left)
		}
		if longest = max(longest, d.work); d.best != nil {
			found(d.best)
		}
	}
	s.work += longest
}

// diver is one thread's part of the search.
type diver struct {
	*node
	ctx          context.Context //nolint:containedctx // for the depth of one call
	guide        []int32
	budget       int64
	lastConflict int32
	start        *decision
	path         []*decision

	left []*decision // the nodes that it has not finished
	best []int32
}

func (d *diver) run(ctx context.Context, batch []*decision, limit int64, guide []int32, budget int64) {
	d.ctx, d.limit, d.guide, d.work, d.left, d.best = ctx, limit, guide, 0, d.left[:0], nil
	// What holds at the root stays, since the limit only falls.
	if !d.propagate() {
		return
	}
	d.trail = d.trail[:0]
	for i, start := range batch {
		if i > 0 && d.work > budget || d.best != nil || ctx.Err() != nil {
			d.left = append(d.left, start)
			continue
		}
		before, alive := d.work, true
		d.path = d.path[:0]
		for at := start; at.parent != nil; at = at.parent {
			d.path = append(d.path, at)
		}
		for _, step := range d.path {
			alive = alive && d.apply(step)
		}
		if alive = d.propagate() && alive; alive {
			d.budget = max(budget, divePerReplay*(d.work-before))
			d.start = start
			d.dive(start)
		}
		d.undo(0)
	}
}

// apply reports false, and changes nothing, if the decision leaves no label.
func (d *diver) apply(step *decision) bool {
	goes := func(label int32) bool { return step.keep != (step.low <= label && label <= step.high) }
	live := d.live(step.variable)
	if !slices.ContainsFunc(live, func(label int32) bool { return !goes(label) }) {
		return false
	}
	for _, label := range slices.Backward(live) {
		if goes(label) {
			d.remove(step.variable, label)
		}
	}
	return true
}

// dive searches below a node that has been propagated. It leaves the node changed.
func (d *diver) dive(at *decision) {
	for {
		at.bound = max(at.bound, d.bound())
		v := d.chooseVariable()
		if v < 0 && !at.reported {
			d.report(at)
			return
		}
		// A better labelling has not closed the node, so rounding hides which of them is best.
		if v < 0 {
			if v = int32(slices.IndexFunc(d.unaryAt, func(at int32) bool { return d.cells[at+sizeCell] > 1 })); v < 0 {
				return
			}
		}
		if d.work > 2*d.budget && at != d.start {
			d.left = append(d.left, at)
			return
		}
		first := d.split(at, v)
		second := *first
		second.keep = false
		mark := len(d.trail)
		if d.apply(first); d.propagate() {
			if d.lastConflict == v {
				d.lastConflict = -1
			}
			d.dive(first)
		} else {
			d.lastConflict = v
		}
		if d.undo(mark); d.work > d.budget || d.ctx.Err() != nil {
			d.left = append(d.left, &second)
			return
		}
		if d.apply(&second); !d.propagate() {
			return
		}
		at = &second
	}
}

// report ends the dive with the node's cheapest labelling. The node stays open, until the
// limit that follows from the labelling closes it.
func (d *diver) report(at *decision) {
	d.best = make([]int32, d.Variables())
	for v := range d.best {
		d.best[v] = d.cheapest(int32(v))
	}
	at.reported, d.left, d.budget = true, append(d.left, at), 0
}

// chooseVariable stays with the last conflict's. Otherwise it takes one with few labels for its
// conflicts and factors. It returns −1 if no factor joins undecided variables.
func (d *diver) chooseVariable() int32 {
	if v := d.lastConflict; v >= 0 && d.size(v) > 1 && d.cells[d.unaryAt[v]+degreeCell] > 0 {
		return v
	}
	best, most := int32(-1), 0.0
	for v, at := range d.unaryAt {
		size, degree := d.cells[at+sizeCell], d.cells[at+degreeCell]
		if size > 1 && degree > 0 {
			if weight := d.conflicts[v] + float64(degree); weight > most*float64(size) {
				best, most = int32(v), weight/float64(size)
			}
		}
	}
	d.work += 4 * int64(len(d.unaryAt))
	return best
}

// cheapest returns a label with no unary cost, and if it can, one that is free with its neighbours.
func (d *diver) cheapest(v int32) int32 {
	at := d.unaryAt[v]
	if label := d.support[at+sizeCell]; d.isLive(v, label) && d.cells[at+label] == 0 {
		return label
	}
	return d.live(v)[slices.IndexFunc(d.live(v), func(label int32) bool { return d.cells[at+label] == 0 })]
}

// split returns the more promising of two decisions on v.
func (d *diver) split(at *decision, v int32) *decision {
	label := d.cheapest(v)
	if d.isLive(v, d.guide[v]) && d.cells[d.unaryAt[v]+d.guide[v]] <= (d.limit-d.bound())/guidePart {
		label = d.guide[v]
	}
	first := &decision{at, v, label, label, true, false, at.bound, at.share / 2}
	if d.size(v) > mostUnsplit {
		d.counters = append(d.counters[:0], d.live(v)...)
		slices.Sort(d.counters)
		if middle := d.counters[len(d.counters)/2]; label < middle {
			first.low, first.high = 0, middle-1
		} else {
			first.low, first.high = middle, d.Labels[v]
		}
	}
	return first
}
