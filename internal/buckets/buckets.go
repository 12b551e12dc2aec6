// Package buckets solves a problem by elimination where its width allows, and by search
// where it does not.
//
// A variable's bucket holds the tables in which it is the first to go. Where their sum
// would be too large it is split, and each part sends its own message (mini-buckets:
// Dechter and Rish 2003), after the parts have agreed on what they share (Ihler et al.
// 2012). That gives a bound, and for every labelling
//
//	cost = bound + Σ over variables of (its bucket's tables − its messages),
//
// where no term is negative. [Tree.Search] minimises that sum. Costs are integers here, so
// none of it rounds.
package buckets

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/pages"
	"github.com/taut-mrf/taut/internal/problem"
)

// No table holds more than top. A sum is brought back to twice that after safeTerms tables.
const top, safeTerms = problem.Top, 32

// table has an axis for each variable of its scope. That is in the order of elimination, and
// the first changes fastest.
type table struct {
	scope   []int32
	strides []int32
	costs   []int64
}

// bucket belongs to a variable.
type bucket struct {
	tables []*table   // the problem's, and the messages that it receives
	parts  [][]*table // those, divided
	sent   []*table   // by part

	context  []int32
	children []int32 // those whose context starts with this variable, if open
	// open is true if it, or a bucket below it, is split. Otherwise the least of their terms
	// is 0 in any context.
	open, cached bool
}

// Tree holds the buckets of a problem.
type Tree struct {
	problem *problem.Problem
	order   []int32
	rank    []int32 // by variable: its place in order
	buckets []bucket
	roots   []int32 // those that have no context, if open

	fixed *problem.Fixed
	bound int64
	// Entries is the size of all messages, and Work that of filling them.
	Entries, Work float64
	searcher

	records  pages.Arena[table]
	lists    pages.Arena[*table]
	integers pages.Arena[int32]
	entries  pages.Arena[int64]
	bySize   []*table
	walk     walk
}

// Bytes estimates the memory of an order and a tree, with the problem's costs but not the messages'.
func Bytes(p *problem.Problem) int64 {
	const perVariable, perFactor, perEntry = 600, 250, 16
	return perVariable*int64(p.Variables()) + perFactor*int64(p.Factors()) + perEntry*int64(p.Entries())
}

// Plan divides the buckets so that no part has more than limit entries, unless one of the
// problem's tables does. It allocates no costs.
func Plan(p *problem.Problem, order *Order, limit float64) *Tree {
	t := &Tree{problem: p, order: order.variables, rank: make([]int32, p.Variables()), buckets: make([]bucket, p.Variables())}
	for place, v := range t.order {
		t.rank[v] = int32(place)
	}
	for v := range p.Variables() {
		t.buckets[v].tables = t.lists.Take(2 + len(p.Incident(v)))[:0]
	}
	for f := range p.Factors() {
		t.file(t.sorted(t.integers.Clone(p.Scope(f))))
	}
	var scopes [][]int32
	for _, v := range t.order {
		b := &t.buckets[v]
		b.context, scopes = t.sorted(order.contexts[v]), t.divide(b, scopes[:0], limit)
		b.sent = t.lists.Take(len(scopes))
		for i, scope := range scopes {
			b.sent[i] = t.file(scope[1:])
			t.Entries += t.size(scope[1:])
			t.Work += float64(min(2, len(scopes))) * (t.size(scope)*float64(2+2*len(b.parts[i])) + 2000)
		}
		if b.open = b.open || len(scopes) > 1; !b.open {
			continue
		}
		if len(b.context) == 0 {
			t.roots = append(t.roots, v)
			continue
		}
		parent := &t.buckets[b.context[0]]
		parent.open, parent.children = true, append(parent.children, v)
		// A context that holds all of the parent's comes again only when that does.
		b.cached = len(b.context) <= len(order.contexts[b.context[0]]) && t.size(b.context) < 1<<63
	}
	return t
}

// IsExact reports whether no bucket is split.
func (t *Tree) IsExact() bool { return len(t.roots) == 0 }

// IsCoarse reports whether the costs that it was filled with are.
func (t *Tree) IsCoarse() bool { return t.fixed.Coarse }

// Bound returns the bound on the problem's costs that needs no search.
func (t *Tree) Bound() float64 { return t.fixed.Bound(t.bound) }

func (t *Tree) sorted(scope []int32) []int32 {
	slices.SortFunc(scope, func(u, v int32) int { return cmp.Compare(t.rank[u], t.rank[v]) })
	return scope
}

func (t *Tree) size(scope []int32) float64 {
	size := 1.0
	for _, v := range scope {
		size *= float64(t.problem.Labels[v])
	}
	return size
}

// file puts a new table in its bucket, unless it is a constant.
func (t *Tree) file(scope []int32) *table {
	tb := &t.records.Take(1)[0]
	if tb.scope = scope; len(scope) > 0 {
		t.buckets[scope[0]].tables = append(t.buckets[scope[0]].tables, tb)
	}
	return tb
}

// divide puts each table, from the largest, in the part that it enlarges least. It appends
// the parts' scopes.
func (t *Tree) divide(b *bucket, scopes [][]int32, limit float64) [][]int32 {
	const recentParts = 32
	t.bySize = append(t.bySize[:0], b.tables...)
	slices.SortStableFunc(t.bySize, func(x, y *table) int { return cmp.Compare(t.size(y.scope), t.size(x.scope)) })
	for _, tb := range t.bySize {
		best, least := -1, math.Inf(1)
		for i := max(0, len(scopes)-recentParts); i < len(scopes); i++ {
			growth := 1.0
			for _, v := range tb.scope {
				if !slices.Contains(scopes[i], v) {
					growth *= float64(t.problem.Labels[v])
				}
			}
			if growth < least && (growth == 1 || growth*t.size(scopes[i]) <= limit) {
				best, least = i, growth
			}
		}
		if best < 0 {
			best, scopes, b.parts = len(scopes), append(scopes, nil), append(b.parts, nil)
		}
		if b.parts[best] = append(b.parts[best], tb); least > 1 {
			scopes[best] = slices.Compact(t.sorted(slices.Concat(scopes[best], tb.scope)))
		}
	}
	return scopes
}

// Fill computes the messages, and reports whether it finished before ctx ended. An exact tree
// can be filled again.
func (t *Tree) Fill(ctx context.Context, fixed *problem.Fixed, threads int) bool {
	t.fixed, t.bound = fixed, 0
	t.copyCosts()
	workers := make([]summer, threads)
	for _, v := range t.order {
		b := &t.buckets[v]
		if len(b.parts) > 1 {
			t.agree(ctx, workers, b)
		}
		for i, part := range b.parts {
			t.eliminate(ctx, workers, part, v, b.sent[i])
			if len(b.sent[i].scope) == 0 {
				t.bound = min(top, t.bound+b.sent[i].costs[0])
			}
		}
		if len(b.parts) > 1 {
			b.parts = nil // with the tables by which they agreed
		}
		if ctx.Err() != nil {
			return false
		}
	}
	return true
}

// copyCosts fills the problem's own tables, which were filed first.
func (t *Tree) copyCosts() {
	p := t.problem
	filed, strides := make([]int, p.Variables()), []int32(nil)
	for f := range p.Factors() {
		first := slices.MinFunc(p.Scope(f), func(u, v int32) int { return cmp.Compare(t.rank[u], t.rank[v]) })
		tb := t.buckets[first].tables[filed[first]]
		filed[first]++
		t.allocate(tb)
		strides = strides[:0]
		for _, v := range tb.scope {
			strides = append(strides, int32(p.Stride(f, v)))
		}
		w := t.newWalk(tb.scope, []*table{{scope: tb.scope, strides: strides}})
		for block := range w.blocks {
			to, from := tb.costs[block*w.block:], t.fixed.Costs[f][w.start(0, block):]
			for i, at := range w.inner(0) {
				for label := range w.row {
					to[i*w.row+label] = from[int(at)+label*int(strides[0])]
				}
			}
		}
	}
}

func (t *Tree) allocate(tb *table) {
	if tb.costs != nil {
		return
	}
	size := int32(1)
	tb.strides = t.integers.Take(len(tb.scope))
	for i, v := range tb.scope {
		tb.strides[i], size = size, size*t.problem.Labels[v]
	}
	tb.costs = t.entries.Take(int(size))
}
