package buckets

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/taut-mrf/taut/internal/numeric"
)

// searcher is the state of a depth-first search over the tree of buckets (Marinescu and
// Dechter 2009). Given its context, what lies below a bucket is a problem of its own.
type searcher struct {
	ctx          context.Context //nolint:containedctx // for the depth of one call
	labels       []int32
	terms        []int64 // a stack, of the terms of the buckets on the path
	costs        []int64
	cache        []known
	work, budget int64
	nextPoll     int64
}

// known is what a search found below a bucket in one context.
type known struct {
	context uint64
	least   int64
	bucket  int32 // plus 1
	exact   bool  // or else least is a lower bound
}

// CacheEntryBytes is the memory for one result of the search.
const CacheEntryBytes = 24

// Outcome is the result of a search.
type Outcome struct {
	Bound  float64 // on the problem's costs
	Labels []int32
	// Complete is true if the labelling is the best, or none is below the target.
	Complete bool
	Work     int64
}

func (t *Tree) begin(ctx context.Context, budget int64, cacheEntries int) {
	t.searcher = searcher{ctx: ctx, labels: make([]int32, len(t.order)), budget: budget}
	if !t.IsExact() {
		t.cache = make([]known, 1<<(bits.Len(uint(max(1, cacheEntries)))-1))
	}
}

// Search looks for the best labelling that costs less than the target, for about the given
// work. It searches in passes to a rising limit, so that the bound rises too.
func (t *Tree) Search(ctx context.Context, target float64, budget int64, cacheEntries int) Outcome {
	t.begin(ctx, budget, cacheEntries)
	enough := t.fixed.Enough(target) - t.bound
	proved, step, found := int64(0), max(1, enough/16), t.IsExact() || enough <= 0
	for !found && proved < enough {
		before, limit := t.work, min(enough, proved+step)
		least := t.below(t.roots, limit)
		if t.work > t.budget {
			break
		}
		// Each pass should take a few times the work of all before it.
		proved, found = least, least < limit
		growth := float64(t.work) / float64(before+1)
		step = int64(min(float64(enough), max(1, float64(step)*max(0.5, min(2, math.Log(4)/math.Log(growth+0.01))))))
	}
	complete := found || proved >= enough
	if t.budget = math.MaxInt64; ctx.Err() != nil {
		return Outcome{Bound: t.fixed.Bound(t.bound + proved), Work: t.work}
	}
	t.decode(found && enough > 0, proved+1)
	return Outcome{t.fixed.Bound(t.bound + proved), t.labels, complete, t.work}
}

// below returns the least sum of the terms from some sibling buckets down. If that is not
// under the limit, it returns only a lower bound that is not either.
func (t *Tree) below(siblings []int32, limit int64) int64 {
	if len(siblings) == 1 {
		return t.solve(siblings[0], limit)
	}
	// What is cheap to know about the later ones narrows the search of the earlier.
	start, sum := len(t.terms), int64(0)
	for _, v := range siblings {
		least := t.solve(v, 0)
		t.terms, sum = append(t.terms, least), min(top, sum+least)
	}
	for i := 0; i < len(siblings) && sum < limit; i++ {
		others := sum - t.terms[start+i]
		sum = others + t.solve(siblings[i], limit-others)
	}
	t.terms = t.terms[:start]
	return min(top, sum)
}

// solve is below for one bucket.
func (t *Tree) solve(v int32, limit int64) int64 {
	if t.work > t.nextPoll {
		if t.nextPoll = t.work + 1<<22; t.ctx.Err() != nil {
			t.budget = 0
		}
	}
	b := &t.buckets[v]
	var slot *known
	key := known{bucket: v + 1}
	if b.cached {
		for _, u := range b.context {
			key.context = key.context*uint64(t.problem.Labels[u]) + uint64(t.labels[u])
		}
		t.work += 100 + 3*int64(len(b.context))
		slot = &t.cache[(numeric.Scramble(key.context^uint64(v)<<40)>>20)&uint64(len(t.cache)-1)]
		if slot.context == key.context && slot.bucket == key.bucket && (slot.exact || slot.least >= limit) {
			return slot.least
		}
	}
	start, least := t.pushTerms(v), int64(top)
	for descended := false; ; descended = true {
		terms := t.terms[start:]
		term := slices.Min(terms)
		if term >= min(least, limit) || t.work > t.budget {
			if least = min(least, term); descended && slot != nil && t.work <= t.budget {
				key.least, key.exact = least, least < limit
				*slot = key
			}
			break
		}
		t.labels[v] = int32(slices.Index(terms, term))
		if terms[t.labels[v]] = top; len(b.children) > 0 {
			term += t.below(b.children, min(least, limit)-term)
		}
		least = min(least, term)
	}
	t.terms = t.terms[:start]
	return least
}

// pushTerms puts the term of a bucket on the stack, for each label, and returns where.
func (t *Tree) pushTerms(v int32) (start int) {
	b, count, labels := &t.buckets[v], int(t.problem.Labels[v]), t.labels
	start, labels[v] = len(t.terms), 0
	at := func(tb *table) (entry int32) {
		for i, stride := range tb.strides {
			entry += stride * labels[tb.scope[i]]
		}
		t.work += 20 + 3*int64(len(tb.strides))
		return entry
	}
	sent := int64(0)
	for _, tb := range b.sent {
		sent = min(top, sent+tb.costs[at(tb)])
	}
	for range count {
		t.terms = append(t.terms, -sent)
	}
	terms := t.terms[start:]
	for _, tb := range b.tables {
		for label, cost := range tb.costs[at(tb):][:count] {
			terms[label] = min(top, terms[label]+cost)
		}
	}
	t.work += 40 + int64(2*count*(1+len(b.tables)))
	return start
}

// costsBelow returns the least sum of the terms from a bucket down, for each of its labels. That
// is exact if it is under the limit, and less than slack above the best label's.
func (t *Tree) costsBelow(v int32, limit, slack int64) []int64 {
	start := t.pushTerms(v)
	t.costs = append(t.costs[:0], t.terms[start:]...)
	if t.terms = t.terms[:start]; len(t.buckets[v].children) == 0 {
		return t.costs
	}
	if limit > 0 {
		limit = min(limit, t.solve(v, limit)+slack)
	}
	for label, term := range t.costs {
		if t.labels[v] = int32(label); term < limit {
			t.costs[label] += t.below(t.buckets[v].children, limit-term)
		}
	}
	return t.costs
}

// decode labels each variable given its context. If the least sum is known to be under the limit,
// it finds a labelling that has it; otherwise it takes each bucket's least term.
func (t *Tree) decode(isKnown bool, limit int64) {
	if !isKnown {
		limit = 0
	}
	limits := slices.Repeat([]int64{limit}, len(t.order))
	for _, v := range slices.Backward(t.order) {
		costs := t.costsBelow(v, limits[v], 1)
		least := slices.Min(costs)
		t.labels[v] = int32(slices.Index(costs, least))
		for _, child := range t.buckets[v].children {
			limits[child] = min(limit, least+1)
		}
	}
}
