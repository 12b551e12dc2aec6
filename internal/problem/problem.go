// Package problem holds a model in the form that the solver works on.
//
// A [Problem] measures excess: energy above the sum of the tables' minima, in
// the units of a [Scale]. So its costs are never negative, and a large constant
// cannot drown them. It has one factor per scope, scopes in ascending order,
// no variable with a single label, and rows padded for the kernels.
// [Problem.Restrict] makes a smaller one, whose labellings map back to the model.
package problem

import (
	"math"
	"slices"
	"sort"

	"github.com/taut-mrf/taut/internal/kernel"
	"github.com/taut-mrf/taut/internal/numeric"
	"github.com/taut-mrf/taut/mrf"
)

// Huge caps finite costs, so that no sum of them overflows. Lowering a cost
// keeps bounds valid.
const Huge = 1e150

// Penalty stands in for +Inf where forbidden entries are counted and compared.
const Penalty = 1e200

// Penalised returns the cost, or Penalty for +Inf.
func Penalised(cost float64) float64 {
	if cost > math.MaxFloat64 {
		return Penalty
	}
	return cost
}

// Problem never changes once made. For each labelling, Floor plus its entries is
// at most its excess times 1 + numeric.Unit, and is +Inf only if that is.
type Problem struct {
	Labels []int32 // label count, by variable
	// Tables is indexed by factor. Factor v is the unary table of variable v;
	// the rest follow in the lexicographic order of their scopes.
	Tables [][]float64
	Floor  float64

	scopes   lists   // by factor
	incident lists   // by variable: the factors that hold it, but for the unary
	leading  []int32 // the factors whose first variable is v start at leading[v]

	model         *mrf.Model
	modelVariable []int32   // by variable
	modelLabel    [][]int32 // by variable, then label; ascending
	modelFixed    []int     // by model variable: its label, if it is not in the problem
	substituted   []substitutions
	replaced      []Replacement // in the model's variables and labels
}

// Certain turns a sum that bounds a problem's costs into a bound on the excess.
// Those costs may each have been rounded up once.
func Certain(bound *numeric.Sum) float64 { return numeric.Shave(bound.Lower(), 4*numeric.Unit) }

// lists is a list of lists in one block.
type lists struct {
	start []int // one more than there are lists
	items []int32
}

func (l *lists) at(i int32) []int32 { return l.items[l.start[i]:l.start[i+1]] }

func (l *lists) count() int { return len(l.start) - 1 }

// endList makes a list of the items added since the last one.
func (l *lists) endList() { l.start = append(l.start, len(l.items)) }

func newLists(count, items int) lists {
	return lists{make([]int, 1, count+1), make([]int32, 0, items)}
}

// Variables returns the number of variables.
func (p *Problem) Variables() int32 { return int32(len(p.Labels)) }

// Factors returns the number of factors, the unary ones included.
func (p *Problem) Factors() int32 { return int32(len(p.Tables)) }

// Entries returns the size of all tables, with shared ones counted each time.
func (p *Problem) Entries() (entries int) {
	for _, table := range p.Tables {
		entries += len(table)
	}
	return entries
}

// LaidOut returns zeros in the shape of a problem's tables, end to end.
func LaidOut[T any](p *Problem) [][]T {
	tables, block := make([][]T, p.Factors()), make([]T, p.Entries())
	for f, table := range p.Tables {
		tables[f], block = block[:len(table)], block[len(table):]
	}
	return tables
}

// Copy writes the table of factor f.
func (p *Problem) Copy(dst []float64, f int32) { copy(dst, p.Tables[f]) }

// Scope returns the variables of factor f, ascending.
func (p *Problem) Scope(f int32) []int32 { return p.scopes.at(f) }

// Incident returns the factors that join v to other variables, ascending.
func (p *Problem) Incident(v int32) []int32 { return p.incident.at(v) }

// Neighbours calls visit with each variable of each of those, so some come twice.
func (p *Problem) Neighbours(v int32, visit func(u int32)) {
	for _, f := range p.Incident(v) {
		for _, u := range p.Scope(f) {
			visit(u)
		}
	}
}

// Width returns the padded length of a row over the labels of v.
func (p *Problem) Width(v int32) int { return kernel.Pad(int(p.Labels[v])) }

// Find returns the factor with the given ascending scope, or −1.
func (p *Problem) Find(scope ...int32) int32 {
	if len(scope) == 1 {
		return scope[0]
	}
	low, high := p.leading[scope[0]], p.leading[scope[0]+1]
	for low < high {
		middle := (low + high) / 2
		switch order := slices.Compare(p.Scope(middle), scope); {
		case order == 0:
			return middle
		case order < 0:
			low = middle + 1
		default:
			high = middle
		}
	}
	return -1
}

// Pair returns the factor on exactly u and v, or −1.
func (p *Problem) Pair(u, v int32) int32 { return p.Find(min(u, v), max(u, v)) }

// AppendWithin appends the factors whose variables all lie in the ascending scope.
func (p *Problem) AppendWithin(factors, scope []int32) []int32 {
	for i, v := range scope {
		factors = p.appendExtensions(append(factors, v), p.leading[v], p.leading[v+1], 1, scope[i+1:])
	}
	return factors
}

// appendExtensions walks the sorted scopes as a trie. The factors from low to high
// agree on their first depth variables, have more, and may take them from rest.
func (p *Problem) appendExtensions(factors []int32, low, high int32, depth int, rest []int32) []int32 {
	firstAbove := func(v int32) int32 {
		return low + int32(sort.Search(int(high-low), func(i int) bool { return p.Scope(low + int32(i))[depth] > v }))
	}
	for i, v := range rest {
		from, to := firstAbove(v-1), firstAbove(v)
		if from < to && len(p.Scope(from)) == depth+1 {
			factors, from = append(factors, from), from+1
		}
		if from < to {
			factors = p.appendExtensions(factors, from, to, depth+1, rest[i+1:])
		}
	}
	return factors
}

// Entry returns the index in Tables[f] that labels selects.
func (p *Problem) Entry(f int32, labels []int32) int {
	scope := p.Scope(f)
	last, row := scope[len(scope)-1], 0
	for _, v := range scope[:len(scope)-1] {
		row = row*int(p.Labels[v]) + int(labels[v])
	}
	return row*p.Width(last) + int(labels[last])
}

// Select undoes [Problem.Entry]: it sets the labels of the factor's variables.
func (p *Problem) Select(f int32, entry int, labels []int32) {
	scope := p.Scope(f)
	last := scope[len(scope)-1]
	labels[last], entry = int32(entry%p.Width(last)), entry/p.Width(last)
	for _, v := range slices.Backward(scope[:len(scope)-1]) {
		labels[v], entry = int32(entry%int(p.Labels[v])), entry/int(p.Labels[v])
	}
}

// Stride returns the step in Tables[f] from one label of v to the next.
func (p *Problem) Stride(f, v int32) int {
	scope := p.Scope(f)
	axis := len(scope) - 1
	if scope[axis] == v {
		return 1
	}
	stride := p.Width(scope[axis])
	for axis--; scope[axis] != v; axis-- {
		stride *= int(p.Labels[scope[axis]])
	}
	return stride
}

// index fills in incident and leading from the scopes.
func (p *Problem) index() {
	n := p.Variables()
	start := make([]int, n+2)
	p.leading = make([]int32, n+1)
	p.leading[0] = n
	for f := n; f < p.Factors(); f++ {
		p.leading[p.Scope(f)[0]+1]++
		for _, v := range p.Scope(f) {
			start[v+2]++
		}
	}
	for v := range n {
		p.leading[v+1] += p.leading[v]
		start[v+2] += start[v+1]
	}
	items := make([]int32, start[n+1])
	for f := n; f < p.Factors(); f++ {
		for _, v := range p.Scope(f) {
			items[start[v+1]] = f
			start[v+1]++
		}
	}
	p.incident = lists{start[:n+1], items}
}
