package branch

import "math"

// leastInRows puts in scratch the least cost of a pair with each of the labels, and if full, with
// the other variable's unary costs. It reports whether any is positive.
func (n *node) leastInRows(a *arc, labels []int32, full bool) (positive bool) {
	unaryAt, mask := n.unaryAt[a.other], int64(0)
	if full {
		mask = -1
	}
	size := n.cells[unaryAt+sizeCell]
	unary, given, place := n.cells[unaryAt:], n.cells[a.otherGiven:], n.place[unaryAt:]
	own, support, scans := n.cells[a.given:], n.support[a.given:], int64(0)
	var offered []offer
	for _, label := range labels {
		row, other := a.costs[label*a.stride:], support[label]
		if entry := row[other*a.otherStride]; int64(place[other]) < size && entry < top && entry-given[other]+unary[other]&mask == own[label] {
			n.scratch[label] = 0
			continue
		}
		if scans++; offered == nil {
			offered = n.offers[:size]
			for i, other := range n.labels[unaryAt:][:size] {
				offered[i] = offer{unary[other]&mask - given[other], other * a.otherStride, other}
			}
		}
		least, best := cheapestOffer(row, offered, top+own[label])
		support[label], n.scratch[label], positive = best, least-own[label], positive || least > own[label]
	}
	n.work += 10*int64(len(labels)) + scans*(20+4*size)
	return positive
}

// offer is a live label of a pair's other variable, with its entry in a row and what it adds to that.
type offer struct {
	added        int64
	entry, label int32
}

func cheapestOffer(row []int64, offered []offer, least int64) (int64, int32) {
	best := int32(0)
	for i := range offered {
		o := &offered[i]
		entry, label := row[o.entry], o.label
		cost := entry + o.added
		if entry == top {
			cost = math.MaxInt64
		}
		if cost < least {
			best = label
		}
		least = min(least, cost)
	}
	return least, best
}

func (n *node) leastInPair(a *arc, full bool) (positive bool) {
	return n.leastInRows(a, n.live(a.self), full)
}

func (n *node) takeFromPair(a *arc) (alive bool) {
	n.pair = [2]int32{a.self, a.other}
	n.blamed = n.pair[:]
	return n.take(a.self, a.given)
}

// pullThroughPair takes from the other variable as little as lets the pair give that much.
func (n *node) pullThroughPair(a *arc) (alive bool) {
	if !n.leastInPair(a, true) {
		return true
	}
	// A label that is about to be removed needs nothing.
	room, takers := n.limit-n.bound(), n.counters[:0]
	for _, label := range n.live(a.self) {
		if cost := n.scratch[label]; cost > 0 && cost+n.cells[n.unaryAt[a.self]+label] < room {
			takers = append(takers, label)
		}
	}
	n.counters = takers
	for _, other := range n.live(a.other) {
		unary := n.unaryAt[a.other] + other
		if n.cells[unary] == 0 {
			continue
		}
		column, lacking := a.costs[other*a.otherStride:], int64(0)
		for _, label := range takers {
			if entry := column[label*a.stride]; entry < top {
				lacking = max(lacking, n.scratch[label]-(entry-n.cells[a.given+label]-n.cells[a.otherGiven+other]))
			}
		}
		if n.work += 10 + 4*int64(len(takers)); lacking > 0 {
			n.add(a.otherGiven+other, -lacking)
			n.add(unary, -lacking)
		}
	}
	return n.takeFromPair(a)
}

// leastInLarger is leastInPair for the variable at a place in a larger factor.
func (n *node) leastInLarger(f int32, place int, full bool) (positive bool) {
	v := n.Scope(f)[place]
	for _, label := range n.live(v) {
		n.scratch[label] = top
	}
	n.scan(f, place, 0, 0, 0, full)
	for _, label := range n.live(v) {
		positive = positive || n.scratch[label] > 0
	}
	return positive
}

// scan goes through the live labels of the axes from the given one on, and last through
// those of the place. The earlier axes have chosen an entry, and added that much to it.
func (n *node) scan(f int32, place, axis int, entry int32, added int64, full bool) {
	scope, given, strides := n.Scope(f), n.givenAt[f], n.strides[f]
	if axis == place {
		axis++
	}
	if axis == len(scope) {
		for _, label := range n.live(scope[place]) {
			if cost := n.Costs[f][entry+label*strides[place]]; cost < top {
				n.scratch[label] = min(n.scratch[label], cost+added-n.cells[given[place]+label])
			}
		}
		n.work += 30 + 4*n.size(scope[place])
		return
	}
	for _, label := range n.live(scope[axis]) {
		more := -n.cells[given[axis]+label]
		if full {
			more += n.cells[n.unaryAt[scope[axis]]+label]
		}
		n.scan(f, place, axis+1, entry+label*strides[axis], min(added+more, 16*top), full)
	}
}

// projectLarger gives each variable of a factor but one what it can.
func (n *node) projectLarger(f, but int32) (alive bool) {
	for place, v := range n.Scope(f) {
		// Once all are decided, one of them takes what is left.
		takes := v != but && n.size(v) > 1 || place == 0 && n.cells[n.freeAt[f]] == 0
		if takes && n.leastInLarger(f, place, false) {
			if n.blamed = n.Scope(f); !n.take(v, n.givenAt[f][place]) {
				return false
			}
		}
	}
	return true
}

// pullThroughLarger hands all the other variables' costs to the factor, takes what it can at
// the place, and gives the rest back.
func (n *node) pullThroughLarger(f int32, place int) (alive bool) {
	if !n.leastInLarger(f, place, true) {
		return true
	}
	scope := n.Scope(f)
	for axis, u := range scope {
		for _, label := range n.live(u) {
			if cost := n.cells[n.unaryAt[u]+label]; axis != place && cost > 0 {
				n.add(n.givenAt[f][axis]+label, -cost)
				n.set(n.unaryAt[u]+label, 0)
			}
		}
	}
	if n.blamed = scope; !n.take(scope[place], n.givenAt[f][place]) {
		return false
	}
	// Their zeros were there before, or lie later than the place, so no one needs telling.
	for axis, u := range scope {
		if axis == place || n.size(u) == 1 || !n.leastInLarger(f, axis, false) {
			continue
		}
		was := n.isDearer[u]
		n.isDearer[u] = true
		alive = n.take(u, n.givenAt[f][axis])
		if n.isDearer[u] = was; !alive {
			return false
		}
	}
	return true
}
