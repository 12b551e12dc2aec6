// Package eliminate minimises exactly over a block of variables, given the labels of
// the rest, by bucket elimination (Dechter 1999).
//
// Time and memory grow with the tables that elimination makes. Where one would be too
// large, a variable keeps its label instead. So any block gives a labelling at least
// as good as the one before, and one of low width gives the best.
package eliminate

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/taut-mrf/taut/internal/problem"
)

// Eliminator holds the working memory for one problem.
type Eliminator struct {
	// Budget is about the most entries that all tables of one call may have.
	Budget int

	problem *problem.Problem
	random  *rand.Rand
	local   []int32 // by variable: its place in members, or absent; all absent between calls
	members []member
	planner

	messages   []float64 // the unused end of the current block of them
	axes       []axis
	sums       []float64
	offsets    []int32
	scope      []int32
	identities []int32 // 0, 1, 2, ...
	work       int64
}

const absent = -1

// MaxDegree is the most factors that a variable may be in, or it keeps its label. A hub
// would make the planning quadratic.
const MaxDegree = 256

// member is a variable of the block.
type member struct {
	variable int32
	labels   []int32 // that it may take
	rank     int32   // in the order of elimination, or absent if it keeps its label
	chosen   int32   // as an index into labels
	bucket   []table // those whose first variable to go is this one
}

// table is a factor or a message, over some members.
type table struct {
	costs []float64
	axes  []axis // by rank
}

type axis struct {
	member int32
	stride int32
	labels []int32 // where each of the member's choices lies on it
}

// New returns an eliminator with no limit on its budget.
func New(p *problem.Problem) *Eliminator {
	e := &Eliminator{Budget: math.MaxInt, problem: p, local: slices.Repeat([]int32{absent}, int(p.Variables()))}
	for _, labels := range p.Labels {
		for len(e.identities) < int(labels) {
			e.identities = append(e.identities, int32(len(e.identities)))
		}
	}
	return e
}

// Problem returns the problem that it serves.
func (e *Eliminator) Problem() *problem.Problem { return e.problem }

// Minimise changes the labels of the block's variables, and returns the work done. If
// other is not nil, each chooses between its label there and its own. No table has more
// than limit entries. A forbidden entry counts as problem.Penalty, and ties fall at random.
func (e *Eliminator) Minimise(labels, other, block []int32, limit int, random *rand.Rand) (work int64) {
	block = slices.DeleteFunc(slices.Clone(block), func(v int32) bool { return len(e.problem.Incident(v)) > MaxDegree })
	e.members, e.axes, e.random, e.work = slices.Grow(e.members[:0], len(block))[:len(block)], e.axes[:0], random, 0
	var pairs []int32
	for i, v := range block {
		m := &e.members[i]
		e.local[v], m.variable, m.bucket, m.labels = int32(i), v, m.bucket[:0], e.identities[:e.problem.Labels[v]]
		if other != nil {
			pairs = append(pairs, labels[v], other[v])
			m.labels = pairs[len(pairs)-2:]
		}
	}
	order := e.plan(limit, e.Budget)
	for _, m := range order {
		e.collect(m, labels)
	}
	spare := e.messages
	for _, m := range order {
		e.eliminate(&e.members[m])
	}
	for _, m := range slices.Backward(order) {
		e.choose(&e.members[m])
		labels[e.members[m].variable] = e.members[m].labels[e.members[m].chosen]
	}
	if len(spare) > len(e.messages) {
		e.messages = spare
	}
	for _, v := range block {
		e.local[v] = absent
	}
	return e.work
}

// collect gives a member the factors in which it is the first to go.
func (e *Eliminator) collect(index int32, labels []int32) {
	p, m := e.problem, &e.members[index]
	add := func(f int32) {
		start, base := len(e.axes), 0
		for _, v := range p.Scope(f) {
			switch other := e.local[v]; {
			case other == absent || e.members[other].rank == absent:
				base += int(labels[v]) * p.Stride(f, v)
			case e.members[other].rank < m.rank:
				e.axes = e.axes[:start]
				return
			default:
				e.axes = append(e.axes, axis{other, int32(p.Stride(f, v)), e.members[other].labels})
			}
		}
		axes := e.axes[start:]
		slices.SortFunc(axes, func(a, b axis) int { return int(e.members[a.member].rank - e.members[b.member].rank) })
		m.bucket = append(m.bucket, table{p.Tables[f][base:], axes})
	}
	add(m.variable)
	for _, f := range p.Incident(m.variable) {
		add(f)
	}
	e.work += 200 * int64(1+len(p.Incident(m.variable)))
}

// eliminate passes on the least sum of a member's bucket, for each choice of the others in it.
func (e *Eliminator) eliminate(m *member) {
	e.scope = e.scope[:0]
	for _, t := range m.bucket {
		for _, a := range t.axes[1:] {
			e.scope = append(e.scope, a.member)
		}
	}
	if len(e.scope) == 0 {
		return
	}
	// The last to go changes fastest.
	slices.SortFunc(e.scope, func(a, b int32) int { return int(e.members[b].rank - e.members[a].rank) })
	e.scope = slices.Compact(e.scope)
	start, size := len(e.axes), 1
	for _, other := range e.scope {
		choices := len(e.members[other].labels)
		e.axes, size = append(e.axes, axis{other, int32(size), e.identities[:choices]}), size*choices
	}
	slices.Reverse(e.axes[start:])

	e.sums = slices.Grow(e.sums[:0], size*len(m.labels))[:size*len(m.labels)]
	clear(e.sums)
	for _, t := range m.bucket {
		offsets, own := e.offsetsIn(t, size), t.axes[0]
		for choice, label := range own.labels {
			sums, costs := e.sums[choice*size:][:len(offsets)], t.costs[label*own.stride:]
			for i, at := range offsets {
				sums[i] += problem.Penalised(costs[at])
			}
		}
	}
	if len(e.messages) < size {
		e.messages = make([]float64, max(size, 1<<16))
	}
	least := e.messages[:size]
	e.messages = e.messages[size:]
	copy(least, e.sums)
	for sums := range slices.Chunk(e.sums[size:], size) {
		for i, sum := range sums {
			least[i] = min(least[i], sum)
		}
	}
	next := &e.members[e.scope[len(e.scope)-1]]
	next.bucket = append(next.bucket, table{least, e.axes[start:]})
	e.work += 3*int64(size)*int64(1+len(m.bucket))*int64(1+len(m.labels)) + 300*int64(len(m.bucket))
}

// offsetsIn returns where each entry of the message over e.scope lies in a table.
func (e *Eliminator) offsetsIn(t table, size int) []int32 {
	offsets, filled, last := slices.Grow(e.offsets[:0], size)[:size], 1, len(t.axes)-1
	e.offsets, offsets[0] = offsets, 0
	for _, other := range e.scope {
		a := axis{labels: e.members[other].labels}
		if t.axes[last].member == other {
			a, last = t.axes[last], last-1
		}
		for choice, label := range slices.Backward(a.labels) {
			shift, to := label*a.stride, offsets[choice*filled:][:filled]
			for i, at := range offsets[:filled] {
				to[i] = at + shift
			}
		}
		filled *= len(a.labels)
	}
	return offsets
}

// choose picks a member's best label, given those of the members that went after it.
func (e *Eliminator) choose(m *member) {
	e.sums = append(e.sums[:0], make([]float64, len(m.labels))...)
	sums := e.sums
	for _, t := range m.bucket {
		at := int32(0)
		for _, a := range t.axes[1:] {
			at += a.labels[e.members[a.member].chosen] * a.stride
		}
		for choice, label := range t.axes[0].labels {
			sums[choice] += problem.Penalised(t.costs[at+label*t.axes[0].stride])
		}
	}
	least, ties := math.Inf(1), 0
	for choice, sum := range sums {
		if sum < least {
			least, ties = sum, 0
		}
		if sum == least {
			if ties++; ties == 1 || e.random.IntN(ties) == 0 {
				m.chosen = int32(choice)
			}
		}
	}
}
