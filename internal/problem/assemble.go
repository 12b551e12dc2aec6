package problem

import (
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/kernel"
	"github.com/taut-mrf/taut/internal/numeric"
	"github.com/taut-mrf/taut/internal/pages"
)

// Restriction relates an outer model or problem to an inner problem.
type Restriction struct {
	// Kept lists, by outer variable, the labels that remain, ascending.
	// The inner problem numbers them from 0. No list is empty.
	Kept [][]int32
	// Inner gives each outer variable's inner index, or −1 if it kept one label.
	Inner []int32
}

// AppendScope appends the inner variables of an outer scope, ascending.
func (r *Restriction) AppendScope(inner, outer []int32) []int32 {
	start := len(inner)
	for _, v := range outer {
		if r.Inner[v] >= 0 {
			inner = append(inner, r.Inner[v])
		}
	}
	if added := inner[start:]; len(added) > 1 && (len(added) > 2 || added[0] > added[1]) {
		slices.Sort(added)
	}
	return inner
}

// outer is what a problem is made from.
type outer struct {
	labels  []int32
	factors int
	scope   func(f int) []int32
	table   func(f int) source // valid until the next call
	// reuse returns where to keep the inner table of f for others that share
	// it, or nil. It is called only for factors that keep their layout. A table found
	// there is used as it is.
	reuse func(f int) *[]float64
}

// assembler builds the problem that is an outer one cut down to its kept labels.
type assembler struct {
	gatherer
	from    outer
	p       *Problem
	tables  pages.Arena[float64]
	scratch []float64
	sums    []numeric.Sum
}

// assemble returns the inner problem, without its way back to the model. It has
// a factor for each scope in extra, which are ascending outer variables.
func assemble(from outer, kept [][]int32, extra lists) (*Problem, *Restriction) {
	r := &Restriction{Kept: kept, Inner: make([]int32, len(kept))}
	p := &Problem{}
	for v, labels := range kept {
		r.Inner[v] = -1
		if len(labels) > 1 {
			r.Inner[v] = p.Variables()
			p.Labels = append(p.Labels, int32(len(labels)))
		}
	}
	a := assembler{gatherer: gatherer{Restriction: r, outerLabels: from.labels}, from: from, p: p}

	// Scopes from from.factors up stand for tables of zeros.
	total := from.factors + extra.count() + len(p.Labels)
	scopes := newLists(total, 2*total)
	for f := range from.factors {
		scopes.items = r.AppendScope(scopes.items, from.scope(f))
		scopes.endList()
	}
	for i := range int32(extra.count()) {
		scopes.items = r.AppendScope(scopes.items, extra.at(i))
		scopes.endList()
	}
	for v := range p.Variables() {
		scopes.items = append(scopes.items, v)
		scopes.endList()
	}

	order := sortScopes(&scopes, p.Variables())
	p.scopes = newLists(total-len(p.Labels), len(scopes.items))
	p.Tables = make([][]float64, 0, total)
	for len(order) > 0 {
		scope, same := scopes.at(order[0]), 1
		for same < len(order) && slices.Equal(scopes.at(order[same]), scope) {
			same++
		}
		a.addFactor(scope, order[:same])
		order = order[same:]
	}
	p.index()
	return p, r
}

// sortScopes returns the lists' indices: the empty first, then those of one
// variable, then the rest, each in lexicographic order and stably.
func sortScopes(scopes *lists, variables int32) []int32 {
	bucket := func(i int32) int32 {
		switch scope := scopes.at(i); len(scope) {
		case 0:
			return 0
		case 1:
			return 1 + scope[0]
		default:
			return 1 + variables + scope[0]
		}
	}
	order := make([]int32, scopes.count())
	next := make([]int32, 2*variables+2)
	for i := range order {
		next[bucket(int32(i))+1]++
	}
	for b := range len(next) - 1 {
		next[b+1] += next[b]
	}
	for i := range order {
		b := bucket(int32(i))
		order[next[b]] = int32(i)
		next[b]++
	}
	for b := 1 + variables; b < 1+2*variables; b++ {
		slices.SortStableFunc(order[next[b-1]:next[b]], func(i, j int32) int {
			return slices.Compare(scopes.at(i), scopes.at(j))
		})
	}
	return order
}

// addFactor adds the sum of the outer factors, which have the same inner scope.
func (a *assembler) addFactor(scope, members []int32) {
	for len(members) > 0 && int(members[len(members)-1]) >= a.from.factors {
		members = members[:len(members)-1]
	}
	if len(scope) == 0 {
		floor := []float64{a.p.Floor}
		a.accumulate(floor, members)
		a.p.Floor = floor[0]
		return
	}
	a.p.scopes.items = append(a.p.scopes.items, scope...)
	a.p.scopes.endList()

	var shared *[]float64
	keepsLayout := len(members) > 0 && a.keepsLayout(a.from.scope(int(members[0])))
	if keepsLayout && len(members) == 1 {
		if shared = a.from.reuse(int(members[0])); shared != nil && *shared != nil {
			a.p.Tables = append(a.p.Tables, *shared)
			return
		}
	}
	table, last := a.newTable(scope), scope[len(scope)-1]
	switch {
	case len(members) == 0:
		for row := range slices.Chunk(table, a.p.Width(last)) {
			kernel.Fill(row[a.p.Labels[last]:], math.Inf(1))
		}
	case keepsLayout:
		copyRows(table, a.from.table(int(members[0])), int(a.p.Labels[last]))
	default:
		a.gather(table, a.from.table(int(members[0])))
	}
	a.accumulate(table, members[min(1, len(members)):])
	if a.p.Tables = append(a.p.Tables, table); shared != nil {
		*shared = table
	}
}

func (a *assembler) keepsLayout(outerScope []int32) bool {
	for i, v := range outerScope {
		if len(a.Kept[v]) != int(a.outerLabels[v]) || a.Inner[v] < 0 || i > 0 && v < outerScope[i-1] {
			return false
		}
	}
	return true
}

// accumulate adds the members to a table. Many are rounded once, or their errors would add up
// to more than a proof allows.
func (a *assembler) accumulate(table []float64, members []int32) {
	const fewMembers = 3
	a.sums = a.sums[:0]
	if len(members) > fewMembers {
		a.sums = append(a.sums, make([]numeric.Sum, len(table))...)
	}
	for _, f := range members {
		a.scratch = slices.Grow(a.scratch[:0], len(table))[:len(table)]
		a.gather(a.scratch, a.from.table(int(f)))
		for i, cost := range a.scratch {
			if len(a.sums) > 0 {
				a.sums[i].Add(cost)
			} else {
				table[i] = numeric.AddDown(table[i], cost)
			}
		}
	}
	for i := range a.sums {
		a.sums[i].Add(table[i])
		table[i] = a.sums[i].Lower()
	}
}

// newTable returns zeros. Tables lie end to end, in the order sweeps read them.
func (a *assembler) newTable(scope []int32) []float64 {
	size := a.p.Width(scope[len(scope)-1])
	for _, v := range scope[:len(scope)-1] {
		size *= int(a.p.Labels[v])
	}
	return a.tables.Take(size)
}
