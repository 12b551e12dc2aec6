package kernel

import (
	"math"
	"slices"
	"unsafe"
)

// Visitor is one thread's working space.
type Visitor[T Whole] struct {
	*Field[T]
	// Belief is that of the last node visited: its unary costs plus all its messages.
	Belief           []T
	share, near, far []T
	mask, stored     []T // negative for the labels, and for the entries of a row
	taps, passes     int
	hull             []int32
}

// NewVisitor returns one for the field.
func NewVisitor[T Whole](f *Field[T]) *Visitor[T] {
	// near and far have room on both sides for the widest step. The ends keep threads' lines apart.
	w := Width[T](f.Labels)
	space := make([]T, 18*w+256)
	for i := range space {
		space[i] = never[T]()
	}
	v := &Visitor[T]{
		Field: f, Belief: space[64:][:w], mask: space[64+w:][:w], share: space[64+2*w:][:w], stored: space[64+3*w:][:w],
		near: space[64+7*w:][:w], far: space[64+12*w:][:w],
		taps: f.Reach, passes: 1,
	}
	Fill(v.mask[:f.Labels], -never[T]())
	Fill(v.stored[:Stride[T](f.Labels)], -1)
	for reach := f.Reach; f.Power == 1 && f.Reach > 6 && reach > 3; reach /= 4 {
		v.taps, v.passes = 3, v.passes+1
	}
	return v
}

// Visit updates the nodes in order, or from the last to the first. Each sends a share of its belief
// along its edges to those that come after it:
//
//	message[b] = min over a of (share[a] − message[a] + cost(a, b)), less the least of share − message.
//
// It returns the sum of all those leasts and of the beliefs'. Over all nodes, that is a lower bound.
func (v *Visitor[T]) Visit(order []int32, backward bool) (sum int64) {
	if len(order) == 0 {
		return 0
	}
	if !useAVX2 {
		for i := range order {
			if backward {
				i = len(order) - 1 - i
			}
			sum += v.visit(order[i], backward)
		}
		return sum
	}
	size, step, kernel := int(unsafe.Sizeof(T(0))), 4, visitNear32
	switch {
	case size == 2:
		kernel = visitNear16
	case v.Tables != nil:
		kernel = visitTable32
	case v.Power == 2 && v.Reach == v.Labels-1 && v.Labels > 16:
		kernel = visitConvex32
	}
	start := first(order)
	if backward {
		start, step = first(order[len(order)-1:]), -4
	}
	return kernel(start, first(v.Nodes), first(v.Patterns), first(v.Arcs), first(v.Rows), first(v.Unary), first(v.Messages), first(v.Tables),
		first(v.mask), first(v.stored), first(v.Belief), first(v.share), first(v.near), first(v.far),
		len(order), step, size*Stride[T](v.Labels), size*len(v.mask), v.Labels, v.taps, v.passes, 1-v.Power, v.Ceiling)
}

func (v *Visitor[T]) visit(node int32, backward bool) (sum int64) {
	earlier, arcs := v.Around(node)
	copy(v.Belief, v.Row(node))
	for _, arc := range earlier[:len(earlier)+len(arcs)] {
		for label, cost := range v.Message(node, &arc) {
			v.Belief[label] = T(min(int32(never[T]()), int32(v.Belief[label])+int32(cost)))
		}
	}
	least, part := slices.Min(v.Belief[:v.Labels]), v.Patterns[v.Nodes[node].Pattern].Share
	for label, cost := range v.Belief[:v.Labels] {
		// Taking off the low bits' worth keeps float32 from rounding a share up.
		if excess := int32(cost - least); unsafe.Sizeof(least) == 2 {
			v.share[label] = T(uint32(excess) * part >> 15)
		} else {
			v.share[label] = T(float32(float32(excess-excess>>22) * math.Float32frombits(part)))
		}
	}
	if sum = int64(least); backward {
		arcs = earlier
	}
	for _, arc := range arcs {
		message, near, least := v.Message(node, &arc), v.near[:v.Labels], never[T]()
		for label := range near {
			near[label] = v.share[label] - message[label]
			least = min(least, near[label])
		}
		v.send(&arc, message, near, int32(least))
		sum += int64(least)
	}
	return sum
}

func (v *Visitor[T]) send(arc *Arc, message, near []T, least int32) {
	slope, limit := int64(arc.Slope), int64(arc.Cap)
	switch {
	case v.Tables != nil:
		for b := range message {
			best := int32(math.MaxInt32)
			for a, cost := range near {
				best = min(best, int32(cost)+v.Cost(arc, int32(a), int32(b)))
			}
			message[b] = T(best - least)
		}
	case v.Power == 1:
		best := limit
		for b, cost := range near {
			best = min(best+slope, limit, int64(int32(cost)-least))
			message[b] = T(best)
		}
		for b := len(near) - 2; b >= 0; b-- {
			message[b] = T(min(int64(message[b]), int64(message[b+1])+slope))
		}
	default:
		v.sendQuadratic(message, near, slope, limit, int64(least))
	}
}

// sendQuadratic finds the lower envelope of the labels' parabolas (Felzenszwalb and Huttenlocher
// 2004), as the lower hull of the points (a, near[a] + slope·a²).
func (v *Visitor[T]) sendQuadratic(message, near []T, slope, limit, least int64) {
	at := func(a int32, b int) int64 { return int64(near[a]) + slope*int64(int(a)-b)*int64(int(a)-b) }
	hull := v.hull[:0]
	for c := range int32(len(near)) {
		if int64(near[c])-least > limit {
			continue
		}
		for ; len(hull) > 1; hull = hull[:len(hull)-1] {
			a, b := hull[len(hull)-2], hull[len(hull)-1]
			bend := (int64(near[b])-int64(near[a]))*int64(c-b) - (int64(near[c])-int64(near[b]))*int64(b-a)
			if float64(bend) < float64(slope)*float64(c-a)*float64(c-b)*float64(b-a) { // exact wherever it is close
				break
			}
		}
		hull = append(hull, c)
	}
	v.hull = hull
	for b := range message {
		for len(hull) > 1 && at(hull[1], b) <= at(hull[0], b) {
			hull = hull[1:]
		}
		message[b] = T(min(limit, at(hull[0], b)-least))
	}
}
